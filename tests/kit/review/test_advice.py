import pytest

from upcard_kit import Game, Rules
from upcard_kit.review.advice import ranked
from upcard_kit.review.decisions import judge

RULES = Rules(target=30)


def test_advice_agrees_with_the_review():
    game = Game(RULES, "a")
    game.play(game.hand.legal_moves()[0])
    view = game.view(game.hand.to_move)
    advice = ranked(view)
    assert advice[0][1] == 0
    assert len(advice) > 1
    assert [cost for _, cost in advice] == pytest.approx([judge(view, move).cost for move, _ in advice], abs=1e-5)
