"""Many tables at once beside one, in duels and in tournaments, in hands per CPU second with the bots' starts."""

import os
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks import peer
from benchmarks.engine import calls, rate, rng
from benchmarks.rows import Row
from drills.rig import Rig
from tests.support.site import wait_until
from upcard_kit.arena import blocks
from upcard_kit.arena.installer import install
from upcard_kit.arena.packaging.packages import Upload, pack
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

REPEATS = 5
SIMPLE = """
from upcard_kit.house.simple import Simple

class Many(Simple):
    tables = 25
"""
# Two layers of 128, untrained, beside a rule that sheds high deadwood and knocks, so that hands are of a usual length.
NETWORK = """
import numpy as np
from upcard_kit.policy import OBSERVATION_SIZE, PolicyBot

SHAPES = [(OBSERVATION_SIZE, 128), (128, 128), (128, 107)]
A, B, C = (np.sin(np.arange(m * n, dtype=np.float32) ** 1.5).reshape(m, n) / 20 for m, n in SHAPES)

class Network(PolicyBot):
    tables = 25

    def policy(self, observations, masks):
        scores = np.tanh(np.tanh(observations @ A) @ B) @ C
        scores[:, :52] += (np.arange(52) % 13 + 9) * (1 - observations[:, 52:104])
        scores[:, 52:104] += 100
        scores[:, 104] += 20 * (observations[:, 104:156] * observations[:, 156:208]).sum(axis=1) - 10
        return scores
"""
BOTS = {"`simple`": SIMPLE, "a small network": NETWORK}
TOURNAMENTS = [("`simple`", 3, 3), ("`simple`", 8, 3), ("a small network", 3, 1)]
"""A bot, how many copies of it play, and how often. Among three, each match also pays for a whole round's pairing."""


def hands_a_second(bot: Contestant, seed: Seed) -> float:
    """A block as a worker plays it, against the clock."""
    terms = Terms((bot, bot), Rules(), seed)
    return rate(lambda: blocks.play_block(terms, range(1, blocks.BLOCK_GAMES + 1), seconds=60).tally.hands)


def row(work: str, ours: list[float], theirs: list[float]) -> Row:
    ratio = median(mine / other for mine, other in zip(ours, theirs, strict=True))
    return Row(work, f"{median(ours):,.0f} against {median(theirs):,.0f}: {ratio:.2f}×")


def rows(name: str, many: list[float], one: list[float], theirs: list[float]) -> Iterator[Row]:
    yield row(f"{name}, 25 tables against one", many, one)
    if theirs:
        yield row(f"{name}, 25 tables against OpenSpiel", many, theirs)
        yield row(f"{name}, one table against OpenSpiel", one, theirs)


def open_spiel() -> float:
    return calls(peer.play_hand, [rng] * 600)


def in_duels() -> Iterator[Row]:
    for name, source in BOTS.items():
        with tempfile.TemporaryDirectory() as folder:
            bot = Contestant(install(pack(Upload("bot.py", source.encode())).data, Path(folder, "a"), sandboxed=True))
            many, independent, one, theirs = [], [], [], []
            for seed in (Seed.fresh() for _ in range(REPEATS)):
                many.append(hands_a_second(bot, seed))
                independent.append(hands_a_second(bot, replace(seed, independent=True)))
                one.append(hands_a_second(replace(bot, parameters={"tables": 1}), seed))
                theirs += [open_spiel()] if source is SIMPLE else []
        yield from rows(f"{name} in a duel", many, one, theirs)
        yield row(f"{name} at 25 tables, independent deals against duplicate", independent, many)
        if theirs:
            yield row(f"{name} at 25 tables, independent deals against OpenSpiel", independent, theirs)


def workers_seconds(rig: Rig) -> float:
    """The CPU time of both workers and of the bots that have ended."""
    roles = [rig.processes(f"worker {queue}") for queue in ("matches", "chores")]
    stats = [Path(f"/proc/{pid}/stat").read_text() for main, pool in roles for pid in (main, *pool)]
    return sum(int(ticks) for stat in stats for ticks in stat.rpartition(") ")[2].split()[11:15]) / os.sysconf(
        "SC_CLK_TCK"
    )


def round_robin(rig: Rig, league: str) -> float:
    before = workers_seconds(rig)
    event = rig.run("benchmarks.entrants.launch", league)
    wait_until(lambda: time.sleep(0.5) or rig.api(f"events/{event}/")["finished"], 600, "the event to end")
    hands = sum(match["hand_count"] for match in rig.api(f"matches/?event={event}")["results"])
    return hands / (workers_seconds(rig) - before)


def in_tournaments() -> Iterator[Row]:
    """Through Celery, with every hand stored in SQLite."""
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder), "embedded", UPCARD_MATCH_PROCESSES="1") as rig:
        rig.run("benchmarks.filling.start")
        leagues = {
            (name, entrants, tables): rig.run(
                "benchmarks.entrants.league_of",
                f"{name} {entrants} {tables}",
                BOTS[name].replace("= 25", f"= {tables}"),
                entrants,
            )
            for name, entrants, _ in TOURNAMENTS
            for tables in (25, 1)
        }
        rig.serve()
        round_robin(rig, leagues["`simple`", 3, 25])  # The workers are still starting.
        for name, entrants, repeats in TOURNAMENTS:
            many, one, theirs = [], [], []
            for _ in range(repeats):
                many.append(round_robin(rig, leagues[name, entrants, 25]))
                theirs += [open_spiel()] if BOTS[name] is SIMPLE else []
                one.append(round_robin(rig, leagues[name, entrants, 1]))
            yield from rows(f"{name} in a tournament of {entrants}", many, one, theirs)


def measure() -> Iterator[Row]:
    yield from in_duels()
    yield from in_tournaments()
