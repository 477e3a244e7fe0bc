import pytest

from upcard_kit.arena import blocks
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed


@pytest.mark.parametrize("opponent", ["simple", "patient"])
@pytest.mark.slow
def test_the_shark_is_clearly_better(opponent):
    terms = Terms((Contestant("shark"), Contestant(opponent)), PRESETS["eaai"], Seed.from_text("shark"))
    assert blocks.play_block(terms, range(1, 101)).tally.win_rate.low > 0.5


@pytest.mark.parametrize("rules", PRESETS)
def test_the_shark_plays_every_preset(rules):
    terms = Terms((Contestant("shark"), Contestant("random")), PRESETS[rules], Seed.from_text("shark"))
    assert blocks.play_block(terms, range(1, 3)).tally.wins == 2
