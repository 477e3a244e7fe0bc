"""The examples that adapt OpenSpiel and RLCard agents, against the real libraries. `make .venv/has-bench` has them."""

import json
import random
import runpy
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
import rlcard
from pyspiel import gin_rummy

from tests.support.site import CHECKOUT
from upcard_kit import DECK, PRESETS, Hand, Move, choose_move, create, duel, load_bot
from upcard_kit.gin.deal import Deal

OPENSPIEL, RLCARD = (str(CHECKOUT / f"kit/examples/{name}_bot.py") for name in ("openspiel", "rlcard"))


@pytest.mark.parametrize("seed", range(20))
def test_openspiels_agent_sees_and_plays_as_it_does_at_home(seed):
    deck = random.Random(seed).sample(DECK, 52)
    hand, cards = Hand(Deal.from_cards(deck), PRESETS["eaai"]), iter(deck)
    bot, game = create(load_bot(OPENSPIEL)), pyspiel.load_game("gin_rummy")
    state = game.new_initial_state()
    agents = [pyspiel.make_simple_gin_rummy_bot(game.get_parameters(), player) for player in (0, 1)]
    plain = {"take": gin_rummy.DRAW_UPCARD_ACTION, "draw": gin_rummy.DRAW_STOCK_ACTION, "pass": gin_rummy.PASS_ACTION}
    while not hand.over:
        while state.is_chance_node():
            state.apply_action(next(cards).index)
        seat, view = hand.to_move, hand.view(hand.to_move)
        assert bot.state(view).observation_tensor(seat) == state.observation_tensor(seat)
        move, action = choose_move(bot, view), agents[seat].step(state)
        assert (move.do == "knock") == (action == gin_rummy.KNOCK_ACTION)
        if move.do in plain:
            assert action == plain[move.do]
        elif move.do == "discard":
            assert action == move.card.index
        state.apply_action(action)
        hand.play(move)


@pytest.mark.parametrize("seed", range(20))
def test_rlcards_agent_gets_the_state_that_it_does_at_home(seed):
    adapter, table = runpy.run_path(RLCARD), rlcard.make("gin-rummy", {"seed": seed})
    np.random.seed(seed)
    _, first = table.reset()
    players, stock = table.game.round.players, table.game.round.dealer.stock_pile
    # RLCard deals the first player an eleventh card, which is as if they had taken the upcard.
    *dealt, upcard = players[first].hand
    players[first].known_cards.append(upcard)
    deck = [str(card) for card in (*dealt, *players[1 - first].hand, upcard, *stock[::-1])]
    hand = Hand(Deal.from_cards(deck), PRESETS["classic"])
    hand.play(Move("take"))
    while not hand.over:
        view, home = hand.view(hand.to_move), table.get_state(table.get_player_id())
        moves = adapter["legal_moves"](view)
        ours = adapter["state"](view, list(moves))
        assert ours.keys() == home.keys()
        assert (ours["obs"] == home["obs"]).all()
        barred = {
            action for action in home["legal_actions"] if str(view.taken) in str(table.game.decode_action(action))
        }
        assert moves.keys() == home["legal_actions"].keys() - barred
        action, _ = adapter["AGENT"].eval_step(ours)
        table.step(action)
        hand.play(moves[action])


@pytest.mark.parametrize("rules", PRESETS)
@pytest.mark.parametrize("adapter", [OPENSPIEL, RLCARD], ids=["openspiel", "rlcard"])
def test_it_plays_under_any_rules(adapter, rules):
    result = duel(adapter, "house:random", games=2, seed=1, rules=rules)
    assert result.faults == []
    assert result.wins == [2, 0]


@pytest.mark.parametrize("adapter", [OPENSPIEL, RLCARD], ids=["openspiel", "rlcard"])
def test_it_plays_by_the_command_that_it_shows(adapter):
    command = ["duel", adapter, "house:simple", "--no-sandbox", "--games=2", "--seed=1", "--json"]
    result = json.loads(subprocess.check_output([sys.executable, "-m", "upcard_kit", *command]))
    assert result["faults"] == []
    assert result["games"] == 2
