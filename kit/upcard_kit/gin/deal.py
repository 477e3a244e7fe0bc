"""A shuffled deck, and its encoding as one integer."""

from __future__ import annotations

from collections.abc import Sequence
from math import factorial, prod
from typing import NamedTuple

from upcard_kit.gin.cards import DECK, Card, CardError, cards_in, parse_cards
from upcard_kit.gin.moves import Play

DEALS = factorial(52)
# Five digits at a time fit a machine word, where division is quick.
_GROUPS = [(prod(counts), counts) for top in range(52, 0, -5) if (counts := tuple(range(top, 0, -1))[:5])]


class Deal(NamedTuple):
    """The deck in order: the non-dealer's ten cards, the dealer's ten, the upcard, then the stock."""

    cards: tuple[Card, ...]
    number: int
    """Below `DEALS`. Written in the mixed radix 52, 51, … 1, its digits pick each card from those left."""

    @classmethod
    def from_number(cls, number: int) -> Deal:
        pick, cards, digits = list(DECK).pop, [], number
        for size, counts in _GROUPS:
            digits, group = divmod(digits, size)
            for count in counts:
                cards.append(pick(group % count))
                group //= count
        return cls(tuple(cards), number)

    @classmethod
    def from_cards(cls, cards: Sequence[Card | str]) -> Deal:
        deck = parse_cards(cards)
        if len(deck) != 52:
            missing = " ".join(card.text for card in DECK if card not in deck)
            raise CardError(f"A deal needs all 52 cards, but this one lacks {missing}.")
        left, number, weight = list(DECK), 0, 1
        for card in deck:
            number += left.index(card) * weight
            weight *= len(left)
            left.remove(card)
        return cls(tuple(deck), number)

    @property
    def first_hand(self) -> tuple[Card, ...]:
        return self.cards[:10]

    @property
    def second_hand(self) -> tuple[Card, ...]:
        return self.cards[10:20]

    @property
    def upcard(self) -> Card:
        return self.cards[20]

    @property
    def stock(self) -> tuple[Card, ...]:
        """The stock, with the first card to be drawn first."""
        return self.cards[21:]


def deal_behind(
    history: Sequence[Play], dealer: int, held: Sequence[int], upcard: Card, stock: Sequence[Card], drawn: Card | None
) -> Deal:
    """A deal from which `history` leads to these hands and this stock. `drawn` is the card just drawn, if known."""
    shown, pinned = [0, 0], []  # What each seat is seen to hold: at a draw, those cannot be the card drawn.
    for seat, do, card in history:
        pinned.append(shown[seat])
        if card:
            shown[seat] = shown[seat] | card.bit if do == "take" else shown[seat] & ~card.bit
    hands, undrawn = list(held), list(stock)
    for (seat, do, card), known in zip(reversed(history), reversed(pinned), strict=True):
        if do == "draw":
            card, drawn = drawn or cards_in(hands[seat] & ~known)[0], None
            undrawn.insert(0, card)
        if card:
            hands[seat] ^= card.bit
    return Deal.from_cards([*cards_in(hands[1 - dealer]), *cards_in(hands[dealer]), upcard, *undrawn])
