"""Encode views as observations and moves as actions, for a bot that plays by a learned policy.

The training environment and an uploaded `PolicyBot` both use these, so a policy meets the same numbers in each.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from struct import Struct, pack
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard_kit.bot import Bot, BotError
from upcard_kit.gin.cards import DECK, FULL_DECK, Card, mask_of
from upcard_kit.gin.melds import ACES, KINGS, discards_within, least_deadwood
from upcard_kit.gin.moves import DISCARDS, DRAW, LOG_DRAW, LOG_PASS, LOG_TAKE, PASS, TAKE, Move
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import Phase, View

OBSERVATION_VERSION = 1
PLANES = (
    "hand", "melded", "melding", "top_discard", "just_got", "pile", "opponent_holds", "opponent_knows",
    "opponent_discarded", "opponent_passed", "unseen", "upcard",
)  # fmt: skip
NUMBERS = (
    "offer", "draw", "discard", "is_dealer", "stock", "deadwood", "knock_limit", "my_score", "their_score", "target",
    "gin_bonus", "undercut_bonus", "big_gin_bonus", "doubled", "tie_undercuts",
)  # fmt: skip
OBSERVATION_SIZE = 52 * len(PLANES) + len(NUMBERS)
ACTIONS = (*DISCARDS, *(Move("knock", card) for card in DECK), TAKE, DRAW, PASS)
"""Each action's move. A card's place is its `index`."""

Observations = NDArray[np.float32]
Masks = NDArray[np.int8]

_BITS = 52 * len(PLANES)
_ONE_VIEW = (1 << _BITS) - 1
_AT = {name: 52 * place for place, name in enumerate(PLANES)}
_MELDED, _MELDING, _UNSEEN = _AT["melded"], _AT["melding"], _AT["unseen"]
_TOP, _GOT = ([card.bit << _AT[name] for card in DECK] for name in ("top_discard", "just_got"))
_BELOW_KINGS, _ABOVE_ACES = FULL_DECK ^ KINGS, FULL_DECK ^ ACES
_FLOATS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)
"""Each byte's bits."""
_FLOAT, _FLAG = np.dtype(np.float32), np.dtype(np.int8)
_PHASES = {phase: pack("3f", phase == "offer", phase == "draw", phase == "discard") for phase in get_args(Phase)}
_pack_numbers = Struct(f"12s3f{4 * (len(NUMBERS) - 6)}s").pack
_PAST_ACTIONS = 1 << len(ACTIONS)
_FROM_DIGITS = bytes.maketrans(b"01", b"\0\1")
_MASKS = {
    phase: bytes(move in legal for move in ACTIONS)
    for phase, legal in {"offer": (TAKE, PASS), "draw": (TAKE, DRAW), "stock": (DRAW,), "knock": (), "over": ()}.items()
}


def _marks(own: str, other: str) -> tuple[int, int]:
    """Return card 0's bits in these planes of the mover's and the other's view, for each of the two movers."""
    mine, theirs = (sum(1 << _AT[name] for name in names.split()) for names in (own, other))
    return mine | theirs << _BITS, theirs | mine << _BITS


# For each kind of move, the planes that its card leaves and those that it joins.
_DISCARDING = _marks("opponent_knows unseen", "opponent_holds unseen"), _marks("pile", "pile opponent_discarded")
_TAKING = _marks("pile", "pile"), _marks("opponent_knows unseen", "opponent_holds")
_DECLINING = _marks("", ""), _marks("", "opponent_passed")


@lru_cache(maxsize=4096)
def _shown(log: bytes, upcard: int) -> tuple[int, int, int]:
    """Who is to move (0 is the non-dealer), the latest discard, and the planes that follow from the log.

    The dealer's planes lie above the non-dealer's, and a player's own cards count as unseen. It builds on the move
    before, which is nearly always still in the cache.
    """
    if not log:
        planes = (1 << _AT["pile"] | 1 << _AT["upcard"]) << upcard | (FULL_DECK ^ 1 << upcard) << _UNSEEN
        return 0, upcard, planes | planes << _BITS
    mover, card, planes = _shown(log[:-1], upcard)
    if (code := log[-1]) < LOG_TAKE:
        (leaves, joins), card, after = _DISCARDING, code % 52, 1 - mover
    else:
        (leaves, joins), after = _TAKING if code < LOG_DRAW else _DECLINING, mover ^ (code == LOG_PASS)
    return after, card, planes ^ (planes & leaves[mover] << card) | joins[mover] << card


@lru_cache(maxsize=256)
def _terms(rules: Rules, scores: tuple[int, int], limit: int, spade: bool) -> bytes:
    """The numbers that stay the same for a whole hand."""
    bonuses = (rules.gin_bonus, rules.undercut_bonus, rules.big_gin_bonus or 0)
    numbers = [limit / 100, *(score / rules.target for score in scores), rules.target / 500]
    numbers += [*(bonus / 100 for bonus in bonuses), rules.spade_doubles and spade, rules.tie == "undercut"]
    return pack(f"{len(numbers)}f", *[min(max(number, 0), 1) for number in numbers])


