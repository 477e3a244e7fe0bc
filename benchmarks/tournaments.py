"""Tournaments through Celery beside `upcard duel`, and what spectators and authors feel meanwhile."""

import json
import re
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from benchmarks.pages import p95
from benchmarks.rows import Row
from drills.rig import Rig
from tests.kit.sources import source
from tests.support.site import upcard, wait_until
from upcard_kit.house import simple

BOTS, SPECTATORS, POLL_SECONDS = 8, 200, 3
MATCHES = {"simple": 1200, "orca": 40}
"""A long match of fast bots, and a short one of bots that think."""


def play(rig: Rig, format: str, games: int, bots: int) -> float:
    """Hands a second, from the event's launch to its end."""
    event = rig.run("benchmarks.filling.launch", format, games, bots)
    wait_until(lambda: rig.bots(), what="play to begin")
    started = time.perf_counter()
    wait_until(lambda: time.sleep(0.4) or rig.api(f"events/{event}/")["finished"], 1200, "the event to end")
    seconds = time.perf_counter() - started
    return sum(match["hand_count"] for match in rig.api(f"matches/?event={event}")["results"]) / seconds


def peak_megabytes(rig: Rig) -> float:
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in rig.processes("worker matches")[1])
    return max(int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) for status in statuses) / 1024


def verdict_seconds(rig: Rig, token: str, number: int) -> float:
    (rig.folder / "small.py").write_text(source(str(number)))
    started = time.perf_counter()
    assert upcard("submit", rig.folder / "small.py", "--server", rig.url, "--token", token, env=rig.env).returncode == 0
    return time.perf_counter() - started


def spectate(rig: Rig, event: int, number: int) -> list[tuple[int, float]]:
    time.sleep(POLL_SECONDS * number / SPECTATORS)
    answers, etag = [], ""
    for _ in range(6):
        started, connection = time.perf_counter(), HTTPConnection("127.0.0.1", rig.port, timeout=30)
        connection.request("GET", f"/events/{event}/live/", headers={"If-None-Match": etag})
        response = connection.getresponse()
        response.read()
        connection.close()
        etag = response.headers.get("ETag", "")
        answers.append((response.status, 1000 * (time.perf_counter() - started)))
        time.sleep(POLL_SECONDS)
    return answers


def one_match(size: str) -> Iterator[Row]:
    """The same match with one worker process and with two."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder), size) as rig:
        rig.run("benchmarks.filling.start")
        versions = {name: rig.run("benchmarks.filling.copy_of", name) for name in MATCHES}
        for processes in (1, 2):
            rig.env["UPCARD_MATCH_PROCESSES"] = str(processes)
            rig.serve()
            rig.run("benchmarks.filling.time_match", versions["simple"], 300)  # The workers are still starting.
            for name, games in MATCHES.items():
                seconds[name, processes] = rig.run("benchmarks.filling.time_match", versions[name], games)
            rig.site.kill()
    for name, games in MATCHES.items():
        one, two = seconds[name, 1], seconds[name, 2]
        yield Row(
            f"one match of {games:,} games of `{name}`, {size}", f"{one:.1f} s, then {two:.1f} s: {one / two:.2f}×"
        )


def measure(size: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder), size, UPCARD_MATCH_PROCESSES="1") as rig:
        token = rig.run("benchmarks.filling.start")
        rig.run("benchmarks.filling.arena", BOTS)
        rig.serve()
        one = play(rig, "round_robin", 100, BOTS)
        rig.site.kill()
        rig.env["UPCARD_MATCH_PROCESSES"] = "2"
        rig.serve()
        two = play(rig, "round_robin", 100, BOTS)
        duel = json.loads(
            upcard("duel", simple.__file__, simple.__file__, "--games=2800", "--jobs=2", "--json", env=rig.env).stdout
        )
        share = two / (duel["hands"] / duel["seconds"])
        yield Row(f"a tournament beside `upcard duel`, {size}", f"{two:,.0f} hands a second: {share:.0%}")
        yield Row(f"two worker processes against one, {size}", f"{two / one:.2f}×")
        stored = rig.run("benchmarks.filling.bytes_a_hand")
        yield Row(f"a stored hand, with its game and indexes, {size}", f"{stored:.0f} bytes")
        seconds = median(verdict_seconds(rig, token, number) for number in range(5))
        yield Row(f"`upcard submit` to its verdict, {size}", f"{seconds:.1f} s")

        event = rig.run("benchmarks.filling.launch", "round_robin", 200, BOTS)
        with ThreadPoolExecutor(SPECTATORS) as crowd:
            answers = [
                each for some in crowd.map(lambda n: spectate(rig, event, n), range(SPECTATORS)) for each in some
            ]
        errors, slow = sum(status not in (200, 304) for status, _ in answers), p95([ms for _, ms in answers])
        unchanged = sum(status == 304 for status, _ in answers) / len(answers)
        measured = f"{errors} errors, {slow:.0f} ms, {unchanged:.0%} of them 304"
        yield Row(f"{SPECTATORS} spectators while bots play, {size}", measured)
        wait_until(lambda: time.sleep(1) or rig.api(f"events/{event}/")["finished"], 600, "the event to end")

        if size == "embedded":
            before = peak_megabytes(rig)
            play(rig, "round_robin", 10_000, 2)
            after = peak_megabytes(rig)
            yield Row("a worker's peak memory, 100 to 10,000 games", f"{before:.0f} to {after:.0f} MB")
