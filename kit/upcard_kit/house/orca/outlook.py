"""A hand of ten cards as a row of numbers: where it stands, and where the next cards could take it.

Training compiles this very code with Numba, so it keeps to integers, floats and lists of them.
"""

from collections.abc import Sequence

from upcard_kit.gin.cards import DECK
from upcard_kit.gin.melds import is_run, is_set, melding_with, points
from upcard_kit.house.orca.reading import AT_MOST, DRAWS, GINS, HOLDS, LAYS_OFF, SAVES, SPARES, WANTS
from upcard_kit.house.orca.shapes import VALUES, count, extending, first, highest, loose_cards, near
from upcard_kit.house.orca.stakes import BY_GIN, BY_KNOCK, BY_UNDERCUT, LOST, WON

Belief = Sequence[Sequence[float]]
NO_CARD = -1
MOST_DISCARDS = 7
LOOSE_CARDS_SHOWN = 6


def _pairs(card: int) -> list[int]:
    """The masks of the pairs with which it melds, padded with 0."""
    rank = [other.bit for other in DECK if other.index != card and abs(other.rank - card % 13 - 1) <= 2]
    pairs = [a | b for a in rank for b in rank if a < b and (is_set(a | b | 1 << card) or is_run(a | b | 1 << card))]
    return pairs + [0] * (6 - len(pairs))


PAIRS = [_pairs(card) for card in range(52)]


def discards(hand: int, taken: int) -> list[int]:
    """The discards worth weighing, least deadwood first. Each is its deadwood times 64, plus its index."""
    found, cards = [], hand if taken == NO_CARD else hand ^ 1 << taken
    loose = loose_cards(hand)
    while cards:
        card = first(cards)
        cards &= cards - 1
        found.append(points(loose ^ 1 << card if loose >> card & 1 else loose_cards(hand ^ 1 << card)) * 64 + card)
    found.sort()
    most = 3 if taken != NO_CARD and loose >> taken & 1 else MOST_DISCARDS
    return [each for each in found[:most] if each < found[0] + 20 * 64]


def worth_a_look(hand: int, card: int) -> bool:
    """Whether taking the face-up card could be better than drawing."""
    return VALUES[card] <= 5 or (melding_with(hand) | near(loose_cards(hand))) >> card & 1 == 1


def total(cards: int, weights: Sequence[float]) -> float:
    found = 0.0
    while cards:
        found += weights[first(cards)]
        cards &= cards - 1
    return found


def outlook(hand: int, unseen: int, exposed: int, limit: int, belief: Belief) -> list[float]:
    draws, wants, spares = belief[DRAWS], belief[WANTS], belief[SPARES]
    loose = loose_cards(hand)
    deadwood, size = points(loose), count(loose)
    top = points(highest(loose))

    hit = big_hit = gain = gin = knock = one_left = two_left = gin_in_two = fed = fed_gin = watched = big_gin = 0.0
    cards = melding_with(hand) & unseen
    while cards:
        card = first(cards)
        cards &= cards - 1
        after = loose_cards(hand | 1 << card)
        if after >> card & 1:
            continue
        dropped = highest(after)
        after ^= dropped
        chance, left, better = draws[card], count(after), deadwood - points(after)
        discarded = chance * (1 - wants[card]) + spares[card] / 6
        hit, big_hit, gain = hit + chance, big_hit + chance * (left < size - 1), gain + chance * better
        knock += chance * (deadwood - better <= limit)
        fed += discarded * better
        watched += discarded * (near(exposed) >> card & 1)
        if left == 0:
            gin, fed_gin, big_gin = gin + chance, fed_gin + discarded, big_gin + chance * (dropped == 0)
        elif left <= 3:
            one_left, two_left = one_left + chance * (left == 1), two_left + chance * (left == 2)
            outs = extending(hand ^ 1 << card ^ dropped ^ after) if left == 1 else melding_with(after | dropped)
            gin_in_two += chance * total(outs & unseen & ~(1 << card), draws)

    room, open_ends = limit - deadwood + top, extending(hand ^ loose)
    row = [deadwood / 40, min(deadwood, 12) / 12, min(deadwood, 4) / 4, 1.0 * (deadwood <= limit), size / 8]
    row += [1.0 * (size == 1), 1.0 * (size == 2), 1.0 * (size == 3), 1.0 * (size == 4)]
    row += [belief[SAVES][top] / 4, belief[AT_MOST][min(room, 10)] if room > 0 else 0.0]
    row += [hit * 4, big_hit * 4, gain / 4, gin * 8, big_gin * 8, knock * 4, one_left * 4, two_left * 4]
    row += [gin_in_two * 30, fed / 4, fed_gin * 6, watched * 6, count(exposed & hand) / 3, count(exposed & loose) / 2]
    row += [total(open_ends & unseen, draws) * 6, total(open_ends, spares)]
    row += [total(near(loose) & unseen, draws) * 2]
    cards = loose
    for _ in range(LOOSE_CARDS_SHOWN):
        if not cards:
            row += [0.0, 0.0, 0.0, 0.0, 0.0]
            continue
        card = first(highest(cards))
        cards ^= 1 << card
        one_away = two_away = 0.0
        for pair in PAIRS[card]:
            if pair and not pair & ~(unseen | loose):
                if pair & loose:
                    one_away += total(pair & unseen, draws)
                else:
                    two_away += draws[first(pair)] * draws[first(pair & pair - 1)]
        row += [VALUES[card] / 10, one_away * 8, two_away * 80, wants[card], belief[LAYS_OFF][card]]
    return row


def parting(
    hand: int, discard: int, unseen: int, belief: Belief, worth: Sequence[Belief], theirs: float
) -> list[float]:
    """What the discard gives away, and what a showdown with this hand's deadwood would be worth."""
    deadwood = points(loose_cards(hand))
    row = [worth[WON][BY_KNOCK][max(int(theirs) - deadwood, 0)], worth[LOST][BY_GIN][deadwood]]
    row += [worth[LOST][BY_KNOCK][max(deadwood - 6, 0)], worth[LOST][BY_UNDERCUT][deadwood // 2]]
    if discard == NO_CARD:
        return row + [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]  # noqa: RUF005 (Numba cannot unpack into a list)
    wanted, value, around = belief[WANTS][discard], VALUES[discard] / 10, near(1 << discard)
    row += [0.0, value, wanted * 2, wanted * value * 2, belief[GINS][discard] * 6, belief[LAYS_OFF][discard] * 2]
    row += [total(around, belief[HOLDS]) / 2, total(melding_with(hand) & around & unseen, belief[DRAWS]) * 8]
    return row


def setting(stock: int, limit: int, big_gin: bool, offered: int) -> list[float]:
    """`offered` is 1 for the non-dealer's opening offer, 2 for the dealer's, and otherwise 0."""
    row = [stock / 31, max(stock - 23, 0) / 8, max(11 - stock, 0) / 8, 1.0 * (stock <= 3), 1.0 * (stock <= 4)]
    row += [1.0 * (stock <= 5), min(limit, 25) / 10, 1.0 * (limit == 0), 1.0 * big_gin]
    row += [1.0 * (offered == 1), 1.0 * (offered == 2)]
    return row
