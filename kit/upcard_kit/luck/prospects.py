"""Encode positions with both hands face up as the luck network's input, thousands at a time.

The melds are found roughly. A wrong one makes the measure of luck noisier, but never biased.
"""

from typing import Any

import numpy as np

from upcard_kit.gin.cards import DECK
from upcard_kit.gin.melds import ACES, SUIT, in_runs, in_sets, melding_with, points
from upcard_kit.house.networks import Floats
from upcard_kit.house.shapes import TOP_RANK, extending, ranks_of

Masks = Any
"""An array of 64-bit masks of cards. The engine's functions that only shift and mask work on it as on one."""

_POINTS = np.array([points(suit) for suit in range(SUIT + 1)], np.int16)
_TOP_RANK = np.array(TOP_RANK) * ACES
_AT_MOST = np.array([sum(card.bit for card in DECK if card.value <= value) for value in range(11)])
_MOST_OUTS = 6
_count = np.bitwise_count


def describe(held: Masks, theirs: Masks, stock: Masks, limit: Masks, greedy: Masks) -> Floats:
    """A column for each position in which a player holds eleven cards. A greedy one discards their highest."""
    loose = _loose(held)
    lonely = loose & ~_waiting(loose, stock)
    may_knock = _points(loose ^ _highest(loose)) <= limit + 5
    discard = _highest(np.where(greedy | may_knock | (lonely & ~_AT_MOST[5] == 0), loose, lonely))
    wanted = discard & melding_with(theirs)
    their_loose = _loose(theirs | wanted)
    their_discard = np.where(wanted, _highest(their_loose), 0)
    mine, others = (held ^ loose, loose ^ discard), ((theirs | wanted) ^ their_loose, their_loose ^ their_discard)
    left = _count(stock)
    columns = [*_side(*mine, *others, stock, limit), *_side(*others, *mine, stock, limit)]
    columns += [wanted != 0, loose == 0, _points(discard) / 10, _count(loose & melding_with(theirs)) / 2]
    columns += [left / 31, left == 31, left <= 2, left <= 3, left <= 4, np.minimum(left, 12) / 12]
    columns += [np.minimum(limit, 25) / 10, limit == 0]
    return np.array(columns, np.float32)


def _side(melded: Masks, loose: Masks, their_melded: Masks, their_loose: Masks, stock: Masks, limit: Masks) -> Masks:
    highest, ends, thirds = _highest(loose), extending(melded), melding_with(loose)
    deadwood, size, top = _points(loose), _count(loose), _points(highest)
    their_next = _highest(their_loose)
    soon = their_next | _highest(their_loose ^ their_next)
    spare = their_loose & ~_waiting(their_loose, stock)
    waiting, laid = _waiting(loose, stock | spare), _points(loose & ~extending(their_melded))
    room = np.minimum(np.maximum(limit - deadwood + top, 0), 10)
    share = np.float32(8) / (_count(stock) + np.float32(2))
    columns = [deadwood / 40, np.minimum(deadwood, 20) / 20, deadwood <= limit, deadwood == 0, top / 10]
    columns += [size / 8, size == 1, size == 2, size == 3, size == 4, laid / 40, np.minimum(laid, 10) / 10]
    columns += [_points(waiting) / 30, _count(waiting) / 4, waiting & highest != 0, _count(ends & stock) * share]
    columns += [_count(_AT_MOST[room] & stock) * share / 4, _count(loose & _AT_MOST[4]) / 4]
    columns += [_count(melding_with(melded | loose) & ~ends & ~thirds & stock) / 3]

    outs = _one_by_one((ends | thirds) & (stock | their_loose))
    after = loose | outs & thirds
    after ^= in_runs(after) | in_sets(after)
    after ^= _highest(after)
    left, cards = _points(after), _count(after)
    for way, weight in ((stock, share), (soon, 1), (spare, 1)):
        comes = outs & way != 0
        counts = [comes, comes & (left <= limit), comes & (cards == 0), comes & (cards <= 2)]
        columns += [each.sum(0, dtype="u1") * weight for each in counts]
        columns += [(comes * (deadwood - left)).sum(0) * weight / 20]
    return columns


def _one_by_one(cards: Masks) -> Masks:
    found = []
    for _ in range(_MOST_OUTS):
        found.append(cards & -cards)
        cards = cards ^ found[-1]
    return np.array(found)


def _loose(cards: Masks) -> Masks:
    """The better of melding sets first and runs first."""
    but_sets, but_runs = cards ^ in_sets(cards), cards ^ in_runs(cards)
    one, other = but_sets ^ in_runs(but_sets), but_runs ^ in_sets(but_runs)
    return np.where(_points(one) < _points(other), one, other)


def _waiting(loose: Masks, live: Masks) -> Masks:
    """The loose cards that one of the live cards would meld."""
    hoped = loose | melding_with(loose) & live
    return loose & (in_runs(hoped) | in_sets(hoped))


def _highest(cards: Masks) -> Masks:
    top = cards & _TOP_RANK[ranks_of(cards)]
    return top & -top


def _points(cards: Masks) -> Masks:
    return _POINTS[cards & SUIT] + _POINTS[cards >> 13 & SUIT] + _POINTS[cards >> 26 & SUIT] + _POINTS[cards >> 39]
