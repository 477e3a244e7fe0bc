"""Estimate which cards the opponent is likely to hold, and which would meld with those."""

from typing import NamedTuple

import numpy as np

from upcard_kit import DECK, Card, View, is_meld
from upcard_kit.house.networks import Floats

CLUES = 20
VALUES = np.array([card.value for card in DECK], dtype=float)
_SAME_RANK = np.array([[a.rank == b.rank and a != b for b in DECK] for a in DECK], dtype=float)
_NEXT, _NEXT_BUT_ONE = (
    np.array([[a.suit == b.suit and abs(a.rank - b.rank) == gap for b in DECK] for a in DECK], dtype=float)
    for gap in (1, 2)
)
_NEIGHBOURS = np.concatenate([_SAME_RANK, _NEXT, _NEXT_BUT_ONE])
_NO_CARD = 52


def _partners(card: Card) -> list[tuple[int, int]]:
    near = [other for other in DECK if _NEIGHBOURS[card.index :: 52, other.index].any()]
    pairs = [(a.index, b.index) for a in near for b in near if a.index < b.index and is_meld([card, a, b])]
    return pairs + [(_NO_CARD, _NO_CARD)] * (6 - len(pairs))


_PARTNERS = np.array([_partners(card) for card in DECK])
"""For each card, the pairs with which it makes a meld."""


class Reading(NamedTuple):
    holds: Floats
    """For each card, the chance that the opponent has it."""
    wants: Floats
    """The chance that it would meld in their hand."""
    draws: Floats
    """The chance that it is on top of the stock."""
    signs: list[float]
    """Signs of how near the opponent is to knocking."""
    clues: Floats
    """What `holds` was judged from, a row for each card."""
    want_clues: Floats


def read(view: View, holds_weights: Floats, wants_weights: Floats) -> Reading:
    let_go, known, unseen = view.opponent_discarded, _marks(view.opponent_holds), _marks(view.unseen)
    hidden = (10 - known.sum()) / unseen.sum()
    age = min(len(let_go), 10) / 10
    lately = sum(card.value for card in let_go[-3:]) / len(let_go[-3:]) if let_go else 10
    signals = np.stack([known, _marks(let_go), _marks(let_go[-2:]), _marks(view.opponent_passed)], axis=1)
    room = _meld_chance(known + unseen * hidden)
    own = [np.ones(52), np.full(52, np.log(hidden + 0.01)), np.full(52, age), VALUES * age / 10]
    own += [lately < VALUES, (lately - VALUES).clip(0) / 10, room, room * age]
    clues = np.column_stack([*own, *(_NEIGHBOURS @ signals).reshape(3, 52, 4)])

    holds = _logistic(clues @ holds_weights) * unseen
    holds = (holds * (10 - known.sum()) / holds.sum()).clip(0, 0.98)
    chance = _meld_chance(holds + known).clip(0.002, 0.998)
    want_clues = np.column_stack([clues, np.log(chance / (1 - chance))])
    draws = (1 - holds) * unseen
    signs = [known.sum() / 4, lately / 10, let_go[-1].value / 10 if let_go else 1, float(holds @ VALUES) / 60]
    wants = _logistic(want_clues @ wants_weights)
    return Reading(holds + known, wants, draws / draws.sum(), signs, clues, want_clues)


def _marks(cards: list[Card]) -> Floats:
    marks = np.zeros(52)
    marks[[card.index for card in cards]] = 1
    return marks


def _meld_chance(holds: Floats) -> Floats:
    chance: Floats = 1 - (1 - np.append(holds, 0)[_PARTNERS].prod(axis=2)).prod(axis=1)
    return chance


def _logistic(odds: Floats) -> Floats:
    chance: Floats = 1 / (1 + np.exp(-odds))
    return chance
