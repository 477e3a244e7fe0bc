"""OpenSpiel's Gin Rummy, which is C++, driven from Python. Its cards are numbered as ours are."""

import random
from typing import Any

import pyspiel

TAKE, DRAW, PASS, KNOCK, MELD = 52, 53, 54, 55, 56
PHASE = pyspiel.gin_rummy.Phase
UTILS = pyspiel.gin_rummy.GinRummyUtils(13, 4, 10)
# A new state rebuilds the meld tables, which would cost it 2 ms a hand. So hands start from a clone.
FRESH = pyspiel.load_game("gin_rummy").new_initial_state()

least_deadwood = UTILS.min_deadwood
"""Given 11 cards, this returns the least deadwood that a discard can leave."""


def play_hand(rng: random.Random) -> None:
    """Its `greedy` players: take a card that melds and helps, shed for the least deadwood, knock at once."""
    state, deck = FRESH.clone(), rng.sample(range(52), 52)
    while not state.is_terminal():
        state.apply_action(deck.pop() if state.is_chance_node() else _greedy(state))


def _greedy(state: Any) -> int:
    legal, phase = state.legal_actions(), state.current_phase()
    if len(legal) == 1:
        return legal[0]
    if phase == PHASE.WALL:
        return PASS
    hand = state.hands()[state.current_player()]
    if phase in (PHASE.FIRST_UPCARD, PHASE.DRAW):
        more = [*hand, state.upcard()]
        helps = least_deadwood(more) < least_deadwood(hand)
        if helps and any(state.upcard() in meld for meld in UTILS.best_meld_group(more)):
            return TAKE
        return DRAW if DRAW in legal else PASS
    if KNOCK in legal:
        return KNOCK
    if len(hand) == 11:
        allowed = [card for card in legal if card != state.prev_upcard()] or legal
        return min(allowed, key=lambda gone: least_deadwood([card for card in hand if card != gone]))
    melds = UTILS.best_meld_group(hand)
    if phase == PHASE.LAYOFF and not state.finished_layoffs():
        return next((card for card in legal if not any(card in meld for meld in melds)), PASS)
    return MELD + UTILS.meld_to_int(melds[0]) if melds else PASS
