"""Extract from a hand's log a set of marks for each card, and signs of the opponent's progress."""

from collections.abc import Sequence

from upcard_kit.gin.cards import FULL_DECK
from upcard_kit.gin.moves import LOG_DRAW, LOG_KNOCK, LOG_PASS, LOG_TAKE
from upcard_kit.house.networks import Floats
from upcard_kit.house.shapes import VALUES, count

MARKS = 12
KNOWN, UNSEEN, DISCARDED, DISCARDED_LATELY, DISCARDED_LATE, REFUSED, REFUSED_LATELY = range(7)
"""What the opponent's play shows of each card."""
TAKEN_LATE, TAKEN_FOR, CONCEALED, EXPOSED, LET_GO = range(7, MARKS)
"""When the opponent took a card and the value that they discarded for it; then our own cards: hidden, known to the
opponent, and discarded."""


def follow(
    log: Sequence[int], upcard: int, dealer: bool, hand: int, marks: Floats
) -> tuple[int, int, tuple[float, ...]]:
    """Fill in `marks` from a log. Return the unseen cards, our exposed cards, and signs of the opponent's hand."""
    theirs, top, seen, known, exposed = dealer, upcard, 1 << upcard, 0, 0
    turns, took_at, low, lowest, last, second, third = 0, 0, 0, 10, 10, 10, 10
    for code in log:
        if code < LOG_KNOCK:
            if theirs and known >> top & 1:
                marks[TAKEN_LATE, top], marks[TAKEN_FOR, top] = turns / 10, VALUES[code] / 10
            top = int(code)
            seen, known, exposed = seen | 1 << top, known & ~(1 << top), exposed & ~(1 << top)
            if theirs:
                turns, last, second, third = turns + 1, VALUES[top], last, second
                low, lowest = low + (last <= 5), min(lowest, last)
                marks[DISCARDED, top], marks[DISCARDED_LATE, top] = 1, turns / 10
            else:
                marks[LET_GO, top] = 1
        elif LOG_TAKE <= code < LOG_DRAW:
            known, exposed = (known | 1 << top, exposed) if theirs else (known, exposed | 1 << top)
            took_at = turns if theirs else took_at
        elif theirs:
            marks[REFUSED, top], marks[REFUSED_LATELY, top] = 1, turns
        if code < LOG_KNOCK or code == LOG_PASS:
            theirs = not theirs
    unseen = FULL_DECK & ~(seen | hand)
    for card in range(52):
        if unseen >> card & 1:
            marks[UNSEEN, card] = 1
        elif seen >> card & 1:
            marks[KNOWN, card], marks[EXPOSED, card] = known >> card & 1, exposed >> card & 1
            marks[DISCARDED_LATELY, card] = marks[DISCARDED, card] * 0.7 ** (turns - 10 * marks[DISCARDED_LATE, card])
            marks[REFUSED_LATELY, card] = marks[REFUSED, card] * 0.8 ** (turns - marks[REFUSED_LATELY, card])
        else:
            marks[CONCEALED, card] = 1
    pace = (min(turns, 16) / 10, min(turns, 4) / 4, count(known) / 4)
    discards = (last / 10, second / 10, third / 10, lowest / 10, min(low, 6) / 4)
    return unseen, exposed, (*pace, *discards, min(turns - took_at, 8) / 8, (10 - count(known)) / count(unseen))
