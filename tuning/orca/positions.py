"""Rows for the judge, which sees what a player does, and for the critic, which sees both hands."""

import numpy as np
from numba import njit

from tuning.learner import Array
from tuning.orca.compiled import fast
from upcard_kit.house.orca.beliefs import GINS, HOLDS, LAYS_OFF, MELDS, SHEDS_DRAWN, SHEDS_HELD, WANTS
from upcard_kit.house.orca.features import MOST_DISCARDS, NO_CARD
from upcard_kit.house.orca.stakes import BY_BIG_GIN, BY_GIN, BY_KNOCK, BY_UNDERCUT, LOST, WON

count, discards, extending, follow, highest = fast.count, fast.discards, fast.extending, fast.follow, fast.highest
loose_cards, melding_with, outlook, parting = fast.loose_cards, fast.melding_with, fast.outlook, fast.parting
first, points, put, setting, worth_a_look = fast.first, fast.points, fast.put, fast.setting, fast.worth_a_look

SLOTS = 1 + MOST_DISCARDS
"""Declining the face-up card, then each discard."""
IN_BRIEF, OUTLOOK, PARTING, SETTING, SIGNS = 47, 97, 18, 11, 12
"""How many numbers each part of a row has. In brief, an outlook leaves out the loose cards."""
JUDGED = OUTLOOK + PARTING + SETTING
CRITICISED = JUDGED + OUTLOOK + 9 + IN_BRIEF + PARTING
"""How many numbers of each row are made here. The rest are shared by a turn's options."""
HAND, THEIRS, UNSEEN, STOCK, EXPOSED, KNOWN, CARD, TAKEN, LIMIT, BIG_GIN, OFFERED, PLACE = range(12)
"""The columns of a decision. `CARD` is on offer or just drawn, and `PLACE` is the row of the turn's beliefs."""


@njit
def read_logs(logs: Array, lengths: Array, upcards: Array, dealers: Array, hands: Array, marks: Array) -> tuple:
    unseen, exposed, signs = np.zeros_like(hands), np.zeros_like(hands), np.zeros((len(hands), 10), np.float32)
    for at in range(len(hands)):
        log = logs[at, : lengths[at]]
        unseen[at], exposed[at], found = follow(log, upcards[at], dealers[at], hands[at], marks[:, at])
        put(signs[at], 0, found)
    return unseen, exposed, signs


@njit
def truths(hands: Array) -> Array:
    """What the reader should say of each hand."""
    truth = np.zeros((SHEDS_HELD, len(hands), 52), np.float32)
    for at, hand in enumerate(hands):
        melded, melding = hand ^ loose_cards(hand), melding_with(hand)
        open_ends = extending(melded)
        for card in range(52):
            truth[HOLDS, at, card], truth[MELDS, at, card] = hand >> card & 1, melded >> card & 1
            truth[LAYS_OFF, at, card] = open_ends >> card & 1
            if melding >> card & 1:
                after = loose_cards(hand | 1 << card)
                truth[WANTS, at, card] = not after >> card & 1
                truth[GINS, at, card] = count(after) <= 1 and not after >> card & 1
    return truth


@njit
def note_shedding(truth: Array, places: Array, hands: Array, drawn: Array, cards: Array) -> None:
    """Which of each hand's deadwood was discarded. `drawn` is a mask."""
    for at, place in enumerate(places):
        loose = loose_cards(hands[at])
        while loose:
            card = first(loose)
            loose &= loose - 1
            truth[SHEDS_DRAWN if drawn[at] >> card & 1 else SHEDS_HELD, place, card] = card == cards[at]


@njit
def after_lay_offs(defender: int, knocker: int) -> int:
    """The better of melding first and laying off first, which is all but always the best."""
    melded, least = knocker ^ loose_cards(knocker), 999
    for allowed in (defender, loose_cards(defender)):
        laid = extending(melded) & allowed
        laid |= extending(melded | laid) & allowed
        least = min(least, points(loose_cards(defender ^ laid)))
    return least


@njit
def showdown(knocker: int, defender: int, worth: Array, side: int, big_gin: bool) -> float:
    """Return the worth of a knock. `side` is `WON` if `worth` is the knocker's, and otherwise `LOST`."""
    deadwood = points(loose_cards(knocker))
    if deadwood == 0:
        return worth[side, BY_BIG_GIN if big_gin else BY_GIN, points(loose_cards(defender))]
    margin = after_lay_offs(defender, knocker) - deadwood
    return worth[side, BY_KNOCK, margin] if margin > 0 else worth[1 - side, BY_UNDERCUT, -margin]


