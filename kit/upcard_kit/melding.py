"""Melds and deadwood for lists of cards. Cards may also be given as text: "AS 2S 3S"."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable

from upcard_kit.gin import melds, showdown
from upcard_kit.gin.cards import Card, CardError, cards_in, mask_of, parse_cards
from upcard_kit.gin.showdown import Spread

Cards = Iterable[Card | str] | str


def _mask(cards: Cards) -> int:
    if not isinstance(cards, list | tuple | str):
        if not isinstance(cards, Iterable):
            raise CardError(f"Expected a list of cards, such as view.hand, but got {reprlib.repr(cards)}.")
        cards = list(cards)
    try:
        mask = mask_of(cards)  # type: ignore[arg-type]
    except AttributeError:
        mask = 0
    if mask.bit_count() != len(cards):
        mask = mask_of(parse_cards(cards))
    if mask.bit_count() > melds.MAX_CARDS:
        raise CardError(f"At most {melds.MAX_CARDS} cards can be melded at once, not {mask.bit_count()}.")
    return mask


def deadwood(cards: Cards) -> int:
    """The least deadwood of these cards, all of them: given 11, it does not discard one.

    >>> deadwood("2S 3S 4S 5S 6S 8H 8D 8C QH AD")
    11
    """
    return melds.least_deadwood(_mask(cards))


def best_discards(cards: Cards, keep: Card | str | None = None) -> list[Card]:
    """Every discard that leaves the least deadwood, other than `keep`.

    >>> best_discards("AS 2S 3S 7H 7D 7C 2D 4C JD QH KC", keep="KC")
    [JD, QH]
    """
    hand, kept = _mask(cards), Card.parse(keep).bit if keep else 0
    if not hand & ~kept:
        raise CardError("There is no card to discard.")
    return cards_in(melds.best_discards(hand, kept)[1])


def best_discard(cards: Cards, keep: Card | str | None = None) -> Card:
    """The discard that leaves the least deadwood, other than `keep`; of equals, the highest card.

    >>> best_discard("AS 2S 3S 7H 7D 7C 2D 4C JD QH KC")
    KC
    """
    return max(best_discards(cards, keep))


def arrange(cards: Cards) -> Spread:
    """The cards in their best melds, as they would be laid down in a knock.

    >>> best = arrange("2S 3S 4S 8H 8D 8C QH AD")
    >>> best.melds, best.deadwood_cards, best.deadwood
    (((2S, 3S, 4S), (8C, 8D, 8H)), (AD, QH), 11)
    """
    return showdown.spread(_mask(cards))


def can_meld(card: Card | str, cards: Cards) -> bool:
    """Whether the card makes any set or run with these cards.

    >>> can_meld("4S", "2S 3S 9D")
    True
    """
    return melds.can_meld(Card.parse(card), _mask(cards))


def is_meld(cards: Cards) -> bool:
    """Whether the cards are exactly one set or one run.

    >>> is_meld("AS 2S 3S"), is_meld("QS KS AS")
    (True, False)
    """
    mask = _mask(cards)
    return melds.is_set(mask) or melds.is_run(mask)
