import json
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from tests.kit.sources import source
from tests.support.site import CHECKOUT
from upcard_kit import DECK, PRESETS, Game, PolicyBot, ask, can_meld, position
from upcard_kit.bot import BotError
from upcard_kit.env import env, gym_env
from upcard_kit.gin.cards import cards_in
from upcard_kit.house import next_move
from upcard_kit.policy import ACTIONS, NUMBERS, PLANES, action_mask, encode_batch, observe

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo frowns on any observation with a mask.


@pytest.mark.parametrize("episode", ["hand", "game"])
@pytest.mark.parametrize("rules", PRESETS)
def test_it_passes_pettingzoos_own_tests(rules, episode):
    api_test(env(rules, episode), num_cycles=60)
    seed_test(lambda: env(rules, episode), num_cycles=60)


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


@pytest.mark.parametrize("episode", ["hand", "game"])
def test_the_winner_is_rewarded_and_the_loser_pays(episode):
    table, paid = env("modern", episode), {}
    table.reset(seed=3)
    game = table.episodes.game
    for agent in table.agent_iter():
        _, paid[agent], over, _, _ = table.last()
        table.step(None if over else ACTIONS.index(next_move("simple", game.hand)))
    winner, size = (
        (game.score.winner, 1) if episode == "game" else (game.hand.score.winner, game.hand.score.points / 100)
    )
    assert paid == {f"player_{winner}": size, f"player_{1 - winner}": -size}


def test_rules_can_be_given_as_settings_and_the_table_printed(capsys):
    table = env({"target": 50}, render_mode="human")
    table.render()
    assert table.last()[0]["observation"][624 + NUMBERS.index("target")] == pytest.approx(0.1)
    assert "stock: 31" in capsys.readouterr().out
    with pytest.raises(ValueError, match="no setting 'goal'"):
        env({"goal": 50})
    with pytest.raises(ValueError, match="render modes"):
        env(render_mode="rgb_array")
    with pytest.raises(ResetNeeded):
        gym_env().step(105)


def test_an_illegal_action_forfeits_and_says_why():
    table = gym_env()
    table.reset(seed=1)
    _, reward, over, _, info = table.step(0)
    assert (reward, over, "not allowed now" in info["illegal"]) == (-1, True, True)
    check_env(table, skip_render_check=True)


@pytest.mark.needs("sandbox", "node")
@pytest.mark.parametrize("file", ["bot.py", "bot.js"])
def test_the_wrapper_plays_a_game_against_a_bot_in_any_language(tmp_path, file):
    (tmp_path / "bot.py").write_text(source())
    path = tmp_path / file if file == "bot.py" else CHECKOUT / "kit/upcard_kit/starters/javascript/bot.js"
    with gym_env(path, "eaai", "game") as table:
        for seed in (1, 2):
            (seen, _), over = table.reset(seed=seed), False
            while not over:
                seen, reward, over, _, info = table.step(np.flatnonzero(seen["action_mask"])[0])
            assert (reward, info, table.episodes.game.score.winner) == (-1, {}, 1)


@pytest.mark.parametrize(
    ("answer", "cause"), [([106], "mask allows \\[104, 105\\]"), ([0.5], "whole numbers"), (None, "whole")]
)
def test_a_wrong_answer_of_a_policy_is_explained(answer, cause):
    kind = type("Mine", (PolicyBot,), {"policy": lambda self, observations, masks: answer})
    with pytest.raises(BotError, match=cause):
        ask(kind, position("AS 2S 3S 7H 7D 7C JD QD KD 4C"))


@pytest.mark.needs("sandbox")
@pytest.mark.slow
def test_the_example_trains_a_bot_that_plays_in_the_sandbox_as_it_is(tmp_path):
    subprocess.run([sys.executable, CHECKOUT / "kit/examples/train.py", "250"], cwd=tmp_path, check=True)
    duel = [sys.executable, "-m", "upcard_kit", "duel", "learner", "house:random", "--games=20", "--seed=1", "--json"]
    result = json.loads(subprocess.run(duel, cwd=tmp_path, capture_output=True).stdout)
    assert (result["faults"], result["wins"][0] >= 18) == ([], True)
