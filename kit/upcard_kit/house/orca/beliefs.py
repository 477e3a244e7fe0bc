"""Estimate for each card whether the opponent holds it, wants it, or will discard it.

Two networks do this. The `glance` judges each card from its marks (see `history`) and those of its neighbours. The
`reader` corrects that using the glance's output for the whole deck: a card that the opponent took belongs to some
meld, and where few melds are left, each is likelier.

Arrays of marks, odds and beliefs are indexed by kind, then position, then card.
"""

import numpy as np

from upcard_kit.gin.cards import DECK
from upcard_kit.house.networks import Floats, Network
from upcard_kit.house.orca.history import CONCEALED, DISCARDED, EXPOSED, KNOWN, LET_GO, TAKEN_LATE, UNSEEN
from upcard_kit.house.shapes import PAIRS, VALUES

HOLDS, MELDS, WANTS, GINS, LAYS_OFF, SHEDS_HELD, SHEDS_DRAWN = range(7)
"""What the reader says of a card: the chances that the opponent holds it, holds it in a meld, would meld it, would go
gin with it, has a meld that it extends, and would discard it next if it were their deadwood, held or just drawn. The
glance says the first five."""
DRAWS, SPARES, FEEDS, SAVES, AT_MOST = range(7, 12)
"""The rest of a belief: the chances that it tops the stock, is their deadwood, and is their next discard. The last two
go by value, not by card: how much the next draw would save on a card of that value, and the chance that it is no
higher."""

_RANK, _SUIT = np.arange(52) % 13, np.arange(52) // 13
_GAP, _SAME_SUIT = np.subtract.outer(_RANK, _RANK), np.equal.outer(_SUIT, _SUIT)
_KIN = [*(_SAME_SUIT & (gap == _GAP) for gap in range(-2, 3)), *(~_SAME_SUIT & (abs(_GAP) == gap) for gap in (0, 1))]
_AROUND = np.array([kin.T / (1 + (kin.sum(axis=1).max() > 1)) for kin in _KIN], "f4")
_OWN = np.array([[card.value / 10, card.rank / 13, card.rank in (1, 13), card.rank in (2, 12)] for card in DECK], "f4")
_PARTNERS = np.array(
    [
        [[pair & -pair == card.bit for pairs in zip(*PAIRS, strict=True) for pair in pairs] for card in DECK],
        [[pair & pair - 1 == card.bit for pairs in zip(*PAIRS, strict=True) for pair in pairs] for card in DECK],
    ],
    "f4",
)
_VALUES = np.array(VALUES, "f4")
_SAVING = np.subtract.outer(np.arange(52), _VALUES).clip(0).T.astype("f4")
_NO_HIGHER = np.less_equal.outer(_VALUES, np.arange(52)).astype("f4")


def believe(glance: Network, reader: Network, marks: Floats, signs: Floats) -> Floats:
    glanced = by_kind(glance(first_clues(marks, signs)))
    odds = by_kind(reader(second_clues(marks, signs, glanced)))
    odds[:SHEDS_HELD] += glanced
    return beliefs(_chances(odds), marks)


def by_kind(rows: Floats) -> Floats:
    return np.ascontiguousarray(rows.T).reshape(rows.shape[1], -1, 52)


def first_clues(marks: Floats, signs: Floats) -> Floats:
    return _clues(marks[:TAKEN_LATE], marks[:0], signs)


