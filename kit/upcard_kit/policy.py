"""A view as numbers, the moves as actions, and the bot that plays by a policy over them.

The training environment and an uploaded `PolicyBot` both use these, so a policy meets the same numbers in each.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from struct import Struct

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upcard_kit.bot import Bot, BotError
from upcard_kit.gin.cards import DECK, FULL_DECK, Card
from upcard_kit.gin.melds import SUIT, discards_within, in_runs, in_sets, least_deadwood, melding_with
from upcard_kit.gin.moves import DISCARDS, DRAW, LOG_DRAW, LOG_PASS, LOG_TAKE, PASS, TAKE, Move
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import View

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

_BYTES = 52 * len(PLANES) // 8
_pack: Callable[..., None] = Struct(f"6f{4 * (len(NUMBERS) - 6)}s").pack_into
_FLOATS = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)
"""Each byte's bits."""
_SUITS = [row.tobytes() for row in (np.arange(SUIT + 1)[:, None] >> np.arange(13) & 1).astype(np.int8)]
_NO_OTHERS = bytes(len(ACTIONS) - 52)
_MASKS = {
    phase: np.array([move in legal for move in ACTIONS], np.int8)
    for phase, legal in {"offer": (TAKE, PASS), "draw": (TAKE, DRAW), "stock": (DRAW,), "knock": (), "over": ()}.items()
}


@lru_cache(maxsize=4096)
def _shown(log: bytes, upcard: Card) -> tuple[int, int, int, tuple[int, ...]]:
    """Who is to move (0 is the non-dealer), the pile, its top, and each player's known, discarded and passed cards.

    It builds on the move before, which is nearly always still in the cache.
    """
    if not log:
        return 0, upcard.bit, upcard.bit, (0,) * 6
    mover, pile, top, before = _shown(log[:-1], upcard)
    masks, code = list(before), log[-1]
    if code < LOG_TAKE:
        top = 1 << code % 52
        masks[mover] &= ~top
        masks[2 + mover] |= top
        return 1 - mover, pile | top, top, tuple(masks)
    masks[mover if code < LOG_DRAW else 4 + mover] |= top
    return mover ^ (code == LOG_PASS), pile ^ top if code < LOG_DRAW else pile, top, tuple(masks)


@lru_cache(maxsize=256)
def _terms(rules: Rules, scores: tuple[int, int], limit: int, spade: bool) -> bytes:
    """The numbers that stay the same for a whole hand."""
    bonuses = (rules.gin_bonus, rules.undercut_bonus, rules.big_gin_bonus or 0)
    numbers = [limit / 100, *(score / rules.target for score in scores), rules.target / 500]
    numbers += [*(bonus / 100 for bonus in bonuses), rules.spade_doubles and spade, rules.tie == "undercut"]
    return np.array(numbers, np.float32).clip(0, 1).tobytes()


def observe(view: View) -> Observations:
    """`PLANES` of 52 zeros and ones each, then `NUMBERS`. All lie from 0 to 1."""
    phase, hand, top, taken, drawn, stock, log, dealer, upcard, limit, rules, scores, _ = view
    _, pile, _, shown = _shown(log, upcard)
    got, known = taken or drawn, shown[1 - dealer]
    mine = hand | (in_runs(hand) | in_sets(hand)) << 52 | melding_with(hand) << 104
    table = (top.bit if top else 0) | (got.bit if got else 0) << 52 | pile << 104
    theirs = known | shown[dealer] << 52 | shown[3 - dealer] << 104 | shown[5 - dealer] << 156
    rest = FULL_DECK ^ (hand | pile | known) | upcard.bit << 52
    planes = (mine | table << 156 | theirs << 312 | rest << 520).to_bytes(_BYTES + 2, "little")
    observation: Observations = _FLOATS.take(np.frombuffer(planes, np.uint8), 0).ravel()[:OBSERVATION_SIZE]
    deadwood, terms = least_deadwood(hand) / 110, _terms(rules, scores, limit, upcard.index < 13)
    _pack(
        observation,
        32 * _BYTES,
        phase == "offer",
        phase == "draw",
        phase == "discard",
        dealer,
        stock / 31,
        deadwood,
        terms,
    )
    return observation


def action_mask(view: View) -> Masks:
    """1 for each of `ACTIONS` that the player to move may take."""
    if view.phase != "discard":
        return _MASKS[view.phase].copy()
    keep = view.taken.bit if view.taken else 0
    cards = view.hand_mask ^ keep
    suits = _SUITS[cards & SUIT], _SUITS[cards >> 13 & SUIT], _SUITS[cards >> 26 & SUIT], _SUITS[cards >> 39]
    mask = bytearray().join((*suits, _NO_OTHERS))
    for card in discards_within(view.hand_mask, view.knock_limit, keep):
        mask[52 + card.index] = 1
    return np.frombuffer(mask, np.int8)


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
        masks = np.array([action_mask(view) for view in views])
        answer = np.asarray(self.policy(np.array([observe(view) for view in views]), masks))
        if answer.shape == masks.shape and answer.dtype.kind in "biuf":
            answer = np.where(masks, np.nan_to_num(answer.astype(float)), -np.inf).argmax(axis=1)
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
