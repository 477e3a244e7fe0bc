"""Moves, and the log of a hand: one byte for each move, holding only what both players saw."""

from __future__ import annotations

from typing import Literal, NamedTuple

from upcard_kit.gin.cards import DECK, Card

Action = Literal["pass", "take", "draw", "discard", "knock", "big_gin"]


class Move(NamedTuple):
    do: Action
    card: Card | None = None
    """The card to discard or knock with."""
    melds: tuple[int, ...] = ()
    """A knocker's declared melds, as masks. With none, the best are chosen."""

    def __repr__(self) -> str:
        return f"{self.do} {self.card}" if self.card else self.do


class Play(NamedTuple):
    """A move that was made, as the table saw it: a draw from the stock has no card."""

    seat: int
    do: Action
    card: Card | None


PASS, TAKE, DRAW, BIG_GIN = Move("pass"), Move("take"), Move("draw"), Move("big_gin")
DISCARDS = tuple(Move("discard", card) for card in DECK)

# A discard, a knock and a take each have 52 codes: the first one plus the card's index.
LOG_DISCARD, LOG_KNOCK, LOG_TAKE, LOG_DRAW, LOG_PASS, LOG_BIG_GIN = 0, 52, 104, 156, 157, 158
LOGGED = (
    *DISCARDS,
    *(Move("knock", card) for card in DECK),
    *(Move("take", card) for card in DECK),
    DRAW,
    PASS,
    BIG_GIN,
)
BYTE = [bytes([code]) for code in range(len(LOGGED))]


def read_log(log: bytes, first: int) -> list[Play]:
    """The plays of a hand in which seat `first` moved first."""
    plays, seat = [], first
    for code in log:
        do, card, _ = LOGGED[code]
        plays.append(Play(seat, do, card))
        if do == "discard" or do == "pass":
            seat = 1 - seat
    return plays