def second_clues(marks: Floats, signs: Floats, glanced: Floats) -> Floats:
    chances, known, unseen = _chances(glanced), marks[KNOWN], marks[UNSEEN]
    holds = _ten_cards(chances[HOLDS], marks)
    melded, pairs = np.minimum(chances[MELDS], holds), _pairs(holds)
    melds = _sets_and_runs(pairs)
    # A meld that would explain a card that they took gets its share of all the melds that could.
    claims = _sets_and_runs(pairs * _of_partners(known / (melds.sum(0) + 0.02)).sum(0))
    feared = _sets_and_runs(_pairs(0.3 * (unseen * (1 - holds) + marks[CONCEALED]) + marks[EXPOSED]))
    shared = [holds, melded, chances[WANTS], *melds * holds, *claims * holds, marks[LET_GO], marks[CONCEALED]]
    own = [*glanced.clip(-8, 8) / 4, *melds, claims.sum(0), *feared, *marks[:CONCEALED], marks[EXPOSED]]
    whole = [
        (chances[HOLDS] * unseen + known).sum(1) - 10,
        melded.sum(1) / 5,
        np.log((melds * holds).sum((0, 2)) + 0.1) / 2,
        (holds - melded) @ _VALUES / 30,
        (chances[WANTS] * unseen).sum(1) / 8,
        (chances[WANTS] * marks[DISCARDED]).sum(1),
    ]
    return _clues(np.array(shared), np.array(own), np.column_stack([signs, *whole]))


def beliefs(chances: Floats, marks: Floats) -> Floats:
    """The reader's chances made to fit the cards that are in sight, and what follows from them."""
    belief = np.empty((AT_MOST + 1, *marks.shape[1:]), "f4")
    belief[:DRAWS] = chances
    belief[HOLDS] = holds = _ten_cards(chances[HOLDS], marks)
    draws = (1 - holds) * marks[UNSEEN]
    belief[DRAWS] = draws / draws.sum(1, keepdims=True)
    belief[SAVES], belief[AT_MOST] = belief[DRAWS] @ _SAVING, belief[DRAWS] @ _NO_HIGHER
    return with_feeds(belief)


def with_feeds(belief: Floats) -> Floats:
    belief[MELDS] = np.minimum(belief[MELDS], belief[HOLDS])
    belief[SPARES] = belief[HOLDS] - belief[MELDS]
    belief[FEEDS] = belief[SPARES] * belief[SHEDS_HELD] + belief[DRAWS] * (1 - belief[WANTS]) * belief[SHEDS_DRAWN]
    return belief


def threats(belief: Floats) -> Floats:
    """Summarise the opponent's expected deadwood (points, cards, high cards, low cards) and next draw."""
    spares, draws = belief[SPARES], belief[DRAWS]
    melding, gin, extending = (draws * belief[[WANTS, GINS, LAYS_OFF]]).sum(2)
    deadwood = [spares @ _VALUES / 40, spares.sum(1) / 6, spares @ (_VALUES >= 8) / 2, spares @ (_VALUES <= 3) / 2]
    return np.column_stack([*deadwood, melding * 4, gin * 12, extending * 8])


def _clues(shared: Floats, own: Floats, signs: Floats) -> Floats:
    """Build an input row for each card: `shared` for it and its neighbours, `own`, its rank, and the signs."""
    ends = np.cumsum([len(_AROUND) * len(shared), len(own), _OWN.shape[1], signs.shape[1]])
    columns = np.empty((ends[-1], len(signs), 52), "f4")
    around, of_card, of_rank, of_position = np.split(columns, ends[:-1])
    np.matmul(shared.reshape(-1, 52), _AROUND, out=around.reshape(len(_AROUND), -1, 52))
    of_card[:], of_rank[:], of_position[:] = own, _OWN.T[:, None], signs.T[:, :, None]
    return columns.reshape(len(columns), -1).T


def _chances(odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-odds.clip(-20, 20))))


def _ten_cards(holds: Floats, marks: Floats) -> Floats:
    holds, hidden = holds * marks[UNSEEN], 10 - marks[KNOWN].sum(1, keepdims=True)
    return np.asarray((holds * hidden / (holds.sum(1, keepdims=True) + 1e-6)).clip(0, 1) + marks[KNOWN])


def _of_partners(weights: Floats) -> Floats:
    """Look up `weights` for each card's meld partners, indexed by partner (of 2), position, pair (of 6) and card."""
    return np.reshape(weights @ _PARTNERS, (2, -1, 6, 52))


def _pairs(holds: Floats) -> Floats:
    return np.asarray(np.multiply(*_of_partners(holds)))


def _sets_and_runs(pairs: Floats) -> Floats:
    return np.array([pairs[:, at] + pairs[:, at + 1] + pairs[:, at + 2] for at in (0, 3)])
