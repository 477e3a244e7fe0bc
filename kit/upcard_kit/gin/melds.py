"""Melds and least deadwood, on masks (see `cards`).

Once it is settled which sets are melded, the suits are independent and one table gives the best runs
in each. A hand has at most three ranks that can be sets, so every search here tries them all.
Usually no run wants a card of those ranks, and then the sets are simply melded.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from operator import xor

from upcard_kit.gin.cards import DECK, FULL_DECK, Card, cards_in

MAX_CARDS = 20
"""The most cards that may be searched at once: each further set multiplies the work by six."""

SUIT = (1 << 13) - 1
ACES = 1 | 1 << 13 | 1 << 26 | 1 << 39
KINGS = ACES << 12
_RUN_STARTS = ACES * (SUIT >> 2)

_SetChoice = tuple[int, int, int, int]
"""For each suit, the ranks that are left to runs and deadwood."""


def _points_table() -> list[int]:
    table = [0]
    for card in DECK[:13]:
        table += [points + card.value for points in table]
    return table


# Each table is indexed by the 13 bits of one suit.
_POINTS = _points_table()
_IN_RUNS = [(starts := suit & suit >> 1 & suit >> 2) | starts << 1 | starts << 2 for suit in range(SUIT + 1)]
_OUTSIDE_RUNS: list[int] = list(map(xor, range(SUIT + 1), _IN_RUNS))
_DEADWOOD = [_POINTS[loose] for loose in _OUTSIDE_RUNS]
_HIGHEST_VALUE = [0] + [card.value for card in DECK[:13] for _ in range(card.bit)]
_CARDS_WORTH = [sum(card.bit for card in DECK if card.value == value) for value in range(11)]

_NO_SETS: tuple[_SetChoice, ...] = ((SUIT, SUIT, SUIT, SUIT),)


@lru_cache(maxsize=4096)
def _set_choices(sets: int, fours: int) -> tuple[_SetChoice, ...]:
    """Every way to meld, or not, the ranks held three or four times. A four may spare any one card."""
    choices = list(_NO_SETS)
    for card in cards_in(sets):
        used = ~card.bit
        ways = [(used, used, used, used)]
        if fours & card.bit:
            ways += [(SUIT, used, used, used), (used, SUIT, used, used)]
            ways += [(used, used, SUIT, used), (used, used, used, SUIT)]
        choices += [(s & a, c & b, d & x, h & y) for s, c, d, h in choices for a, b, x, y in ways]
    return tuple(choices)


def points(cards: int) -> int:
    """What the cards count if none is melded."""
    return _POINTS[cards & SUIT] + _POINTS[cards >> 13 & SUIT] + _POINTS[cards >> 26 & SUIT] + _POINTS[cards >> 39]


def least_deadwood(hand: int) -> int:
    s, c, d, h = hand & SUIT, hand >> 13 & SUIT, hand >> 26 & SUIT, hand >> 39
    sets = s & c & (d | h) | d & h & (s | c)
    if not sets:
        return _DEADWOOD[s] + _DEADWOOD[c] + _DEADWOOD[d] + _DEADWOOD[h]
    if not sets & (_IN_RUNS[s] | _IN_RUNS[c] | _IN_RUNS[d] | _IN_RUNS[h]):
        left = SUIT ^ sets
        return _DEADWOOD[s & left] + _DEADWOOD[c & left] + _DEADWOOD[d & left] + _DEADWOOD[h & left]
    least = 999
    for left_s, left_c, left_d, left_h in _set_choices(sets, s & c & d & h):
        deadwood = _DEADWOOD[s & left_s] + _DEADWOOD[c & left_c] + _DEADWOOD[d & left_d] + _DEADWOOD[h & left_h]
        if deadwood < least:
            least = deadwood
    return least


def best_discards(hand: int, keep: int = 0) -> tuple[int, int]:
    """The least deadwood that one discard can leave, and the mask of every discard that leaves it.

    The cards in `keep` may not be discarded. Whatever sets are melded, the best discard is the highest
    card outside the melds, so one pass over the choices of sets does the work of one for each card.
    """
    s, c, d, h = hand & SUIT, hand >> 13 & SUIT, hand >> 26 & SUIT, hand >> 39
    sets = s & c & (d | h) | d & h & (s | c)
    if sets and not sets & (_IN_RUNS[s] | _IN_RUNS[c] | _IN_RUNS[d] | _IN_RUNS[h]):
        left, sets = SUIT ^ sets, 0
        s, c, d, h = s & left, c & left, d & left, h & left
    least, discards = 999, 0
    for left_s, left_c, left_d, left_h in _set_choices(sets, s & c & d & h) if sets else _NO_SETS:
        loose_s, loose_c = _OUTSIDE_RUNS[s & left_s], _OUTSIDE_RUNS[c & left_c]
        loose_d, loose_h = _OUTSIDE_RUNS[d & left_d], _OUTSIDE_RUNS[h & left_h]
        highest = _HIGHEST_VALUE[loose_s | loose_c | loose_d | loose_h]
        deadwood = _POINTS[loose_s] + _POINTS[loose_c] + _POINTS[loose_d] + _POINTS[loose_h] - highest
        if deadwood <= least:
            cards = (loose_s | loose_c << 13 | loose_d << 26 | loose_h << 39) & _CARDS_WORTH[highest]
            if not cards:
                return _try_each_discard(hand, keep)
            least, discards = deadwood, cards if deadwood < least else discards | cards
    if discards & keep:
        return (least, discards & ~keep) if discards & ~keep else _try_each_discard(hand, keep)
    return least, discards


def _try_each_discard(hand: int, keep: int) -> tuple[int, int]:
    """The slow path of `best_discards`, for a hand in which everything melds or whose best discard must be kept."""
    left = {card.bit: least_deadwood(hand ^ card.bit) for card in cards_in(hand & ~keep)}
    least = min(left.values())
    return least, sum(bit for bit, deadwood in left.items() if deadwood == least)


def discards_within(hand: int, limit: int, keep: int = 0) -> list[Card]:
    """The discards that leave no more deadwood than `limit`: the cards that one may knock with."""
    if least_deadwood(hand) > limit + 10:
        return []
    return [card for card in cards_in(hand & ~keep) if least_deadwood(hand ^ card.bit) <= limit]


def can_meld(card: Card, hand: int) -> bool:
    """Whether the card makes any set or run with cards of the hand, be it the best use of them or not."""
    hand |= card.bit
    rank = card.rank - 1
    if (hand & ACES << rank).bit_count() >= 3:
        return True
    return _IN_RUNS[hand >> card.index - rank & SUIT] >> rank & 1 == 1


def in_runs(cards: int) -> int:
    """Return the cards that are part of any run within `cards`."""
    starts = cards & cards >> 1 & cards >> 2 & _RUN_STARTS
    return starts | starts << 1 | starts << 2


def in_sets(cards: int) -> int:
    s, c, d, h = cards & SUIT, cards >> 13 & SUIT, cards >> 26 & SUIT, cards >> 39
    return (s & c & (d | h) | d & h & (s | c)) * ACES & cards


def melding_with(hand: int) -> int:
    """The other cards that make a set or a run with two of these."""
    above, below = (hand & ~KINGS) << 1, (hand & ~ACES) >> 1
    runs = above & below | (above & hand & ~KINGS) << 1 | (below & hand & ~ACES) >> 1
    s, c, d, h = hand & SUIT, hand >> 13 & SUIT, hand >> 26 & SUIT, hand >> 39
    return (runs | (s & c | d & h | (s | c) & (d | h)) * ACES) & ~hand & FULL_DECK


def is_set(meld: int) -> bool:
    return meld.bit_count() >= 3 and not meld & ~(ACES << (meld.bit_length() - 1) % 13)


def is_run(meld: int) -> bool:
    lowest = meld & -meld
    unbroken = not meld & meld + lowest
    return meld.bit_count() >= 3 and unbroken and not (meld ^ lowest) & ACES


def best_arrangements(hand: int) -> list[tuple[int, ...]]:
    """Every choice of melds that leaves the least deadwood. Runs are never split."""
    s, c, d, h = hand & SUIT, hand >> 13 & SUIT, hand >> 26 & SUIT, hand >> 39
    sets = s & c & (d | h) | d & h & (s | c)
    least = least_deadwood(hand)
    arrangements = []
    for left_s, left_c, left_d, left_h in _set_choices(sets, s & c & d & h):
        suits = (s & left_s, c & left_c, d & left_d, h & left_h)
        if _DEADWOOD[suits[0]] + _DEADWOOD[suits[1]] + _DEADWOOD[suits[2]] + _DEADWOOD[suits[3]] == least:
            in_sets = hand & ~(left_s | left_c << 13 | left_d << 26 | left_h << 39)
            arrangements.append((*_runs(suits), *_sets(in_sets)))
    return arrangements


def _runs(suits: tuple[int, ...]) -> Iterator[int]:
    for shift, suit in zip((0, 13, 26, 39), suits, strict=True):
        melded = _IN_RUNS[suit]
        while melded:
            # Adding the lowest bit carries through the lowest run, and so clears it.
            rest = melded & melded + (melded & -melded)
            yield (melded ^ rest) << shift
            melded = rest


def _sets(cards: int) -> Iterator[int]:
    while cards:
        meld = cards & ACES << (cards.bit_length() - 1) % 13
        yield meld
        cards ^= meld
