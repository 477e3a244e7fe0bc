"""Many tables at once beside one, in hands per CPU second of all three processes, starts included."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks import peer
from benchmarks.engine import calls, luck, rate
from benchmarks.rows import Row
from upcard_kit.arena import blocks
from upcard_kit.arena.installing import install
from upcard_kit.arena.packaging.packages import Upload, pack
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

TURNS = 3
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


def hands_a_second(bot: Contestant, seed: Seed) -> float:
    """A block as a worker plays it, against the clock."""
    terms = Terms((bot, bot), Rules(), seed)
    return rate(lambda: blocks.play_block(terms, range(1, blocks.BLOCK_GAMES + 1), seconds=60).tally.hands)


def row(work: str, ours: list[float], theirs: list[float], target: float) -> Row:
    ratio = median(mine / other for mine, other in zip(ours, theirs, strict=True))
    return Row(work, f"{median(ours):,.0f} against {median(theirs):,.0f}: {ratio:.2f}×", f"{target}×", ratio >= target)


def measure() -> Iterator[Row]:
    for name, source, target in (("`simple`", SIMPLE, 1.6), ("a small network", NETWORK, 4)):
        with tempfile.TemporaryDirectory() as folder:
            bot = Contestant(install(pack(Upload("bot.py", source.encode())).data, Path(folder, "a"), sandboxed=True))
            many, one, theirs = [], [], []
            for seed in (Seed.fresh() for _ in range(TURNS)):
                many.append(hands_a_second(bot, seed))
                one.append(hands_a_second(replace(bot, parameters={"tables": 1}), seed))
                theirs.append(calls(peer.play_hand, [luck] * 600))
        yield row(f"{name}, 25 tables against one", many, one, target)
        if source is SIMPLE:
            yield row(f"{name}, 25 tables against OpenSpiel", many, theirs, 1.25)
