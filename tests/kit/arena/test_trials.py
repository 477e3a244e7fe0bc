import pytest

from tests.kit.sources import source
from upcard_kit.arena import trials
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.trials import try_out
from upcard_kit.gin.rules import PRESETS, Rules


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


def test_a_trial_that_is_out_of_time_ends_after_its_hand(monkeypatch):
    monkeypatch.setattr(trials, "LONGEST_SECONDS", 0)
    trial = trials.try_out(Contestant("simple"), Rules(), Limits(), bool)
    assert trial.hands == 1
    assert trial.problem == ""
