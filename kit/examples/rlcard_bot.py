"""An RLCard agent as an Upcard bot. Change `AGENT` to play your own.

    pip install rlcard setuptools
    upcard duel rlcard_bot.py house:simple --no-sandbox

RLCard starts pip as it imports its agents, so it cannot run in the sandbox.
"""

from collections import OrderedDict

import numpy as np
from rlcard import models
from rlcard.games.gin_rummy.judge import get_going_out_cards
from rlcard.games.gin_rummy.utils import action_event as events
from rlcard.games.gin_rummy.utils.utils import card_from_text, encode_cards

from upcard_kit import Bot, Card, Move, View

AGENT = models.load("gin-rummy-novice-rule").agents[0]
"""Anything that has `eval_step(state)`."""


def theirs(cards: list[Card]) -> list:
    return [card_from_text(card.text) for card in cards]


def legal_moves(view: View) -> dict[int, Move]:
    """Map each action that RLCard would allow to its move. RLCard has no opening offer, so a draw stands for a pass."""
    if view.phase != "discard":
        return {events.draw_card_action_id: Move("draw"), events.pick_up_discard_action_id: Move("take")}
    free = [card for card in view.hand if card is not view.taken]
    cards = dict(zip(theirs(free), free, strict=True))
    knocks, gins = get_going_out_cards(theirs(view.hand), view.knock_limit)
    if gin := next((cards[each] for each in cards if each in gins), None):
        return {events.gin_action_id: Move("knock", gin)}
    moves = {events.DiscardAction(each).action_id: Move("discard", cards[each]) for each in cards}
    return moves | {events.KnockAction(each).action_id: Move("knock", cards[each]) for each in cards if each in knocks}


def state(view: View, actions: list[int]) -> dict:
    """Return what RLCard's environment would give its agent here."""
    pile = view.discard_pile
    planes = [view.hand, pile[-1:], pile[:-1], view.opponent_holds, view.unseen]
    seen = np.array([encode_cards(theirs(cards)) for cards in planes])
    return {"obs": seen, "raw_obs": seen, "legal_actions": OrderedDict.fromkeys(actions), "raw_legal_actions": actions}


class RLCardBot(Bot):
    def choose(self, view: View) -> Move:
        moves = legal_moves(view)
        action, _ = AGENT.eval_step(state(view, list(moves)))
        return moves[action]

    def take_discard(self, view: View) -> bool:
        return self.choose(view).do == "take"

    def discard(self, view: View) -> Card:
        self.move = self.choose(view)
        return self.move.card

    def knock(self, view: View) -> bool:
        return self.move.do == "knock"
