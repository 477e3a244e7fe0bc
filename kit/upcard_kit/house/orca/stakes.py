"""What a hand is played for: the chance of winning the game at each score, and after each way that it can end."""

from functools import lru_cache
from math import erf
from typing import NamedTuple

import numpy as np

from upcard_kit.gin.rules import Rules
from upcard_kit.house.networks import Floats

BY_KNOCK, BY_GIN, BY_UNDERCUT, BY_BIG_GIN = range(4)
WON, LOST = 0, 1
MARGINS = np.arange(100)
USUAL_MARGINS = {BY_KNOCK: [3, 10, 20, 45], BY_GIN: [3, 12, 25, 45], BY_UNDERCUT: [2, 7]}
"""The endings by which a network is told the stakes. Changing them means training the orca and the luck again."""
TABLED = 400
"""With more points than this to go, the game is long enough for a normal curve."""


class Stakes(NamedTuple):
    chance: float
    """The chance of winning the game, before this hand."""
    unit: float
    """The chance of winning that a worth of 1 stands for: what about 30 points do at this score."""
    worth: Floats
    """The worth of each result, indexed by `WON` or `LOST`, the kind of ending, and the difference in deadwood."""
    summary: list[float]
    """`worth` at the usual margins. This is how a network learns of the score and the bonuses."""


@lru_cache(maxsize=256)
def stakes(rules: Rules, scores: tuple[int, int], doubled: bool) -> Stakes:
    points = points_by_ending(rules, doubled)
    chance, after = (
        float(chances_after(rules, scores, np.zeros(1, int))[0]),
        chances_after(rules, scores, np.stack([points, -points])),
    )
    # Points count for a little in themselves, so that a game that is all but decided is still played properly.
    change = after - chance + 2e-5 * np.stack([points, -points])
    unit = float(change[WON, BY_KNOCK, 30] - change[LOST, BY_KNOCK, 30]) / 2
    worth = (change / unit).clip(-5, 5).astype(np.float32)
    summary = [worth[:, ending, margins] for ending, margins in USUAL_MARGINS.items()]
    return Stakes(chance, unit, worth, (np.concatenate(summary, axis=None) / 2).tolist())


def points_by_ending(rules: Rules, doubled: bool) -> np.ndarray:
    """Return a hand's points, indexed by the kind of ending and by the difference in deadwood."""
    bonuses = [0, rules.gin_bonus, rules.undercut_bonus, rules.big_gin_bonus or rules.gin_bonus]
    return np.asarray(np.add.outer(bonuses, MARGINS) * (1 + doubled))


def winning_chance(rules: Rules, scores: tuple[int, int]) -> float:
    """Return the chance that the first of two equal players wins the game from these scores."""
    if max(scores) >= rules.target:
        return float(scores[0] > scores[1])
    return stakes(rules, scores, False).chance


def chances_after(rules: Rules, scores: tuple[int, int], points: np.ndarray) -> np.ndarray:
    """Return the first player's chance of winning after a hand worth each of `points`, negative for a loss."""
    needs = [max(rules.target - score, 1) for score in scores]
    mine, theirs = needs[0] - np.maximum(points, 0), needs[1] + np.minimum(points, 0)
    if max(needs) <= TABLED:
        return np.asarray(_table(rules)[np.maximum(mine, 0), np.maximum(theirs, 0)])
    shares = _points_won(rules)
    each = np.arange(len(shares))
    spread = np.sqrt(2 * (mine + theirs).clip(1) * (shares @ each**2) / (shares @ each))
    chances = (1 + np.vectorize(erf)((theirs - mine) / spread)) / 2
    return np.where(mine <= 0, 1, np.where(theirs <= 0, 0, chances))


@lru_cache(maxsize=16)
def _points_won(rules: Rules) -> np.ndarray:
    """How often a hand is won by each number of points, roughly as strong players do."""
    shares = np.zeros(2 * (max(rules.gin_bonus, rules.undercut_bonus) + len(MARGINS)) + TABLED + 1)
    knocks = 0 if rules.knock_limit == 0 else 0.85 - min(rules.gin_bonus, 25) / 55
    kinds = [(0.9 * knocks, 0, 8), (1 - knocks, rules.gin_bonus, 7), (0.1 * knocks, rules.undercut_bonus, 1.5)]
    for share, bonus, scale in kinds:
        margins = MARGINS * np.exp(-MARGINS / scale)
        for times, how_often in ((1, 0.75), (2, 0.25)) if rules.spade_doubles else ((1, 1),):
            shares[(bonus + MARGINS) * times] += share * how_often * margins / margins.sum()
    return shares


@lru_cache(maxsize=16)
def _table(rules: Rules) -> np.ndarray:
    """Tabulate the chance of winning by the points that each player still needs.

    A hand won leads to an earlier row, and a hand lost to the same row, so each row is one linear system.
    """
    size, half = min(rules.target, TABLED) + 1, _points_won(rules) / 2
    gaps = np.subtract.outer(np.arange(size), np.arange(size))[1:, 1:]
    through_losses = np.linalg.inv(np.eye(size - 1) - np.where(gaps > 0, half[gaps.clip(0)], 0))
    table = np.zeros((size, size))
    table[0] = 1
    for need in range(1, size):
        table[need, 1:] = through_losses @ (half[need:].sum() + half[need - 1 : 0 : -1] @ table[1:need, 1:])
    return table
