"""How many games the luck-corrected win rate needs, and whether its intervals still hold: `make bench ARGS=luck`."""

import random
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, stdev, variance

from benchmarks.rows import Row
from upcard_kit.arena import blocks, duels
from upcard_kit.arena.cores import cores
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.statistics import Leg, Luck, Tally
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed
from upcard_kit.luck.games import luck_of_pairs

GAMES, RESAMPLES = 4000, 2000
Pair = tuple[tuple[Leg, Leg], float]
"""A pair's two games, and how many of them the cards gave to A."""


def measure() -> Iterator[Row]:
    for a, b in (("shark", "simple"), ("orca", "shark")):
        terms = Terms((Contestant(a), Contestant(b)), PRESETS["eaai"], Seed.from_text("docs"))
        played = duels.play(terms, GAMES, blocks.BLOCK_GAMES, cores())
        yield from rows(f"`{a}` against `{b}`", [pair for block in played for pair in pairs_of(block, terms)])


def pairs_of(block: blocks.PlayedBlock, terms: Terms) -> Iterator[Pair]:
    legs = [Leg(game.score(terms.rules).winner, 0, 0) for game in block.games]
    return zip(zip(legs[::2], legs[1::2], strict=True), luck_of_pairs(block.games, terms.rules), strict=True)


def rows(name: str, pairs: list[Pair]) -> Iterator[Row]:
    wins, lucks = [sum(leg.winner == 0 for leg in legs) for legs, _ in pairs], [luck for _, luck in pairs]
    fair, rate = [won - luck for won, luck in zip(wins, lucks, strict=True)], fmean(wins) / 2
    plain, corrected = (variance(each) / (2 * rate * (1 - rate)) for each in (wins, fair))
    yield Row(f"{name}: games needed", f"{corrected:.2f}, against {plain:.2f} uncorrected")
    mean, reach = fmean(lucks) / 2, 1.96 * stdev(lucks) / 2 / len(pairs) ** 0.5
    yield Row(f"{name}: luck a game", f"{mean:+.1%} ± {reach:.1%}")
    held = [_coverage(pairs, size // 2, fmean(fair) / 2) for size in (20, 100, 500)]
    shares = ", ".join(f"{share:.1%}" for share in held)
    yield Row(f"{name}: intervals that hold, at 20, 100 and 500 games", shares)


def _coverage(pairs: list[Pair], size: int, truth: float) -> float:
    """Resample duels from these pairs, and measure how often the verdict's interval holds the true value."""
    rng, held = random.Random(size), 0
    for _ in range(RESAMPLES):
        sample = rng.choices(pairs, k=size)
        nets = [(sum(1 - 2 * (leg.winner or 0) for leg in legs), 2 * luck) for legs, luck in sample]
        tally = replace(Tally.of(legs for legs, _ in sample), luck=Luck.of(nets))
        _, low, high = tally.corrected_win_rate or tally.win_rate
        held += low <= truth <= high
    return held / RESAMPLES
