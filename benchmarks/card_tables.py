"""Live card tables: how long a move takes to reach the opponent, while others play and watch.

`python -m benchmarks.card_tables servers pages 10 20` measures one size and one crowd, at 10 tables for 20 seconds.
"""

import asyncio
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.rows import Row
from benchmarks.visitors import ByApi, ByPage, Sight, Visitor, choose
from drills.rig import Rig

MOVE_EVERY = 2
SPECTATORS_A_TABLE = 2
MOST_MOVES_AHEAD = 24
RULES = {"target": 10_000}
CROWDS = {"pages": "a private league's members, by the page", "api": "accounts at friendly tables, by the API"}

luck = random.Random(1)


def prepare(tables: int) -> list[dict[str, Any]]:
    """It runs inside the installation. For each table: a league's match, and each visitor's link and token."""
    from django.core.management import call_command

    from accounts import tokens
    from accounts.models import User
    from cardroom import clocks, seating
    from league import clubs, events, links
    from league.draw import by_hand

    call_command("migrate", verbosity=0)
    each = 2 + SPECTATORS_A_TABLE
    names = [f"Member {number}" for number in range(tables * each)]
    league = clubs.create_league("Club", roster=names, house_rules=RULES, public=False)
    night, members = events.create_event(league, "Night", format="open"), list(league.players.all())
    seating.set_terms(night, clocks.live(600))
    return [
        {
            "match": by_hand.add_match(night, *group[:2]).match_id,
            "links": [links.link_of(member).get_absolute_url() for member in group],
            "tokens": [tokens.issue(User.objects.create_user(f"user{member.pk}"), "bench") for member in group],
        }
        for group in (members[at : at + each] for at in range(0, len(members), each))
    ]


async def seat_members(port: int, prepared: dict[str, Any]) -> tuple[str, list[Visitor]]:
    visitors = [ByPage(port) for _ in prepared["links"]]
    for visitor, link in zip(visitors, prepared["links"], strict=True):
        await visitor.ask(link)
    for player in visitors[:2]:
        await player.ask("/play/")
        player.headers["X-CSRFToken"] = player.cookies["csrftoken"]
        table = json.loads(await player.ask("/api/v1/tables/", json.dumps({"match": prepared["match"]})))
    return table["id"], visitors


async def seat_accounts(port: int, prepared: dict[str, Any]) -> tuple[str, list[Visitor]]:
    visitors = [ByApi(port, token) for token in prepared["tokens"]]
    table = json.loads(await visitors[0].ask("/api/v1/tables/", json.dumps({"rules": RULES, "clock": {"seconds": 600}})))
    await visitors[1].ask("/api/v1/tables/join/", json.dumps({"code": table["code"]}))
    return table["id"], visitors


@dataclass
class Party:
    """The two players of one table and then its spectators, with what each last saw."""

    visitors: list[Any]
    sights: list[Sight]
    delays: list[float] = field(default_factory=list)

    async def move(self, due: float = 0) -> None:
        """The delay runs from when the move was due, so a site that falls behind is charged for all of it."""
        mover = 0 if self.sights[0].moves else 1
        own, told = (asyncio.create_task(self.visitors[seat].wait(self.sights[seat])) for seat in (mover, 1 - mover))
        await asyncio.sleep(due - time.monotonic())
        own.cancel()  # A page also waits on its own turn, for a resignation.
        before = self.sights[mover]
        answered = asyncio.create_task(self.visitors[mover].send(before, choose(before.moves)))
        self.sights[1 - mover] = await told
        self.delays.append(time.monotonic() - due)
        self.sights[mover] = await answered
        assert self.sights[0].moment == self.sights[1].moment == before.moment + 1

    async def play(self, until: float) -> None:
        self.delays, due = [], time.monotonic() + luck.uniform(0, MOVE_EVERY)
        watching = [asyncio.create_task(self._watch(place)) for place in range(2, len(self.visitors))]
        while due < until:
            await self.move(due)
            due += MOVE_EVERY
        await asyncio.sleep(1)
        assert all(task.cancel() for task in watching)
        assert len({sight.moment for sight in self.sights}) == 1, "A spectator was left behind."

    async def _watch(self, place: int) -> None:
        while True:
            self.sights[place] = await self.visitors[place].wait(self.sights[place])


async def gather(port: int, crowd: str, prepared: dict[str, Any]) -> Party:
    """Each table is some way into its hand, so that hands end at their usual rate from the start."""
    table, visitors = await (seat_members if crowd == "pages" else seat_accounts)(port, prepared)
    party = Party(visitors, [await visitor.look(table) for visitor in visitors])
    for _ in range(luck.randrange(MOST_MOVES_AHEAD)):
        await party.move()
    return party


async def load(rig: Rig, crowd: str, prepared: list[dict[str, Any]], seconds: int) -> tuple[str, bool]:
    parties = []
    for at in range(0, len(prepared), 4):
        parties += await asyncio.gather(*(gather(rig.port, crowd, each) for each in prepared[at : at + 4]))
    used, hands = -_web_seconds(rig), -sum(party.sights[0].hands_ended for party in parties)
    until = time.monotonic() + seconds
    ended = await asyncio.gather(*(party.play(until) for party in parties), return_exceptions=True)
    used, hands = used + _web_seconds(rig), hands + sum(party.sights[0].hands_ended for party in parties)
    errors, delays = [each for each in ended if each], [delay * 1000 for party in parties for delay in party.delays]
    for error in errors:
        print(repr(error), file=sys.stderr)
    slow = quantiles(delays, n=20)[-1]
    return (
        f"{slow:.0f} ms, median {median(delays):.0f}; {len(errors)} errors in {len(delays):,} moves and {hands} hands; "
        f"{used / len(delays) * 1000:.1f} ms of web CPU a move",
        slow <= 300 and not errors,
    )


def measure_one(size: str, crowd: str, tables: int = 100, seconds: int = 60) -> Row:
    with tempfile.TemporaryDirectory(prefix="upcard-bench-") as folder, Rig(Path(folder), size) as rig:
        prepared = rig.run("benchmarks.card_tables.prepare", tables)
        rig.serve()
        measured, met = asyncio.run(load(rig, crowd, prepared, seconds))
    return Row(f"{CROWDS[crowd]}, {size}", measured, "300 ms, no errors", met)


def measure(size: str) -> Iterator[Row]:
    return (measure_one(size, crowd) for crowd in CROWDS)


def _web_seconds(rig: Rig) -> float:
    web = (pid for pid, command in rig.site.processes().items() if " web " in command)
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split() for pid in web)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    print(measure_one(*sys.argv[1:3], *map(int, sys.argv[3:])))
