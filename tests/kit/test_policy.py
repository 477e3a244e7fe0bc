import numpy as np
import pytest

from upcard_kit import DECK, Game, PolicyBot, ask, can_meld, position
from upcard_kit.bot import BotError
from upcard_kit.gin.cards import cards_in
from upcard_kit.house import next_move
from upcard_kit.policy import ACTIONS, NUMBERS, PLANES, action_mask, encode_batch, observe


@pytest.mark.parametrize("player", ["simple", "random"])
@pytest.mark.parametrize("rules", ["classic", "oklahoma"])
def test_the_numbers_say_what_the_view_does_and_the_mask_what_the_engine_allows(rules, player):
    game = Game(rules, "numbers")
    while not game.hand.over:
        for view in map(game.view, (0, 1)):
            rows = observe(view)[: -len(NUMBERS)].reshape(-1, 52)
            shown = {
                name: cards_in(sum(1 << int(at) for at in np.flatnonzero(row)))
                for name, row in zip(PLANES, rows, strict=True)
            }
            for name in ("hand", "opponent_holds", "opponent_discarded", "opponent_passed", "unseen"):
                assert set(shown[name]) == set(getattr(view, name)), name
            assert set(shown["pile"]) == set(view.discard_pile)
            reach = {card for card in DECK if can_meld(card, view.hand)}
            assert (set(shown["melded"]), set(shown["melding"])) == (reach & {*view.hand}, reach - {*view.hand})
        mask = action_mask(game.view(game.hand.to_move))
        assert {ACTIONS[at] for at in np.flatnonzero(mask)} == set(game.hand.legal_moves())
        game.play(next_move(player, game.hand))


def test_a_batch_has_the_rows_that_its_views_have_alone():
    game, views = Game("eaai", "batch"), []
    while not game.hand.over:
        views.append(game.view(game.hand.to_move))
        game.play(next_move("simple", game.hand))
    observations, masks = encode_batch(views)
    assert np.array_equal(observations, [observe(view) for view in views])
    assert np.array_equal(masks, [action_mask(view) for view in views])


@pytest.mark.parametrize("scores", [np.full(107, np.nan), np.full(107, -np.inf), np.arange(107) > 105])
def test_whatever_its_scores_a_policy_makes_a_legal_move(scores):
    kind = type("Mine", (PolicyBot,), {"policy": lambda self, observations, masks: [scores]})
    assert ask(kind, position("AS 2S 3S 7H 7D 7C JD QD KD 4C")).do == "take"


def test_version_1_of_the_observation_stays_as_it_is():
    view = position("AS 2S 3S 7H 7D 7C JD QD KD 4C 9H", pile="KS 5C", scores=(10, 20))
    observation = observe(view)
    assert (len(observation), len(ACTIONS), int(np.arange(624) @ observation[:624])) == (639, 107, 25235)
    assert observation[624:] == pytest.approx([0, 0, 1, 1, 29 / 31, 13 / 110, 0.1, 0.1, 0.2, 0.2, 0.25, 0.25, 0, 0, 1])


@pytest.mark.parametrize(
    ("answer", "cause"), [([106], "mask allows \\[104, 105\\]"), ([0.5], "whole numbers"), (None, "whole")]
)
def test_a_wrong_answer_of_a_policy_is_explained(answer, cause):
    kind = type("Mine", (PolicyBot,), {"policy": lambda self, observations, masks: answer})
    with pytest.raises(BotError, match=cause):
        ask(kind, position("AS 2S 3S 7H 7D 7C JD QD KD 4C"))
