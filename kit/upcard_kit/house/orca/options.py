"""A player's options, each with its worth, from their view alone."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from upcard_kit.gin.cards import DECK, Card
from upcard_kit.gin.hand import DEAD_STOCK
from upcard_kit.gin.melds import least_deadwood
from upcard_kit.gin.moves import DISCARDS, DRAW, PASS, Move
from upcard_kit.gin.view import View
from upcard_kit.house.networks import trained
from upcard_kit.house.orca.beliefs import believe, threats
from upcard_kit.house.orca.features import NO_CARD, discards, outlook, parting, setting
from upcard_kit.house.orca.history import MARKS, follow
from upcard_kit.house.orca.stakes import stakes

WEIGHTS = Path(__file__).with_name("weights.npz")
"""Written by `python -m tuning.orca`. The `glance` and `reader` infer the opponent's hand; the `judge` values moves."""
PLAY_ON, KNOCK = 0, 1
"""The judge's outputs. For a row with no discard, `PLAY_ON` is the worth of drawing."""


class Option(NamedTuple):
    worth: float
    """In the units of `Stakes`."""
    move: Move


class _Reading(NamedTuple):
    unseen: int
    exposed: int
    signs: list[float]
    belief: list[list[float]]
    threats: list[float]


@lru_cache(maxsize=64)
def _read(log: bytes, upcard: int, dealer: bool, hand: int, terms: tuple[float, float]) -> _Reading:
    """Infer the opponent's hand. The result is cached for the turn's second decision, so do not change it."""
    marks = np.zeros((MARKS, 1, 52), "f4")
    unseen, exposed, signs = follow(log, upcard, dealer, hand, marks[:, 0])
    belief = believe(trained("glance", WEIGHTS), trained("reader", WEIGHTS), marks, np.array([signs + terms], "f4"))
    return _Reading(unseen, exposed, [*signs, *terms], belief[:, 0].tolist(), threats(belief)[0].tolist())


class Turn:
    """What a player believes as a turn begins, which serves for both of its decisions."""

    def __init__(self, view: View) -> None:
        got = view.taken or view.drawn
        self.view, self.hand, log = view, view.hand_mask ^ (got.bit if got else 0), view.log[: -1 if got else None]
        self.stakes = stakes(view.rules, view.scores, view.rules.doubles(view.upcard))
        terms = min(view.knock_limit, 25) / 10, self.stakes.summary[9] - self.stakes.summary[1]
        read = _read(bytes(log), view.upcard.index, view.is_dealer, self.hand, terms)
        self.unseen, self.exposed, signs, self.belief, self.threats = read
        self.shared = [*signs, *self.threats, *self.stakes.summary]
        self.worth = self.stakes.worth.tolist()

    def declining(self) -> Option:
        """Value drawing from the stock, or passing the opening offer."""
        offered = 1 + self.view.is_dealer if self.view.phase == "offer" else 0
        row = self._row(self.hand, NO_CARD, self.unseen, self.exposed, self._stock(), offered)
        return Option(float(trained("judge", WEIGHTS)(np.array([row], "f4"))[0, PLAY_ON]), PASS if offered else DRAW)

    def after(self, card: Card, *, taken: bool, also: Card | None = None) -> list[Option]:
        """The ways to end the turn with this card in hand, best first. Poor discards are left out, but for `also`."""
        hand, stock = self.hand | card.bit, self._stock() - (not taken)
        unseen, exposed = self.unseen & ~card.bit, self.exposed | card.bit * taken
        cards = [DECK[each % 64] for each in discards(hand, card.index if taken else NO_CARD)]
        cards += [also] if also and also not in cards else []
        rows = [self._row(hand ^ each.bit, each.index, unseen, exposed, stock, 0) for each in cards]
        options = []
        for each, worths in zip(cards, trained("judge", WEIGHTS)(np.array(rows, "f4")).tolist(), strict=True):
            options.append(Option(worths[PLAY_ON] if stock > DEAD_STOCK else 0.0, DISCARDS[each.index]))
            if least_deadwood(hand ^ each.bit) <= self.view.knock_limit:
                options.append(Option(worths[KNOCK], Move("knock", each)))
        return sorted(options, key=lambda option: (not self._is_gin(hand, option.move), -option.worth))

    @staticmethod
    def _is_gin(hand: int, move: Move) -> bool:
        return move.do == "knock" and move.card is not None and least_deadwood(hand ^ move.card.bit) == 0

    def _stock(self) -> int:
        return self.view.stock_count + (self.view.drawn is not None)

    def _row(self, hand: int, discard: int, unseen: int, exposed: int, stock: int, offered: int) -> list[float]:
        row: list[float] = []
        at = outlook(row, 0, hand, unseen, exposed, self.view.knock_limit, self.belief)
        at = parting(row, at, hand, discard, unseen, self.belief, self.worth, self.threats[0] * 40)
        setting(row, at, stock, self.view.knock_limit, self.view.rules.big_gin_bonus is not None, offered)
        return row + self.shared