def _in_reach(hand: int) -> int:
    """The cards, held or not, that make a set or a run with two others of the hand."""
    rising, falling = hand & _BELOW_KINGS, hand & _ABOVE_ACES
    above, below = rising << 1, falling >> 1
    twice = hand << 52 | hand  # So that a shift brings each suit to another's place.
    left, across, right = twice >> 13, twice >> 26, twice >> 39
    sets = (left & right | across & (left | right)) & FULL_DECK
    return sets | above & below | (above & rising) << 1 | (below & falling) >> 1


def _encode(view: View) -> tuple[bytes, bytes, bytes]:
    """The planes as bits, the numbers as floats, and the mask. It avoids NumPy, whose calls are slow."""
    phase, hand, top, taken, drawn, stock, log, dealer, upcard, limit, rules, scores, _ = view
    shown, reach, deadwood = _shown(log, upcard.index)[2], _in_reach(hand), least_deadwood(hand)
    planes = (shown >> _BITS if dealer else shown & _ONE_VIEW) ^ hand << _UNSEEN
    planes |= hand | (melded := reach & hand) << _MELDED | (reach ^ melded) << _MELDING
    if top:
        planes |= _TOP[top.index]
    if got := taken or drawn:
        planes |= _GOT[got.index]
    if phase == "discard":
        keep = taken.bit if taken else 0
        legal = hand ^ keep
        if deadwood <= limit + 10:
            legal |= mask_of(discards_within(hand, limit, keep)) << 52
        mask = bin(legal | _PAST_ACTIONS)[:2:-1].encode().translate(_FROM_DIGITS)
    else:
        mask = _MASKS[phase]
    terms = _terms(rules, scores, limit, upcard.index < 13)
    numbers = _pack_numbers(_PHASES[phase], dealer, stock / 31, deadwood / 110, terms)
    return planes.to_bytes(_BITS // 8, "little"), numbers, mask


def encode(view: View) -> tuple[Observations, Masks]:
    """Return both `observe(view)` and `action_mask(view)`, in one pass."""
    planes, numbers, mask = _encode(view)
    row = bytearray().join((_FLOATS.take(memoryview(planes), 0), numbers))  # type: ignore[call-overload]
    return np.frombuffer(row, _FLOAT), np.frombuffer(bytearray(mask), _FLAG)


def encode_batch(views: Sequence[View]) -> tuple[Observations, Masks]:
    """Return the observations and the masks of these views, with a row for each view."""
    planes, numbers, masks = map(bytearray().join, zip(*map(_encode, views), strict=True))
    bits = np.ndarray((len(views), _BITS // 8), np.uint8, planes)
    observations = np.unpackbits(bits, 1, OBSERVATION_SIZE, "little").astype(_FLOAT)
    observations[:, _BITS:] = np.ndarray((len(views), len(NUMBERS)), _FLOAT, numbers)
    return observations, np.ndarray((len(views), len(ACTIONS)), _FLAG, masks)


def observe(view: View) -> Observations:
    """`PLANES` of 52 zeros and ones each, then `NUMBERS`. All lie from 0 to 1."""
    return encode(view)[0]


def action_mask(view: View) -> Masks:
    """1 for each of `ACTIONS` that the player to move may take."""
    return encode(view)[1]


class PolicyBot(Bot):
    """Extend this with `policy`, and the file can be uploaded as it is."""

    observation_version = 1
    """The observation that the policy was trained on. Later releases go on giving it that one."""

    def policy(self, observations: Observations, masks: Masks) -> ArrayLike:
        """For a batch of rows, either an action for each, or a score for each action, of which the best legal plays."""
        raise NotImplementedError

    def moves(self, views: Sequence[View]) -> list[Move]:
        if self.observation_version != OBSERVATION_VERSION:
            raise BotError(f"This Upcard has no observation of version {self.observation_version}. Upgrade it.")
        if type(self).policy is PolicyBot.policy:
            raise BotError(f"{type(self).__name__} has no method policy(self, observations, masks). Add it.")
        observations, masks = encode_batch(views)
        answer = np.asarray(self.policy(observations, masks))
        if answer.shape == masks.shape and answer.dtype.kind in "biuf":
            scores = answer if np.isfinite(answer).all() else np.nan_to_num(answer.astype(float))
            return [ACTIONS[action] for action in np.where(masks, scores, -np.inf).argmax(axis=1).tolist()]
        if answer.size != len(views) or answer.dtype.kind not in "iu":
            raise BotError(f"policy() must return {len(views)} whole numbers, or scores of shape {masks.shape}.")
        actions = answer.ravel().tolist()
        for action, mask in zip(actions, masks, strict=True):
            if not (0 <= action < len(ACTIONS) and mask[action]):
                raise BotError(f"policy() chose action {action}, but the mask allows {np.flatnonzero(mask).tolist()}.")
        return [ACTIONS[action] for action in actions]

    def take_discard(self, view: View) -> bool:
        return self.moves([view]) == [TAKE]

    def discard(self, view: View) -> Card:
        [self._move] = self.moves([view])
        assert self._move.card
        return self._move.card

    def knock(self, view: View) -> bool:
        return self._move.do == "knock"
