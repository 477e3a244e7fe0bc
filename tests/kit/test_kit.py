import random
import re

import pytest

from tests.kit.sources import source
from tests.support.site import CHECKOUT
from upcard_kit import DECK, Hand, create, deal_unseen, play_out
from upcard_kit.arena import blocks
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.trials import try_out
from upcard_kit.gin.deal import Deal
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import next_move
from upcard_kit.house.simple import Simple

TUTORIAL = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/bots.md").read_text(), re.DOTALL)


def test_dealing_out_the_unseen_cards_agrees_with_the_view_and_plays_on():
    hand, luck = Hand(Deal.from_number(10**60), PRESETS["eaai"]), random.Random(1)
    while not hand.over:
        view = hand.view(hand.to_move)
        guess = deal_unseen(view, luck)
        assert guess.view(0) == view
        assert sorted([*guess.cards(0), *guess.cards(1), *guess.stock, *guess.pile]) == sorted(DECK)
        assert set(view.opponent_holds) <= set(guess.cards(1))
        assert play_out(guess, create(Simple), create(Simple)).points >= 0
        hand.play(next_move("simple", hand))


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("code", TUTORIAL, ids=lambda code: re.search(r"class (\w+)", code)[1])
def test_each_bot_in_the_tutorial_plays(contestant, code):
    trial = try_out(contestant(code), PRESETS["classic"], Limits(), bool)
    assert (trial.problem, trial.hands >= 3) == ("", True)


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("x = (", "SyntaxError"),
        ("x = 1", "has no bot"),
        ("import pandas", "standard library, NumPy"),
        (source() + "\nclass Other(Bot): pass", "several bots: Mine, Other"),
        (source().replace("def discard", "def discrad"), "no method discard"),
        (source("return"), "Is a `return` missing?"),
    ],
)
def test_a_trial_says_what_to_fix(contestant, code, advice):
    assert advice in try_out(contestant(code), PRESETS["classic"], Limits(), bool).problem


@pytest.mark.parametrize("opponent", ["simple", "patient"])
def test_the_shark_is_clearly_better(opponent):
    terms = Terms((Contestant("shark"), Contestant(opponent)), PRESETS["eaai"], Seed.from_text("shark"))
    assert blocks.play_block(terms, range(1, 101)).tally.win_rate.low > 0.5


@pytest.mark.parametrize("rules", PRESETS)
def test_the_shark_plays_every_preset(rules):
    terms = Terms((Contestant("shark"), Contestant("random")), PRESETS[rules], Seed.from_text("shark"))
    assert blocks.play_block(terms, range(1, 3)).tally.wins == 2
