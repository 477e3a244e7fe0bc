"""Encode a hand of ten cards as the judge's input: its deadwood now, and how the next cards could improve it.

Training compiles this very code with Numba, so it keeps to integers, floats and tuples of them. Each function writes
its numbers into `row` from `at`, and returns the index after them.
"""

from collections.abc import Sequence

from upcard_kit.gin.melds import melding_with, points
from upcard_kit.house.orca.beliefs import AT_MOST, DRAWS, FEEDS, GINS, HOLDS, LAYS_OFF, SAVES, SPARES, WANTS
from upcard_kit.house.orca.stakes import BY_GIN, BY_KNOCK, BY_UNDERCUT, LOST, WON
from upcard_kit.house.shapes import PAIRS, VALUES, beside, count, extending, first, highest, loose_cards, near

Belief = Sequence[Sequence[float]]
Row = list[float]
NO_CARD = -1
MOST_DISCARDS = 7
LOOSE_CARDS_SHOWN = 6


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


def put(row: Row, at: int, numbers: tuple[float, ...]) -> int:
    row[at:] = numbers
    return len(row)


def total(cards: int, weights: Sequence[float]) -> float:
    found = 0.0
    while cards:
        found += weights[first(cards)]
        cards &= cards - 1
    return found


def outlook(row: Row, at: int, hand: int, unseen: int, exposed: int, limit: int, belief: Belief) -> int:
    loose = loose_cards(hand)
    at = standing(row, at, hand, loose, unseen, exposed, limit, belief)
    at = outs(row, at, hand, loose, unseen, exposed, limit, belief)
    return waiting(row, at, loose, unseen, belief)


def standing(row: Row, at: int, hand: int, loose: int, unseen: int, exposed: int, limit: int, belief: Belief) -> int:
    """Write the hand's deadwood, how much a low draw would cut it, and the open ends of its melds."""
    deadwood, size, top = points(loose), count(loose), highest(loose)
    room, open_ends, close = limit - deadwood + points(top), extending(hand ^ loose), near(loose) & unseen
    laid_off, cards = 0.0, open_ends
    while cards:
        laid_off += belief[SPARES][first(cards)] * VALUES[first(cards)]
        cards &= cards - 1
    at = put(row, at, (deadwood / 40, min(deadwood, 12) / 12, min(deadwood, 4) / 4, 1.0 * (deadwood <= limit)))
    at = put(row, at, (size / 8, 1.0 * (size == 1), 1.0 * (size == 2), 1.0 * (size == 3), 1.0 * (size == 4)))
    at = put(row, at, (1.0 * (size == 5), 1.0 * (size == 6), count(exposed & hand) / 3, count(exposed & loose) / 2))
    at = put(row, at, (belief[SAVES][points(top)] / 4, belief[SAVES][points(highest(loose ^ top))] / 4))
    at = put(row, at, (1.0 * belief[AT_MOST][min(room, 10)] if room > 0 else 0.0, laid_off / 3))
    at = put(row, at, (total(open_ends, belief[DRAWS]) * 6, total(open_ends, belief[FEEDS]) * 8))
    at = put(row, at, (total(open_ends, belief[SPARES]), total(close, belief[DRAWS]) * 2))
    return put(row, at, (total(close, belief[FEEDS]) * 2,))


def outs(row: Row, at: int, hand: int, loose: int, unseen: int, exposed: int, limit: int, belief: Belief) -> int:
    """Write the chances of getting a card that melds, by its source and what it leaves, and of another after it."""
    draws, feeds, spares = belief[DRAWS], belief[FEEDS], belief[SPARES]
    deadwood, size, watched = points(loose), count(loose), near(exposed)
    hit = big_hit = gain = gin = big_gin = knock = one_left = two_left = three_left = low = 0.0
    fed = fed_big = fed_gain = fed_gin = fed_knock = obvious = spare = spare_big = spare_gin = gins = 0.0
    from_one = from_two = from_three = from_more = then_extends = 0.0
    cards = melding_with(hand) & unseen
    while cards:
        card = first(cards)
        cards &= cards - 1
        after = loose_cards(hand | 1 << card)
        if after >> card & 1:
            continue
        kept, draw, feed = after ^ highest(after), draws[card], feeds[card]
        left, rest, comes = count(kept), points(kept), draw + feed
        big, better, knocks = left < size - 1, deadwood - rest, rest <= limit
        hit, big_hit, gain, knock = hit + draw, big_hit + draw * big, gain + draw * better, knock + draw * knocks
        fed, fed_big, fed_gain = fed + feed, fed_big + feed * big, fed_gain + feed * better
        fed_knock, obvious = fed_knock + feed * knocks, obvious + draw * (watched >> card & 1)
        spare, spare_big = spare + spares[card], spare_big + spares[card] * big
        if left == 0:
            gin, fed_gin, big_gin = gin + draw, fed_gin + feed, big_gin + draw * (after == 0)
            spare_gin, gins = spare_gin + spares[card], gins + 1
            continue
        others = unseen & ~(1 << card)
        ends, pairs = extending(hand ^ 1 << card ^ after) & others, melding_with(after) & others
        extends = comes * (total(ends, draws) + total(ends, feeds))
        melds = comes * (total(pairs, draws) + total(pairs, feeds))
        low += comes * (rest <= 3)
        if left == 1:
            one_left, from_one = one_left + draw, from_one + extends
            continue
        then_extends += extends
        if left == 2:
            two_left, from_two = two_left + draw, from_two + melds
        elif left == 3:
            three_left, from_three = three_left + draw, from_three + melds
        else:
            from_more += melds
    at = put(row, at, (hit * 4, big_hit * 4, gain / 4, gin * 8, big_gin * 8, knock * 4))
    at = put(row, at, (one_left * 4, two_left * 4, three_left * 4, low * 4, gins / 3))
    at = put(row, at, (fed * 5, fed_big * 6, fed_gain / 3, fed_gin * 10, fed_knock * 6, obvious * 6))
    at = put(row, at, (spare, spare_big, spare_gin * 2))
    return put(row, at, (from_one * 20, from_two * 40, from_three * 40, from_more * 15, then_extends * 12))


