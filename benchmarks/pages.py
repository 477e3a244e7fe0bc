"""Pages and writes at a million hands beside a tenth of that, through gunicorn, one request at a time."""

import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from urllib.request import Request

from benchmarks.rows import Row
from drills.rig import Rig
from tests.support.site import open_url, wait_until

REQUESTS, WRITES = 40, 20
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


def writes(rig: Rig, token: str, events: Events) -> Iterator[Row]:
    def send(method: str, path: str, body: object) -> float:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        return milliseconds(Request(f"{rig.url}/api/v1/{path}", json.dumps(body).encode(), headers, method=method))

    def record(event: str, number: int) -> float:
        match = rig.api("matches/", {"event": events[event][0], "home": number + 1, "away": number + 2}, token)["id"]
        return send("POST", f"matches/{match}/hands/", {"winner": 0, "points": 100, "position": 1})

    def correct(event: str, number: int) -> float:
        """Give a match to its loser."""
        hands = f"matches/{events[event][1] + number}/hands/"
        last = rig.api(hands)["results"][-1]
        facts = {"knocker": 1 - last["knocker"], "knocker_deadwood": 0, "defender_deadwood": 80}
        return send("PUT", f"{hands}{last['id']}/", facts)

    def rated() -> object:
        return rig.api("ratings/?page_size=500")["results"]

    for work, write, event in (
        ("recording a hand that ends a match", record, "Swiss 7"),
        ("the same on the ladder", record, "Ladder"),
        ("correcting one from a year ago", correct, "Swiss 1"),
        ("the same in the ladder's first matches", correct, "Ladder"),
        ("the same in a double knockout's", correct, "Double knockout"),
    ):
        slowest = p95([write(event, number) for number in range(WRITES)])
        yield Row(work, f"{slowest:.0f} ms")
    followed = []
    for number in range(WRITES, WRITES + 3):
        time.sleep(10)  # Until the ratings have caught up with the last.
        before = rated()
        correct("Swiss 1", number)
        started = time.perf_counter()
        wait_until(lambda before=before: time.sleep(0.4) or rated() != before)
        followed.append(time.perf_counter() - started)
    yield Row("ratings follow", f"{max(followed):.1f} s")


def reads(name: str, small: Callable[[], str], large: Callable[[], str]) -> Row:
    tenth, whole = zip(*[(milliseconds(small()), milliseconds(large())) for _ in range(REQUESTS + 5)][5:], strict=True)
    slowest, ratio = p95(whole), median(whole) / median(tenth)
    return Row(name, f"{slowest:.0f} ms, {ratio:.2f}×")


def compare(small: Rig, large: Rig, token: str) -> Iterator[Row]:
    """Of two sites that are filled and served."""
    events = [rig.run("benchmarks.big_club.ids") for rig in (small, large)]
    tenth, whole = addresses(100, events[0]), addresses(1000, events[1])

    def read(name: str, page: str) -> Row:
        return reads(name, lambda: small.url + tenth[page](), lambda: large.url + whole[page]())

    yield from (read(page, page) for page in whole)
    for rig in (small, large):
        rig.run("benchmarks.big_club.divide")
    yield read("the season in four divisions", "the season, with play-off chances")
    yield from writes(large, token, events[1])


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
        yield from (row._replace(work=f"{row.work}, {size}") for row in compare(small, large, token))
