"""The end of a hand: the knocker's melds, and the defender's best joint choice of melds and lay-offs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from upcard_kit.gin.cards import Card, cards_in, spell
from upcard_kit.gin.melds import ACES, KINGS, best_arrangements, is_run, is_set, least_deadwood, points


class MeldError(ValueError):
    """The melds that a knocker declared are not melds, or not theirs."""


class LayOff(NamedTuple):
    card: Card
    meld: int
    """The place, from 0, of the knocker's meld that the card joins."""


class Spread(NamedTuple):
    """One player's cards, face up on the table."""

    melds: tuple[tuple[Card, ...], ...]
    lay_offs: tuple[LayOff, ...]
    """In an order in which they can be played."""
    deadwood_cards: tuple[Card, ...]
    deadwood: int

    @property
    def cards(self) -> list[Card]:
        melded = [card for meld in self.melds for card in meld]
        return [*melded, *(lay_off.card for lay_off in self.lay_offs), *self.deadwood_cards]


def knocker_melds(hand: int, declared: Sequence[int] = ()) -> tuple[int, ...]:
    """Return the declared melds once checked, or else the best melds, chosen without seeing the defender's cards."""
    if declared:
        _check_declared(hand, declared)
        return tuple(declared)
    arrangements = best_arrangements(hand)
    if len(arrangements) == 1:
        return arrangements[0]
    return min(arrangements, key=lambda melds: ((_open_to(melds) & ~hand).bit_count(), _as_text(melds)))


def _check_declared(hand: int, declared: Sequence[int]) -> None:
    melded = 0
    for meld in declared:
        if not (is_set(meld) or is_run(meld)):
            raise MeldError(
                f"[{spell(meld)}] is not a meld. A meld is 3 or 4 cards of a rank, "
                "or 3 or more of a suit in order, with the ace low."
            )
        if meld & ~hand:
            raise MeldError(f"The meld [{spell(meld)}] uses {spell(meld & ~hand)}, which is not in the hand.")
        if meld & melded:
            raise MeldError(f"{spell(meld & melded)} cannot be in two melds.")
        melded |= meld


def _open_to(melds: Sequence[int]) -> int:
    cards = 0
    for meld in melds:
        if is_set(meld):
            cards |= ACES << (meld.bit_length() - 1) % 13
        else:
            cards |= (meld & ~ACES) >> 1 | (meld & ~KINGS) << 1
    return cards


def _as_text(melds: Sequence[int]) -> list[list[str]]:
    return sorted(sorted(card.text for card in cards_in(meld)) for meld in melds)


def best_lay_offs(defender: int, melds: Sequence[int]) -> tuple[int, tuple[LayOff, ...]]:
    """The defender's least deadwood against these melds, and the fewest lay-offs that reach it."""
    if not defender & _open_to(melds):
        return least_deadwood(defender), ()
    options: list[tuple[int, tuple[LayOff, ...]]] = [(defender, ())]
    for place, meld in enumerate(melds):
        if not defender & _open_to((meld,)):
            continue
        for chain in _chains(meld, defender):
            for left, lay_offs in options.copy():
                for card in chain:
                    if not left & card.bit:
                        break
                    left, lay_offs = left ^ card.bit, (*lay_offs, LayOff(card, place))
                    options.append((left, lay_offs))
    scored = [(least_deadwood(left), len(lay_offs), lay_offs) for left, lay_offs in options]
    deadwood, _, lay_offs = min(scored)
    return deadwood, lay_offs


def _chains(meld: int, defender: int) -> list[list[Card]]:
    """The defender's cards that could join a meld, each chain in the order that it must be laid."""
    if is_set(meld):
        return [cards_in(defender & _open_to((meld,)))]
    grown = meld
    while joining := defender & _open_to((grown,)) & ~grown:
        grown |= joining
    below = (meld & -meld) - 1
    return [cards_in(grown & below)[::-1], cards_in(grown & ~below & ~meld)]


def spread(hand: int, melds: Sequence[int] | None = None, lay_offs: tuple[LayOff, ...] = ()) -> Spread:
    """Lay a hand out: with these melds, or with the best that the lay-offs leave."""
    for lay_off in lay_offs:
        hand ^= lay_off.card.bit
    if melds is None:
        melds = knocker_melds(hand)
    loose = hand - sum(melds)
    return Spread(tuple([tuple(cards_in(meld)) for meld in melds]), lay_offs, tuple(cards_in(loose)), points(loose))


class Showdown(NamedTuple):
    """The result of a knock: both deadwood counts, the knocker's melds and the lay-offs."""

    knocker_melds: tuple[int, ...]
    knocker_deadwood: int
    lay_offs: tuple[LayOff, ...]
    defender_deadwood: int


def settle(knocker: int, defender: int, declared: Sequence[int] = ()) -> Showdown:
    melds = knocker_melds(knocker, declared)
    deadwood = points(knocker - sum(melds))
    defender_deadwood, lay_offs = best_lay_offs(defender, melds if deadwood else ())
    return Showdown(melds, deadwood, lay_offs, defender_deadwood)
