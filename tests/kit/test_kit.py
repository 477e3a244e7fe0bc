import json
import random
import re
import subprocess
import sys

import pytest

from tests.kit.sources import source
from tests.support.site import CHECKOUT
from upcard_kit import DECK, Hand, create, deal_unseen, play_out
from upcard_kit.arena import blocks
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.arena.trials import try_out
from upcard_kit.bot import choose_move
from upcard_kit.gin.cards import CardError
from upcard_kit.gin.deal import Deal
from upcard_kit.gin.packing import pack, replay, replay_steps
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import next_move
from upcard_kit.house.simple import Simple

TUTORIAL = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/bots.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("player", ["simple", "random"])
def test_dealing_out_the_unseen_cards_agrees_with_the_view_and_plays_on_to_a_hand_that_replays(preset, player):
    rules, rng = PRESETS[preset], random.Random(1)
    hand = Hand(Deal.from_number(10**60), rules)
    while not hand.over:
        for seat in (0, 1):
            view = hand.view(seat)
            guess = deal_unseen(view, rng)
            assert guess.view(0) == view == replay(pack(guess), rules).view(0)
            assert sorted([*guess.cards(0), *guess.cards(1), *guess.stock, *guess.pile]) == sorted(DECK)
            assert set(view.opponent_holds) <= set(guess.cards(1))
        score = play_out(guess := deal_unseen(view, rng), create(Simple), create(Simple))
        again = replay(pack(guess), rules)
        assert (again.score, again.held, again.log) == (score, guess.held, guess.log)
        hand.play(next_move(player, hand))


def test_a_position_whose_hidden_cards_are_not_the_unseen_ones_is_refused():
    hand = Hand(Deal.from_number(10**60), PRESETS["classic"])
    assert Hand.from_position(hand.view(0), hand.cards(1), hand.deal.stock).deal.stock == hand.deal.stock
    with pytest.raises(CardError, match="not the cards"):
        Hand.from_position(hand.view(0), hand.cards(0), hand.deal.stock)


WITNESS = """
from upcard_kit.house.simple import Simple

def witness(name):
    def method(self, view):
        self.note(repr(view._replace(deadline=0)._asdict().values()))
        return getattr(Simple, name)(self, view)
    return method

class Witness(Simple):
    note = print
    start_hand, take_discard, discard, knock = map(witness, ["start_hand", "take_discard", "discard", "knock"])
"""


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("preset", PRESETS)
def test_a_sandboxed_bot_sees_what_the_engine_shows_field_by_field(contestant, preset):
    terms = Terms((contestant(WITNESS), Contestant("simple")), PRESETS[preset]._replace(target=25), Seed.from_text("v"))
    with Referee(terms) as referee:
        game = referee.play_game(1)
    exec(WITNESS, names := {})
    twin, shown = create(names["Witness"], terms.seed.for_bot(1, 0)), []
    twin.note = shown.append
    for moves, line in zip(game.moves, [None, *game.score(terms.rules).lines], strict=False):
        for hand in replay_steps(moves, terms.rules):
            view = hand.view(0, line.totals if line else (0, 0))
            if not hand.log:
                twin.start_hand(view)
            if hand.to_move == 0 and not hand.over:
                choose_move(twin, view)
    seen = "".join(text for _, _, text in game.logs[0]).splitlines()
    assert game.forfeit is None
    assert len(seen) > 10
    assert seen == shown


def test_the_runner_ignores_news_that_it_does_not_know(tmp_path):
    (tmp_path / "bot.py").write_text(source())
    news = [{"type": "hello", "rules": {}}, {"type": "weather"}, {"type": "bot"}, {"type": "_choose"}, {"type": "sync"}]
    done = subprocess.run(
        [sys.executable, "-c", "from upcard_kit.runner import main; main('bot.py')"],
        input="".join(f"{json.dumps(message)}\n" for message in news),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.stdout.splitlines()[1:], done.stderr) == (["{}"], "")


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
@pytest.mark.slow
def test_the_shark_is_clearly_better(opponent):
    terms = Terms((Contestant("shark"), Contestant(opponent)), PRESETS["eaai"], Seed.from_text("shark"))
    assert blocks.play_block(terms, range(1, 101)).tally.win_rate.low > 0.5


@pytest.mark.parametrize("rules", PRESETS)
def test_the_shark_plays_every_preset(rules):
    terms = Terms((Contestant("shark"), Contestant("random")), PRESETS[rules], Seed.from_text("shark"))
    assert blocks.play_block(terms, range(1, 3)).tally.wins == 2
