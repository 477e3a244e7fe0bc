"""The 52 cards, and masks: whole hands held as one integer with a bit for each card.

A suit takes 13 neighbouring bits of a mask, ace lowest, in the order of `SUITS`.
"""

from __future__ import annotations

import reprlib
from collections.abc import Iterable

RANKS = "A23456789TJQK"
SUITS = "SCDH"
SUIT_SYMBOLS = dict(zip(SUITS, "♠♣♦♥", strict=True))
FULL_DECK = (1 << 52) - 1

# A phone's keyboard follows a suit with an invisible selector that makes it an emoji.
_PLAIN_SUITS = str.maketrans("♠♣♦♥♤♧♢♡", SUITS * 2, " \ufe0e\ufe0f")


class CardError(ValueError):
    """Something that should be a card, or a set of different cards, is not."""


class Card:
    """A playing card. There are only 52 instances: get one with `Card.parse` or from `DECK`.

    >>> card = Card.parse("10♦")
    >>> card, card.rank, card.suit, card.value
    (TD, 10, 'D', 10)
    """

    __slots__ = ("bit", "index", "rank", "suit", "text", "value")

    index: int
    """Its place in `DECK`, 0 to 51."""
    bit: int
    """The mask that holds only this card."""
    rank: int
    """1 for an ace to 13 for a king."""
    suit: str
    """One of "S", "C", "D" and "H"."""
    value: int
    """What it counts as deadwood."""
    text: str

    def __new__(cls, text: str) -> Card:
        return cls.parse(text)

    @staticmethod
    def parse(text: object) -> Card:
        """Read "TD", "td", "10d" or "10♦". A card is returned as it is."""
        if isinstance(text, Card):
            return text
        if isinstance(text, str) and len(text) <= 16:
            spelling = text.strip().upper().translate(_PLAIN_SUITS).replace("10", "T")
            if card := _BY_TEXT.get(spelling):
                return card
        raise CardError(
            f"{reprlib.repr(text)} is not a card. Write a rank (A, 2 to 10, J, Q or K) "
            "and then a suit (S, C, D or H), as in 7H."
        )

    def __repr__(self) -> str:
        return self.text

    def __format__(self, spec: str) -> str:
        return format(self.text, spec)

    def __hash__(self) -> int:
        # Not the address, so that a set of cards has the same order in every run.
        return self.index

    def __lt__(self, other: Card) -> bool:
        if not isinstance(other, Card):
            return NotImplemented
        return (self.rank, self.index) < (other.rank, other.index)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A card cannot be changed.")

    def __reduce__(self) -> tuple[type[Card], tuple[str]]:
        return Card, (self.text,)


def _print_card(index: int) -> Card:
    suit, rank = divmod(index, 13)
    card = object.__new__(Card)
    for name, value in {
        "index": index,
        "bit": 1 << index,
        "rank": rank + 1,
        "suit": SUITS[suit],
        "value": min(rank + 1, 10),
        "text": RANKS[rank] + SUITS[suit],
    }.items():
        object.__setattr__(card, name, value)
    return card


DECK = tuple(_print_card(index) for index in range(52))
_BY_TEXT = {card.text: card for card in DECK}


def parse_cards(cards: str | Iterable[Card | str]) -> list[Card]:
    """Read different cards from a list, or from text such as "AS 2S, 3S"."""
    words = cards.replace(",", " ").split() if isinstance(cards, str) else cards
    parsed: list[Card] = []
    for word in words:
        card = Card.parse(word)
        if card in parsed:
            raise CardError(f"{card} is there twice, but a deck has only one.")
        parsed.append(card)
    return parsed


def mask_of(cards: Iterable[Card]) -> int:
    mask = 0
    for card in cards:
        mask |= card.bit
    return mask


def cards_in(mask: int) -> list[Card]:
    """The cards of a mask, by suit and then by rank."""
    cards = []
    while mask:
        card = DECK[mask.bit_length() - 1]
        cards.append(card)
        mask ^= card.bit
    cards.reverse()
    return cards


def spell(mask: int) -> str:
    return " ".join([card.text for card in cards_in(mask)])
