"""Live card tables: how long a move takes to reach the opponent and the spectators, while others play and watch.

`python -m benchmarks.card_tables servers pages 10 20` measures one size and one crowd, at 10 tables for 20 seconds.
"""

import asyncio
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import Iterator
from operator import sub
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.rows import Row
from benchmarks.visitors import ByApi, ByPage, ByPolling, Visitor, choose
from drills.rig import Rig

MOVE_EVERY = 2
SPECTATORS_A_TABLE = 2
MOST_MOVES_AHEAD = 24
RULES = {"target": 10_000}
PATIENCE = 30

luck = random.Random(1)


def prepare(tables: int) -> list[dict[str, Any]]:
    """It runs inside the installation. For each table: a league's match, and each visitor's link and token."""
    from django.core.management import call_command

    from accounts import tokens
    from accounts.models import User
    from cardroom import clocks, seating
    from league import events, leagues, links
    from league.draw import manual_pairings

    call_command("migrate", verbosity=0)
    each = 2 + SPECTATORS_A_TABLE
    names = [f"Member {number}" for number in range(tables * each)]
    league = leagues.create_league("Club", roster=names, house_rules=RULES, public=False)
    night, members = events.create_event(league, "Night", format="open"), list(league.players.all())
    seating.set_terms(night, clocks.live(600))
    return [
        {
            "match": manual_pairings.add_match(night, *group[:2]).match_id,
            "links": [links.link_of(member).get_absolute_url() for member in group],
            "tokens": [tokens.issue(User.objects.create_user(f"user{member.pk}"), "bench") for member in group],
        }
        for group in (members[at : at + each] for at in range(0, len(members), each))
    ]


async def seat_members(visitors: list[Visitor], prepared: dict[str, Any]) -> str:
    for visitor, link in zip(visitors, prepared["links"], strict=True):
        await visitor.ask(link)
    for player in visitors[:2]:
        await player.ask("/play/")
        player.headers["X-CSRFToken"] = player.cookies["csrftoken"]
        table = json.loads(await player.ask("/api/v1/tables/", json.dumps({"match": prepared["match"]})))
    return table["id"]


async def seat_accounts(visitors: list[Visitor], prepared: dict[str, Any]) -> str:
    for visitor, token in zip(visitors, prepared["tokens"], strict=True):
        visitor.headers["Authorization"] = f"Bearer {token}"
    terms = {"rules": RULES, "clock": {"seconds": 600}}
    table = json.loads(await visitors[0].ask("/api/v1/tables/", json.dumps(terms)))
    await visitors[1].ask("/api/v1/tables/join/", json.dumps({"code": table["code"]}))
    return table["id"]


CROWDS = {
    "pages": ("a private league's members on the page", ByPage, seat_members),
    "events": ("programs that follow `events/`", ByApi, seat_accounts),
    "changes": ("programs that wait at `changes/`", ByPolling, seat_accounts),
}


class Party:
    """The two players of one table, and then its spectators."""

    def __init__(self, port: int, crowd: str) -> None:
        _, kind, self.seat = CROWDS[crowd]
        self.visitors: list[Any] = [kind(port) for _ in range(2 + SPECTATORS_A_TABLE)]
        self.watching: list[asyncio.Task[None]] = []
        self.delays: list[float] = []
        self.spectators_delays: list[float] = []

    async def gather(self, prepared: dict[str, Any]) -> None:
        """It gets some way into its first hand, so that hands end at their usual rate from the start."""
        table = await self.seat(self.visitors, prepared)
        for visitor in self.visitors:
            await visitor.look(table)
            self.watching.append(asyncio.create_task(visitor.watch()))
        for _ in range(luck.randrange(MOST_MOVES_AHEAD)):
            await self._move()

    async def play(self, until: float) -> None:
        """A delay runs from when the move was due, so a site that falls behind is charged for all of it."""
        due = time.monotonic() + luck.uniform(0, MOVE_EVERY)
        async with asyncio.timeout(until - time.monotonic() + PATIENCE), asyncio.TaskGroup() as spectators:
            while due < until:
                await asyncio.sleep(due - time.monotonic())
                moment = max(player.sight.moment for player in self.visitors[:2]) + 1
                for spectator in self.visitors[2:]:
                    spectators.create_task(self._time_spectator(spectator, moment, due))
                self.delays.append(await self._move() - due)
                due += MOVE_EVERY
        for task in self.watching:
            if not task.cancel():
                task.result()

    async def _time_spectator(self, spectator: Visitor, moment: int, due: float) -> None:
        await spectator.reach(moment)
        self.spectators_delays.append(time.monotonic() - due)

    async def _move(self) -> float:
        """When the opponent had it."""
        mover, opponent = self.visitors[:2] if self.visitors[0].sight.moves else self.visitors[1::-1]
        moment = mover.sight.moment + 1
        async with asyncio.timeout(PATIENCE), asyncio.TaskGroup() as both:
            both.create_task(mover.send(choose(mover.sight.moves)))
            await opponent.reach(moment)
            arrived = time.monotonic()
            await mover.reach(moment)
        return arrived


async def load(rig: Rig, crowd: str, prepared: list[dict[str, Any]], seconds: int) -> str:
    parties = [Party(rig.port, crowd) for _ in prepared]
    for at in range(0, len(parties), 20):
        await asyncio.gather(*map(Party.gather, parties[at : at + 20], prepared[at : at + 20]))

    def spent() -> tuple[float, int]:
        return _web_seconds(rig), sum(party.visitors[0].sight.hands_ended for party in parties)

    before, until = spent(), time.monotonic() + seconds
    ended = await asyncio.gather(*(party.play(until) for party in parties), return_exceptions=True)
    used, hands = map(sub, spent(), before)
    errors, delays = [each for each in ended if each], [delay * 1000 for party in parties for delay in party.delays]
    for error in errors:
        print(repr(error), file=sys.stderr)
    watched = [delay * 1000 for party in parties for delay in party.spectators_delays]
    slow, slow_watched = (quantiles(each, n=20)[-1] for each in (delays, watched))
    return (
        f"{slow:.0f} ms, median {median(delays):.0f}; spectators {slow_watched:.0f} ms; "
        f"{len(errors)} errors in {len(delays):,} moves and {hands} hands; "
        f"{used / len(delays) * 1000:.1f} ms of web CPU a move"
    )


def measure_one(size: str, crowd: str, tables: int = 100, seconds: int = 60) -> Row:
    with tempfile.TemporaryDirectory(prefix="upcard-bench-") as folder, Rig(Path(folder), size) as rig:
        prepared = rig.run("benchmarks.card_tables.prepare", tables)
        rig.serve()
        measured = asyncio.run(load(rig, crowd, prepared, seconds))
    return Row(f"{CROWDS[crowd][0]}, {size}", measured)


def measure(size: str) -> Iterator[Row]:
    return (measure_one(size, crowd) for crowd in CROWDS)


def _web_seconds(rig: Rig) -> float:
    web = (pid for pid, command in rig.site.processes().items() if " web " in command)
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split() for pid in web)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # As on Ctrl-C, the rig then stops its site.
    print(measure_one(*sys.argv[1:3], *map(int, sys.argv[3:])))
