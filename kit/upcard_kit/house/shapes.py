"""Bit tricks on masks of cards. Training compiles these with Numba, so they keep to plain integers."""

from itertools import combinations

from upcard_kit.gin.cards import DECK, Card
from upcard_kit.gin.melds import ACES, KINGS, SUIT, best_arrangements, in_runs, in_sets

VALUES = [card.value for card in DECK]
TOP_RANK = [1 << ranks.bit_length() >> 1 for ranks in range(SUIT + 1)]


def _pairs(card: Card) -> list[int]:
    mates = [other.bit for other in DECK if other.rank == card.rank and other is not card]
    runs = [7 << card.index - place for place in range(3) if 1 <= card.rank - place <= 11]
    return [a | b for a, b in combinations(mates, 2)] + [run ^ card.bit for run in runs] + [0] * (3 - len(runs))


PAIRS = [_pairs(card) for card in DECK]
"""For each card, the masks of the pairs with which it melds: three for sets, and three for runs or 0."""


def first(cards: int) -> int:
    """The index of one of the cards."""
    return (cards & -cards).bit_length() - 1


def count(cards: int) -> int:
    return cards.bit_count()


def loose_when_contested(hand: int) -> int:
    return hand - sum(best_arrangements(hand)[0])


def ranks_of(cards: int) -> int:
    return (cards | cards >> 13 | cards >> 26 | cards >> 39) & SUIT


def loose_cards(hand: int) -> int:
    """The deadwood of a best arrangement."""
    runs, sets = in_runs(hand), in_sets(hand)
    return loose_when_contested(hand) if runs & sets else hand ^ runs ^ sets


def highest(cards: int) -> int:
    """The mask of one card of the highest rank, or 0."""
    top = cards & TOP_RANK[ranks_of(cards)] * ACES
    return top & -top


def beside(cards: int) -> int:
    return (cards & ~KINGS) << 1 | (cards & ~ACES) >> 1


def near(cards: int) -> int:
    """The cards that share a rank with one of these, or are next to it in its suit."""
    return ranks_of(cards) * ACES | beside(cards)


def extending(melded: int) -> int:
    """The cards that could be laid off on these melds."""
    runs = in_runs(melded)
    return (beside(runs) | ranks_of(melded ^ runs) * ACES) & ~melded
