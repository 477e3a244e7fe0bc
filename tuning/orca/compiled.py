"""The orca's own feature code, compiled by Numba, so that training and play cannot disagree about it."""

from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numba import njit

from tuning.learner import Array
from upcard_kit.gin import melds
from upcard_kit.gin.melds import ACES, in_runs, in_sets, points
from upcard_kit.house import shapes
from upcard_kit.house.orca import features, history
from upcard_kit.house.shapes import ranks_of

INDEX_BY_REMAINDER = [{2**index % 53: index for index in range(52)}.get(remainder, 0) for remainder in range(53)]
"""The 52 single-card masks all leave different remainders when divided by 53."""


def first(cards: int) -> int:
    return INDEX_BY_REMAINDER[(cards & -cards) % 53]


def count(cards: int) -> int:
    found = 0
    while cards:
        found, cards = found + 1, cards & cards - 1
    return found


def put(row: Array, at: int, numbers: tuple[float, ...]) -> int:
    for offset in range(len(numbers)):
        row[at + offset] = numbers[offset]
    return at + len(numbers)


def loose_when_contested(hand: int) -> int:
    """Try each way of melding the sets: not at all, whole, or less one card of four."""
    sets, best = in_sets(hand), hand
    for ways in range(6 ** count(ranks_of(sets))):
        left, ranks = hand, ranks_of(sets)
        while ranks:
            rank, way = ranks & -ranks, ways % 6
            ranks, ways = ranks ^ rank, ways // 6
            meld = sets & rank * ACES & ~(rank << 13 * way if way < 4 else 0)
            left ^= meld if way < 5 and count(meld) >= 3 else 0
        left ^= in_runs(left)
        best = left if points(left) < points(best) else best
    return best


def _compile() -> SimpleNamespace:
    """Compile each feature function into one namespace, in which the lookup tables are arrays."""
    names: dict[str, Any] = {**vars(melds), **vars(shapes), **vars(history), **vars(features)}
    names |= {stand_in.__name__: stand_in for stand_in in (first, count, put, loose_when_contested)}
    names["INDEX_BY_REMAINDER"] = INDEX_BY_REMAINDER
    for name, value in list(names.items()):
        if isinstance(value, FunctionType):
            names[name] = njit(FunctionType(value.__code__, names), error_model="numpy")
        elif isinstance(value, list) and name.isupper():
            names[name] = np.array(value)
    return SimpleNamespace(**names)


fast = _compile()
