"""The engine beside OpenSpiel, in work per CPU second. The two run alternately, and the median ratio counts."""

import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import peer
from benchmarks.rows import Row
from upcard_kit.arena import blocks
from upcard_kit.arena.installer import install
from upcard_kit.arena.packaging.packages import build, read_path
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.gin.melds import best_discards, least_deadwood
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import simple

REPEATS = 7
rng = random.Random(1)


def cpu_seconds() -> float:
    """Return the CPU time of this process and of every bot that has ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def rate(work: Callable[[], int]) -> float:
    started = cpu_seconds()
    return work() / (cpu_seconds() - started)


def compared(work: str, turn: Callable[[], tuple[float, float]]) -> Row:
    rates = [turn() for _ in range(REPEATS)]
    ours, theirs = (median(side) for side in zip(*rates, strict=True))
    ratio = median(mine / other for mine, other in rates)
    return Row(work, f"{ours:,.0f} against {theirs:,.0f}: {ratio:.2f}×")


def fresh_hands(size: int, dense: bool) -> list[list[int]]:
    """Return fresh random hands. A dense hand comes from five neighbouring ranks, so that its sets and runs overlap."""
    decks = [[13 * suit + rank for suit in range(4) for rank in range(low, low + 5)] for low in range(9)]
    return [rng.sample(rng.choice(decks) if dense else range(52), size) for _ in range(30_000)]


def calls(function: Callable[[Any], object], hands: Sequence[object]) -> float:
    def work() -> int:
        for hand in hands:
            function(hand)
        return len(hands)

    return rate(work)


def melding(function: Callable[[int], object], size: int, dense: bool) -> tuple[float, float]:
    hands = fresh_hands(size, dense)
    return calls(function, [sum(1 << card for card in hand) for hand in hands]), calls(peer.least_deadwood, hands)


def playing(bot: Contestant) -> tuple[float, float]:
    """A block as a duel plays it: dealt from a seed, scored and packed, with its processes' starts."""
    terms = Terms((bot, bot), Rules(), Seed.fresh())
    ours = rate(lambda: blocks.play_block(terms, range(1, blocks.BLOCK_GAMES + 1)).tally.hands)
    return ours, calls(peer.play_hand, [rng] * 600)


def first_output(*arguments: str) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "upcard", *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdin.write(b'{"cards": ["AS"]}\n')
        process.stdin.close()
        process.stdout.readline()
        seconds = time.perf_counter() - started
        process.stdout.read()
    return seconds


def measure() -> Iterator[Row]:
    for work, function, size in (
        ("least deadwood of 10 cards", least_deadwood, 10),
        ("best discard from 11 cards", best_discards, 11),
    ):
        for dense in (False, True):
            label = f"{work}, {'meld-dense' if dense else 'random'}"
            yield compared(label, lambda f=function, s=size, d=dense: melding(f, s, d))
    yield compared("whole hands, `simple` in one process", lambda: playing(Contestant("simple")))
    with tempfile.TemporaryDirectory() as folder:
        upload = Contestant(install(build(read_path(Path(simple.__file__))).data, Path(folder), sandboxed=True))
        yield compared("whole hands, both bots sandboxed, all three processes", lambda: playing(upload))
    for arguments in (["judge", "-"], ["duel", simple.__file__, simple.__file__, "--games=2"]):
        seconds = median(first_output(*arguments) for _ in range(5))
        yield Row(f"`upcard {arguments[0]}`, start to first output", f"{seconds:.2f} s")