def waiting(row: Row, at: int, loose: int, unseen: int, belief: Belief) -> int:
    """Write the prospects of each of the highest unmelded cards, then their value as discards and lay-offs."""
    draws, wants, gins, lays_off = belief[DRAWS], belief[WANTS], belief[GINS], belief[LAYS_OFF]
    idle = idle_points = laid_off = 0.0
    safest = safest_idle = least_fatal = 1.0
    cards = loose
    for _ in range(LOOSE_CARDS_SHOWN):
        if not cards:
            at = put(row, at, (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0))
            continue
        card = first(highest(cards))
        cards ^= 1 << card
        one_away = fed = two_away = 0.0
        for pair in PAIRS[card]:
            if pair and not pair & ~(unseen | loose):
                if pair & loose:
                    one_away, fed = one_away + total(pair & unseen, draws), fed + total(pair & unseen, belief[FEEDS])
                else:
                    two_away += draws[first(pair)] * draws[first(pair & pair - 1)]
        at = put(row, at, (VALUES[card] / 10, one_away * 8, fed * 10, two_away * 80))
        at = put(row, at, (1.0 * wants[card], 1.0 * lays_off[card], 3.0 * gins[card]))
        safest, least_fatal = min(safest, wants[card]), min(least_fatal, gins[card])
        laid_off += lays_off[card] * VALUES[card]
        if one_away + fed < 0.015:
            idle, idle_points, safest_idle = idle + 1, idle_points + VALUES[card], min(safest_idle, wants[card])
    at = put(row, at, (idle / 3, idle_points / 20, safest * 2, safest_idle, min(least_fatal * 6, 2.0)))
    return put(row, at, (total(loose, wants) / 2, total(loose, gins) * 3, laid_off / 4))


def parting(
    row: Row, at: int, hand: int, discard: int, unseen: int, belief: Belief, worth: Sequence[Belief], theirs: float
) -> int:
    """Write what a showdown would be worth, how the discard could help the opponent, and what it could bait."""
    deadwood = points(loose_cards(hand))
    ginned = worth[LOST][BY_GIN][deadwood]
    at = put(row, at, (worth[WON][BY_KNOCK][max(int(theirs) - deadwood, 0)], worth[WON][BY_GIN][int(theirs)], ginned))
    at = put(row, at, (worth[LOST][BY_KNOCK][max(deadwood - 6, 0)], worth[LOST][BY_UNDERCUT][deadwood // 2]))
    if discard == NO_CARD:
        return put(row, at, (1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0))
    wanted, fatal, laid = 2.0 * belief[WANTS][discard], 6.0 * belief[GINS][discard], 2.0 * belief[LAYS_OFF][discard]
    value, around, in_suit = VALUES[discard] / 10, near(1 << discard), beside(1 << discard)
    baited = melding_with(hand) & around & unseen
    at = put(row, at, (0.0, value, max(0.4 - value, 0.0) * 3, wanted, wanted * value, fatal, fatal * ginned / 2, laid))
    at = put(row, at, (total(around, belief[HOLDS]) / 2, total(around, belief[SPARES])))
    at = put(row, at, (total(baited, belief[DRAWS]) * 8, total(baited & in_suit, belief[DRAWS]) * 8))
    return put(row, at, (total(baited, belief[SPARES]) * 2,))


def setting(row: Row, at: int, stock: int, limit: int, big_gin: bool, offered: int) -> int:
    """Write the stock's size and the rules. `offered` is 1 at the non-dealer's offer, 2 at the dealer's, else 0."""
    at = put(row, at, (stock / 31, max(stock - 23, 0) / 8, max(11 - stock, 0) / 8))
    at = put(row, at, (1.0 * (stock <= 3), 1.0 * (stock <= 4), 1.0 * (stock <= 5)))
    at = put(row, at, (min(limit, 25) / 10, 1.0 * (limit == 0), 1.0 * big_gin))
    return put(row, at, (1.0 * (offered == 1), 1.0 * (offered == 2)))
