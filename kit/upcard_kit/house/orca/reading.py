"""Reading the opponent: for each card, whether they hold it, want it, or could take it as a lay-off."""

from collections.abc import Sequence

import numpy as np

from upcard_kit.gin.cards import DECK, FULL_DECK
from upcard_kit.gin.moves import LOG_DRAW, LOG_KNOCK, LOG_PASS, LOG_TAKE
from upcard_kit.house.orca.networks import Floats
from upcard_kit.house.orca.shapes import VALUES, count

MARKS = 7
KNOWN, UNSEEN, DISCARDED, DISCARDED_LATELY, DISCARDED_LATE, REFUSED, REFUSED_LATELY = range(MARKS)
"""What the table shows of each card."""
HOLDS, MELDS, WANTS, GINS, LAYS_OFF, DRAWS, SPARES, SAVES, AT_MOST = range(9)
"""The rows of a belief. The first five are what the network says of each card: the chance that the opponent holds
it, holds it in a meld, would meld it, would go gin with it, and has a meld that it extends. Then come the chances that
it tops the stock and that it is their deadwood. The last two rows go by value, not by card: how much the next draw
would save on a card of that value, and the chance that it is no higher."""

_RANK, _SUIT = np.arange(52) % 13, np.arange(52) // 13
_GAP, _SAME_SUIT = np.subtract.outer(_RANK, _RANK), np.equal.outer(_SUIT, _SUIT)
_AROUND = [*(_SAME_SUIT & (gap == _GAP) for gap in range(-2, 3)), *(~_SAME_SUIT & (abs(_GAP) == gap) for gap in (0, 1))]
_NEIGHBOURS = (
    np.stack([kin / (1 + (kin.sum(axis=1).max() > 1)) for kin in _AROUND], axis=1).reshape(-1, 52).astype("f4")
)
_OWN = np.array([[card.value / 10, card.rank / 13, card.rank in (1, 13), card.rank in (2, 12)] for card in DECK], "f4")
_VALUES = np.array(VALUES, "f4")
_SAVING = np.subtract.outer(np.arange(52), _VALUES).clip(0).T.astype("f4")
_NO_HIGHER = np.less_equal.outer(_VALUES, np.arange(52)).astype("f4")


def follow(log: Sequence[int], upcard: int, dealer: bool, hand: int, marks: Floats) -> tuple[int, int, list[float]]:
    """Fill in `marks` from a log. Give the unseen cards, those of mine that they know, and signs of their hand."""
    theirs, top, seen, known, exposed = dealer, upcard, 1 << upcard, 0, 0
    turns, took_at, low, lowest, last, second, third = 0, 0, 0, 10, 10, 10, 10
    for code in log:
        if code < LOG_KNOCK:
            top = int(code)
            seen, known, exposed = seen | 1 << top, known & ~(1 << top), exposed & ~(1 << top)
            if theirs:
                turns, last, second, third = turns + 1, VALUES[top], last, second
                low, lowest = low + (last <= 5), min(lowest, last)
                marks[top, DISCARDED], marks[top, DISCARDED_LATE] = 1, turns / 10
        elif LOG_TAKE <= code < LOG_DRAW:
            known, exposed = (known | 1 << top, exposed) if theirs else (known, exposed | 1 << top)
            took_at = turns if theirs else took_at
        elif theirs:
            marks[top, REFUSED], marks[top, REFUSED_LATELY] = 1, turns
        if code < LOG_KNOCK or code == LOG_PASS:
            theirs = not theirs
    unseen = FULL_DECK & ~(seen | hand)
    for card in range(52):
        if unseen >> card & 1:
            marks[card, UNSEEN] = 1
        elif seen >> card & 1:
            marks[card, KNOWN] = known >> card & 1
            marks[card, DISCARDED_LATELY] = marks[card, DISCARDED] * 0.7 ** (turns - 10 * marks[card, DISCARDED_LATE])
            marks[card, REFUSED_LATELY] = marks[card, REFUSED] * 0.8 ** (turns - marks[card, REFUSED_LATELY])
    signs = [min(turns, 16) / 10, min(turns, 4) / 4, count(known) / 4, last / 10, second / 10, third / 10, lowest / 10]
    signs += [min(low, 6) / 4, min(turns - took_at, 8) / 8, (10 - count(known)) / count(unseen)]
    return unseen, exposed, signs


def clues(marks: Floats, signs: Floats) -> Floats:
    """A row for each card of each position: the marks on it and around it, its rank, and the signs."""
    positions = len(marks)
    around = (_NEIGHBOURS @ marks).reshape(positions, 52, -1)
    own, shared = np.broadcast_to(_OWN, (positions, 52, 4)), np.repeat(signs[:, None], 52, axis=1)
    return np.concatenate([around, own, shared], axis=2).reshape(positions * 52, -1)


def beliefs(chances: Floats, marks: Floats) -> Floats:
    """For each position, the network's chances made to fit the cards that are in sight, and what follows from them."""
    belief = np.empty((len(marks), 9, 52), "f4")
    belief[:, :DRAWS] = chances.reshape(len(marks), 52, DRAWS).transpose(0, 2, 1)
    known, unseen = marks[:, :, KNOWN], marks[:, :, UNSEEN]
    holds = belief[:, HOLDS] * unseen
    holds = (holds * (10 - known.sum(1, keepdims=True)) / (holds.sum(1, keepdims=True) + 1e-6)).clip(0, 1) + known
    draws = (1 - holds) * unseen
    draws /= draws.sum(1, keepdims=True)
    belief[:, HOLDS], belief[:, DRAWS] = holds, draws
    belief[:, MELDS] = np.minimum(belief[:, MELDS], holds)
    belief[:, SPARES] = holds - belief[:, MELDS]
    belief[:, SAVES], belief[:, AT_MOST] = draws @ _SAVING, draws @ _NO_HIGHER
    return belief


def threats(belief: Floats) -> Floats:
    """The opponent's expected deadwood and its cards, and their chances of melding and of gin with the next draw."""
    spares, draws = belief[:, SPARES], belief[:, DRAWS]
    melding, gin = (draws * belief[:, WANTS]).sum(1), (draws * belief[:, GINS]).sum(1)
    return np.stack([spares @ _VALUES / 40, spares.sum(1) / 6, melding * 4, gin * 12], axis=1)
