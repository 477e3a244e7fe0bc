"""Pages and writes at a million hands beside a tenth of that, through gunicorn, one request at a time."""

import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median, quantiles
from urllib.request import Request

from benchmarks.rows import Row
from drills.rig import Rig
from tests.support.site import open_url, wait_until

REQUESTS = 40
luck = random.Random(1)


def addresses(players: int) -> dict[str, Callable[[], str]]:
    """Each request picks anew, and carries a number of its own, so that no cache of ours can answer it."""

    def pick(most: int) -> int:
        return luck.randint(1, most)

    def page() -> str:
        return "0" * luck.randrange(60) + str(pick(players // 50))

    return {
        "an event's standings": lambda: f"/events/{pick(10)}/?page={page()}",
        "the season's standings": lambda: f"/leagues/big/season/?page={page()}",
        "a window of the crosstable": lambda: f"/events/{pick(10)}/crosstable/?page={page()}&columns={page()}",
        "a player": lambda: f"/players/{pick(players)}/",
        "a match": lambda: f"/matches/{pick(100 * players)}/",
        "the API's matches": lambda: f"/api/v1/matches/?event={pick(10)}",
        "the API's matches of a player": lambda: f"/api/v1/matches/?player={pick(players)}",
        "the API's players": lambda: "/api/v1/players/?league=1",
    }


def milliseconds(request: Request | str) -> float:
    started = time.perf_counter()
    with open_url(request) as response:
        response.read()
    return 1000 * (time.perf_counter() - started)


def p95(times: list[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]


def writes(rig: Rig, token: str, size: str) -> Iterator[Row]:
    def send(method: str, path: str, body: object) -> float:
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        return milliseconds(Request(f"{rig.url}/api/v1/{path}", json.dumps(body).encode(), headers, method=method))

    def rated() -> object:
        return rig.api("ratings/?page_size=500")["results"]

    recorded, corrected, followed = [], [], []
    for number in range(1, 21):
        match = rig.api("matches/", {"event": 10, "home": number, "away": number + 1}, token)["id"]
        recorded.append(send("POST", f"matches/{match}/hands/", {"winner": 0, "points": 100, "position": 1}))
    for match in range(1, 21):
        last = rig.api(f"matches/{match}/hands/")["results"][-1]
        facts = {"knocker": 1 - last["knocker"], "knocker_deadwood": 0, "defender_deadwood": 80}
        if match > 17:
            time.sleep(12)  # Until the ratings have caught up with the last.
        before = rated()
        corrected.append(send("PUT", f"matches/{match}/hands/{last['id']}/", facts))
        if match > 17:
            started = time.perf_counter()
            wait_until(lambda before=before: time.sleep(0.4) or rated() != before)
            followed.append(time.perf_counter() - started)
    for work, times in (
        ("recording a hand that ends a match", recorded),
        ("correcting one from a year ago", corrected),
    ):
        yield Row(f"{work}, {size}", f"{p95(times):.0f} ms", "100 ms", p95(times) <= 100)
    yield Row(f"ratings follow, {size}", f"{max(followed):.1f} s", "10 s", max(followed) <= 10)


def measure(size: str) -> Iterator[Row]:
    times: dict[tuple[str, int], list[float]] = {}
    with (
        tempfile.TemporaryDirectory() as one,
        tempfile.TemporaryDirectory() as other,
        Rig(Path(one), size) as small,
        Rig(Path(other), size) as large,
    ):
        for players, rig in ((100, small), (1000, large)):
            token = rig.run("benchmarks.filling.start")
            rig.run("benchmarks.filling.club", players)
            rig.serve()
        for name in addresses(100):
            for _ in range(REQUESTS + 5):
                for players, rig in ((100, small), (1000, large)):
                    times.setdefault((name, players), []).append(milliseconds(rig.url + addresses(players)[name]()))
            tenth, whole = times[name, 100][5:], times[name, 1000][5:]
            ratio = median(whole) / median(tenth)
            yield Row(
                f"{name}, {size}",
                f"{p95(whole):.0f} ms, {ratio:.2f}×",
                "100 ms, 1.5×",
                p95(whole) <= 100 and ratio <= 1.5,
            )
        yield from writes(large, token, size)
