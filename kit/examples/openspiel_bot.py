"""An OpenSpiel agent as an Upcard bot. Change `make_agent` to play your own.

    pip install open-spiel
    upcard duel openspiel_bot.py house:simple --no-sandbox

Each decision gets an OpenSpiel state with the true history, in which the hidden cards are dealt at random.
"""

from functools import cache

import pyspiel
from pyspiel import gin_rummy

from upcard_kit import DECK, Bot, Card, View, best_discard, deal_unseen


@cache
def make_agent(knock_limit: int, gin_bonus: int, undercut_bonus: int, player: int) -> pyspiel.Bot:
    """Return anything that has `restart()` and `step(state)`. Player 0 is the one who did not deal."""
    game = new_state(knock_limit, gin_bonus, undercut_bonus).get_game()
    return pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), player)


@cache
def new_state(knock_limit: int, gin_bonus: int, undercut_bonus: int) -> pyspiel.State:
    settings = {"knock_card": knock_limit, "gin_bonus": gin_bonus, "undercut_bonus": undercut_bonus}
    return pyspiel.load_game("gin_rummy", settings).new_initial_state()


def terms(view: View) -> tuple[int, int, int]:
    """OpenSpiel's observation has no room for a knock limit above 10."""
    return min(view.knock_limit, 10), view.rules.gin_bonus, view.rules.undercut_bonus


class OpenSpielBot(Bot):
    def take_discard(self, view: View) -> bool:
        state = self.state(view)
        return not state.is_terminal() and self.agent(view).step(state) == gin_rummy.DRAW_UPCARD_ACTION

    def discard(self, view: View) -> Card:
        state, agent = self.state(view), self.agent(view)
        action = None if state.is_terminal() else agent.step(state)
        self.knocks = action in (None, gin_rummy.KNOCK_ACTION)
        if action == gin_rummy.KNOCK_ACTION:  # OpenSpiel knocks first, and then discards.
            state.apply_action(action)
            action = agent.step(state)
        # OpenSpiel lets a player put back the card just taken, and gives up a hand after 50 takes. Upcard does neither.
        if action is None or DECK[action] is view.taken:
            return best_discard(view.hand, keep=view.taken)
        return DECK[action]

    def knock(self, view: View) -> bool:
        return self.knocks

    def agent(self, view: View) -> pyspiel.Bot:
        agent = make_agent(*terms(view), int(view.is_dealer))
        agent.restart()
        return agent

    def state(self, view: View) -> pyspiel.State:
        """Replay the hand in OpenSpiel, which numbers its cards as Upcard does."""
        state = new_state(*terms(view)).clone()
        deck = (card.index for card in deal_unseen(view, self.random).deal.cards)
        actions = [next(deck) for _ in range(21)]
        if view.rules.opening == "free" and view.history and view.history[0].do == "draw":
            actions += [gin_rummy.PASS_ACTION] * 2  # OpenSpiel always offers the upcard to both players.
        for _, do, card in view.history:
            if do == "draw":
                actions += [gin_rummy.DRAW_STOCK_ACTION, next(deck)]
            elif do == "discard":
                actions.append(card.index)
            else:
                actions.append(gin_rummy.DRAW_UPCARD_ACTION if do == "take" else gin_rummy.PASS_ACTION)
        for action in actions:
            if not state.is_terminal():
                state.apply_action(action)
        return state
