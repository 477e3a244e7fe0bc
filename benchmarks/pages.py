"""Pages and writes at a million hands beside a tenth of that, through the site's own server."""

import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple
from urllib.request import Request

from benchmarks.members import POLL_SECONDS, OwnPage, Phone, polling
from benchmarks.rows import Row
from drills.rig import Rig
from tests.support.site import open_url, wait_until

REQUESTS, WRITES, MEMBERS = 40, 20, 200
WRITTEN = ["Swiss 1", "Sections", "Ladder", "Hollywood", "Partners", "Knockout", "Double knockout"]
Events = dict[str, list[int]]
"""As `big_club.ids` gives them."""
luck, zeros = random.Random(1), count()


def addresses(players: int, events: Events, slug: str = "big") -> dict[str, Callable[[], str]]:
    """Each request picks anew, and carries a number of its own, so that no cache of ours can answer it."""
    swiss = [name for name in events if name.startswith("Swiss")]

    def page() -> str:
        return "0" * (next(zeros) % 200) + str(luck.randint(1, players // 50 or 1))

    def event(*names: str) -> int:
        return events[luck.choice(names)][0]

    def table(*names: str) -> str:
        return f"/events/{event(*names)}/?page={page()}"

    def match(*names: str) -> str:
        return f"/matches/{luck.randint(*events[luck.choice(names)][1:])}/"

    return {
        "an event's standings": lambda: table(*swiss),
        "four sections": lambda: table("Sections"),
        "a challenge ladder": lambda: table("Ladder"),
        "a night of drawn pairs": lambda: table("Partners"),
        "a knockout's bracket": lambda: table("Knockout"),
        "a double knockout's": lambda: table("Double knockout"),
        "the season, with play-off chances": lambda: f"/leagues/{slug}/season/?page={page()}",
        "the calendar": lambda: f"/leagues/{slug}/calendar.ics",
        "a window of the crosstable": lambda: f"/events/{event(*swiss)}/crosstable/?page={page()}&columns={page()}",
        "a player": lambda: f"/players/{luck.randint(1, players)}/",
        "a match": lambda: match(*swiss),
        "a Hollywood match": lambda: match("Hollywood"),
        "a match with partners": lambda: match("Partners"),
        "the API's matches": lambda: f"/api/v1/matches/?event={event(*swiss)}",
        "the API's matches of a player": lambda: f"/api/v1/matches/?player={luck.randint(1, players)}",
        "the API's players": lambda: "/api/v1/players/?league=1",
        "the API's double knockout": lambda: f"/api/v1/brackets/{event('Double knockout')}/",
    }


def milliseconds(request: Request | str) -> float:
    started = time.perf_counter()
    with open_url(request) as response:
        response.read()
    return 1000 * (time.perf_counter() - started)


def p95(times: Sequence[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]


class Writes(NamedTuple):
    """In milliseconds."""

    last_hand_by_pad: float
    last_hand_by_api: float
    correction: float


class Night:
    """Writes in every format, and players' pages between them, while members have their own pages open."""

    def __init__(self, rig: Rig, token: str, events: Events) -> None:
        self.rig, self.token, self.events = rig, token, events
        self.cards = {int(side): code for side, code in rig.run("benchmarks.big_club.cards").items()}
        self.pages = [OwnPage(rig.port, player, self.cards[player]) for player in sorted(self.cards)[:MEMBERS]]
        self.players: list[float] = []

    def rows(self) -> Iterator[Row]:
        with polling(self.pages):
            self._correct("Swiss 2", 0)
            time.sleep(2 * POLL_SECONDS)  # Until the pages that were opened first have caught up.
            for page in self.pages:
                page.polls, page.redraws = [], []
            timed = {event: [self._write(event, number) for number in range(WRITES)] for event in WRITTEN}
        for event, writes in {**timed, "all formats": [*chain(*timed.values())]}.items():
            for work, times in zip(Writes._fields, zip(*writes, strict=True), strict=True):
                yield Row(f"{event}, {work.replace('_', ' ')}", _spread(times))
        yield Row("a player, meanwhile", _spread(self.players))
        for work, times in (
            ("polls with no news", [each for page in self.pages for each in page.polls]),
            ("polls that drew the page again", [each for page in self.pages for each in page.redraws]),
        ):
            yield Row(f"{len(times):,} {work}", _spread(times))

    def ratings_follow(self) -> Row:
        def rated() -> object:
            return self.rig.api("ratings/?page_size=500")["results"]

        followed = []
        for number in range(1, 4):
            time.sleep(15 if number > 1 else 30)  # Until the ratings have caught up, and the worker has rested.
            before = rated()
            self._correct("Swiss 2", number)
            started = time.perf_counter()
            wait_until(lambda before=before: time.sleep(0.4) or rated() != before)
            followed.append(time.perf_counter() - started)
        return Row("ratings follow", f"{max(followed):.1f} s")

    def _write(self, event: str, number: int) -> Writes:
        """Correct one of an event's first matches, and then end it twice with the hand that it had."""
        hands = f"matches/{self.events[event][1] + number}/hands/"
        while not (last := self._last_hand(self.events[event][1] + number))["counts"]:
            self._send("DELETE", f"{hands}{last['id']}/", {})
        facts = {name: last[name] for name in ("knocker", "knocker_deadwood", "defender_deadwood")}
        corrected = self._correct(event, number)
        match, position = self._in_play(event, number)
        by_api = self._send("POST", f"matches/{match['id']}/hands/", {**facts, "position": position, "table": 0})
        match, _ = self._in_play(event, number)
        pad = f"/matches/{match['id']}/{'a/' if event == 'Partners' else ''}pad/"
        by_pad = Phone(self.rig.port, self.cards[match["home"]]).end_match(pad, facts)
        self.players.append(milliseconds(f"{self.rig.url}/players/{luck.randint(1, 1000)}/"))
        return Writes(by_pad, by_api, corrected)

    def _correct(self, event: str, number: int) -> float:
        """Give a match's last hand to its loser."""
        last = self._last_hand(match := self.events[event][1] + number)
        facts = {"knocker": 1 - last["knocker"], "knocker_deadwood": 0, "defender_deadwood": 80}
        return self._send("PUT", f"matches/{match}/hands/{last['id']}/", facts)

    def _in_play(self, event: str, number: int) -> tuple[dict[str, Any], int]:
        """A match that lacks only its last hand, and that hand's position."""
        if event == "Ladder":  # A match that has ended before would be a correction of the ladder.
            pairing = {"event": self.events[event][0], "home": number + 1, "away": number + 2}
            return self.rig.api("matches/", pairing, self.token), 1
        last = self._last_hand(match := self.events[event][1] + number)
        self._send("DELETE", f"matches/{match}/hands/{last['id']}/", {})
        return self.rig.api(f"matches/{match}/"), last["number"]

    def _last_hand(self, match: int) -> dict[str, Any]:
        return [hand for hand in self.rig.api(f"matches/{match}/hands/")["results"] if not hand["table"]][-1]

    def _send(self, method: str, path: str, body: object) -> float:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        return milliseconds(Request(f"{self.rig.url}/api/v1/{path}", json.dumps(body).encode(), headers, method=method))


def _spread(times: Sequence[float]) -> str:
    return f"{p95(times):.0f} ms, median {median(times):.0f}"


def reads(name: str, small: Callable[[], str], large: Callable[[], str]) -> Row:
    tenth, whole = zip(*[(milliseconds(small()), milliseconds(large())) for _ in range(REQUESTS + 5)][5:], strict=True)
    slowest, ratio = p95(whole), median(whole) / median(tenth)
    return Row(name, f"{slowest:.0f} ms, {ratio:.2f}×")


def compare(small: Rig, large: Rig) -> Iterator[Row]:
    """Read the pages of two sites that are filled and served."""
    events = [rig.run("benchmarks.big_club.ids") for rig in (small, large)]
    tenth, whole = addresses(100, events[0]), addresses(1000, events[1])

    def read(name: str, page: str) -> Row:
        return reads(name, lambda: small.url + tenth[page](), lambda: large.url + whole[page]())

    yield from (read(page, page) for page in whole)
    for rig in (small, large):
        rig.run("benchmarks.big_club.divide")
    yield read("the season in four divisions", "the season, with play-off chances")


def measure(size: str) -> Iterator[Row]:
    with (
        tempfile.TemporaryDirectory() as one,
        tempfile.TemporaryDirectory() as other,
        Rig(Path(one), size) as small,
        Rig(Path(other), size) as large,
    ):
        for players, rig in ((100, small), (1000, large)):
            token = rig.run("benchmarks.filling.start")
            rig.run("benchmarks.big_club.fill", players)
            rig.serve()
        rows = [*compare(small, large)]
        night = Night(large, token, large.run("benchmarks.big_club.ids"))
        rows += [*night.rows(), night.ratings_follow()]
        yield from (row._replace(work=f"{row.work}, {size}") for row in rows)
