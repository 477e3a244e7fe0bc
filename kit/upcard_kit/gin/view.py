"""What one player at the table knows."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Literal, NamedTuple

from upcard_kit.gin.cards import FULL_DECK, Card, cards_in, mask_of
from upcard_kit.gin.moves import LOG_DRAW, LOG_KNOCK, LOG_TAKE, LOGGED, Play, read_log
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.showdown import spread

Phase = Literal["offer", "stock", "draw", "discard", "knock", "over"]
"""The decision at hand. "stock" is the draw that must follow two passes of the opening offer."""

ME, OPPONENT = 0, 1


class View(NamedTuple):
    """A snapshot that holds no hidden card. In a view you are always seat 0, and your opponent seat 1.

    Each list is made afresh when you ask for it, so you may change it.
    """

    phase: Phase
    hand_mask: int
    """`hand` as a mask, for the fast functions of `upcard_kit.gin.melds`."""
    top_discard: Card | None
    """The face-up card; None if the pile is empty. In `knock`, it is the card that you are discarding."""
    taken: Card | None
    """The card that you took from the pile this turn, which you may not discard."""
    drawn: Card | None
    """The card that you drew from the stock this turn."""
    stock_count: int
    """The hand is cancelled when a turn ends with two cards in the stock."""
    log: bytes
    """`history`, packed as in `upcard_kit.gin.moves`."""
    is_dealer: bool
    upcard: Card
    """The card that started the discard pile."""
    knock_limit: int
    """The most deadwood that may knock in this hand."""
    rules: Rules
    scores: tuple[int, int]
    """Your hand points in this game so far, and your opponent's."""
    deadline: float
    """The `time.process_time()` at which your clock runs out."""

    @property
    def hand(self) -> list[Card]:
        """Your cards, by suit and then by rank."""
        return cards_in(self.hand_mask)

    @property
    def time_left(self) -> float:
        """The CPU seconds that you have for the rest of this game."""
        return self.deadline - process_time()

    @property
    def history(self) -> list[Play]:
        """Every move of this hand so far."""
        return read_log(self.log, first=OPPONENT if self.is_dealer else ME)

    @property
    def turn(self) -> int:
        """The number of this turn, from 1, counting both players' turns."""
        return 1 + sum(code < LOG_KNOCK for code in self.log)

    @property
    def discard_pile(self) -> list[Card]:
        """The face-up cards, the top one last."""
        pile = [self.upcard]
        for code in self.log:
            if LOG_TAKE <= code < LOG_DRAW:
                pile.pop()
            elif card := LOGGED[code].card:
                pile.append(card)
        if self.phase == "knock" and self.top_discard:
            pile.append(self.top_discard)
        return pile

    @property
    def opponent_took(self) -> list[Card]:
        """The cards that your opponent took from the pile, in order, even if they have let them go since."""
        return [card for seat, do, card in self.history if seat == OPPONENT and do == "take" and card]

    @property
    def opponent_discarded(self) -> list[Card]:
        return [card for seat, do, card in self.history if seat == OPPONENT and do == "discard" and card]

    @property
    def opponent_passed(self) -> list[Card]:
        """The face-up cards that your opponent could have taken and did not, in order."""
        passed, top = [], self.upcard
        for seat, do, card in self.history:
            if seat == OPPONENT and do in ("pass", "draw") and top not in passed:
                passed.append(top)
            top = card or top
        return passed

    @property
    def opponent_holds(self) -> list[Card]:
        """The cards that you know to be in your opponent's hand."""
        pile = self.discard_pile
        took = mask_of(self.opponent_took)
        return cards_in(took & ~self.hand_mask & ~mask_of(pile))

    @property
    def unseen(self) -> list[Card]:
        """The cards that may be in the stock or in your opponent's hand."""
        shown = mask_of(card for code in self.log if (card := LOGGED[code].card))
        top = self.top_discard.bit if self.top_discard else 0
        return cards_in(FULL_DECK & ~(self.hand_mask | shown | self.upcard.bit | top))

    def _repr_html_(self) -> str:
        from upcard_kit.gin.html import faces, felt, groups

        mine, known = spread(self.hand_mask), self.opponent_holds
        return felt(
            [
                (
                    f"Your opponent has {self.scores[1]} points{', and is known to hold these' * bool(known)}",
                    faces(known),
                ),
                (f"The pile, with {self.stock_count} cards in the stock", faces(self.discard_pile[-12:])),
                (
                    f"You have {self.scores[0]} points and {mine.deadwood} deadwood. Phase: {self.phase}",
                    groups(mine, self.taken or self.drawn),
                ),
            ]
        )

    def __repr__(self) -> str:
        return (
            f"<View phase={self.phase} hand={self.hand} top_discard={self.top_discard} "
            f"stock_count={self.stock_count} scores={self.scores}>"
        )


make_view: Callable[[tuple[object, ...]], View] = partial(tuple.__new__, View)
"""Makes a view from a tuple of its fields. It is twice as fast as `View(...)`, and every decision needs one."""


def about_to_knock(view: View, card: Card) -> View:
    """The view of a player who has chosen a discard that allows a knock."""
    return make_view(("knock", view.hand_mask ^ card.bit, card, *view[3:]))