@njit
def stand(now: Array, discard: int) -> tuple[int, int]:
    """The ten cards that an option leaves, and which of them the opponent has seen."""
    if discard == NO_CARD:
        return now[HAND], now[EXPOSED]
    return now[HAND] ^ 1 << now[CARD] ^ 1 << discard, now[EXPOSED] | now[TAKEN] << now[CARD]


@njit
def lay_out(decisions: Array, beliefs: Array, shared: Array, worths: Array, terms: Array) -> tuple[Array, Array, Array]:
    """Every option: its decision, slot, discard and deadwood; the judge's row; and what a knock would really bring."""
    most = len(decisions) * SLOTS
    judged, made = np.empty((most, JUDGED + shared.shape[1]), np.float32), 0
    options, knocks = np.empty((most, 4), np.int64), np.zeros(most, np.float32)
    for at, now in enumerate(decisions):
        card, limit, belief, worth = now[CARD], now[LIMIT], beliefs[now[PLACE]], worths[terms[at]]
        held = now[HAND] | 1 << card
        choices = [NO_CARD] if now[TAKEN] else [NO_CARD][:0]
        if not now[TAKEN] or now[OFFERED] or worth_a_look(now[HAND], card):
            choices += [each % 64 for each in discards(held, card if now[TAKEN] else NO_CARD)]
        for place, discard in enumerate(choices):
            (hand, exposed), row = stand(now, discard), judged[made]
            end = outlook(row, 0, hand, now[UNSEEN], exposed, limit, belief)
            end = parting(row, end, hand, discard, now[UNSEEN], belief, worth, shared[at, SIGNS] * 40)
            end = setting(row, end, count(now[STOCK]), limit, now[BIG_GIN] > 0, now[OFFERED] * (discard == NO_CARD))
            put(row, end, shared[at])
            deadwood = points(loose_cards(hand))
            options[made] = (at, place + 1 - now[TAKEN], discard, deadwood)
            if discard != NO_CARD and deadwood <= limit:
                knocks[made] = showdown(hand, now[THEIRS], worth, WON, loose_cards(held) == 0)
            made += 1
    return options[:made], judged[:made], knocks[:made]


@njit
def lay_open(
    options: Array, judged: Array, decisions: Array, truths: tuple, shared: Array, worths: Array, terms: Array
) -> Array:
    """The critic's row for each option: both hands as they are, and the mover's as they believe it to be.

    The opponent is shown as they would stand with the discard, if it melds.
    """
    rows = np.empty((len(options), CRITICISED + shared.shape[1]), np.float32)
    shown, their_row = (-1, 0), np.empty(OUTLOOK, np.float32)
    for made in range(len(options)):
        at, discard, deadwood = options[made, 0], options[made, 2], options[made, 3]
        now, row, worth = decisions[at], rows[made], worths[terms[at]]
        true, limit, stock = truths[0][now[PLACE]], now[LIMIT], now[STOCK]
        hand, exposed = stand(now, discard)
        theirs, known, before = now[THEIRS], now[KNOWN], points(loose_cards(now[THEIRS]))
        takes = discard != NO_CARD and true[WANTS, discard] > 0
        if takes:
            theirs, known = theirs | 1 << discard, known | 1 << discard
            theirs ^= highest(loose_cards(theirs)) or 1 << discard
        if shown != (at, theirs):
            shown = at, theirs
            outlook(their_row, 0, theirs, (stock | now[HAND]) & ~theirs, known, limit, truths[1][now[PLACE]])
        end = outlook(row, 0, hand, stock | now[THEIRS], exposed, limit, true)
        end = parting(row, end, hand, discard, stock | now[THEIRS], true, worth, float(before))
        end = put(row, put(row, end, judged[made, OUTLOOK + PARTING : JUDGED]), their_row)
        left, mine_laid = points(loose_cards(theirs)), after_lay_offs(hand, theirs)
        theirs_laid = after_lay_offs(theirs, hand)
        end = put(row, end, (1.0 * takes, before / 40, mine_laid / 40, theirs_laid / 40))
        end = put(row, end, (min(mine_laid, 12) / 12, min(theirs_laid, 12) / 12))
        knocking = showdown(hand, theirs, worth, WON, False) if deadwood <= limit else 0.0
        knocked = showdown(theirs, hand, worth, LOST, False) if left <= limit else 0.0
        end = put(row, end, (knocking, knocked, worth[WON, BY_GIN, left]))
        end = put(row, put(row, end, judged[made, :IN_BRIEF]), judged[made, OUTLOOK : OUTLOOK + PARTING])
        put(row, end, shared[at])
    return rows
