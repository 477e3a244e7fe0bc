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
from upcard_kit import PRESETS
from upcard_kit.env import env, gym_env
from upcard_kit.house import next_move
from upcard_kit.policy import ACTIONS, NUMBERS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo frowns on any observation with a mask.


@pytest.mark.parametrize("episode", ["hand", "game"])
@pytest.mark.parametrize("rules", PRESETS)
def test_it_passes_pettingzoos_own_tests(rules, episode):
    game = env(rules, episode)
    for agent in game.possible_agents:
        game.action_space(agent).seed(1)
    api_test(game, num_cycles=60)
    seed_test(lambda: env(rules, episode), num_cycles=60)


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
    assert reward == -1
    assert over
    assert "not allowed now" in info["illegal"]
    table.action_space.seed(1)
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
            assert reward == -1
            assert info == {}
            assert table.episodes.game.score.winner == 1


@pytest.mark.needs("sandbox")
@pytest.mark.slow
def test_the_example_trains_a_bot_that_plays_in_the_sandbox_as_it_is(tmp_path):
    subprocess.run([sys.executable, CHECKOUT / "kit/examples/train.py", "250"], cwd=tmp_path, check=True)
    duel = [sys.executable, "-m", "upcard_kit", "duel", "learner", "house:random", "--games=20", "--seed=1", "--json"]
    result = json.loads(subprocess.run(duel, cwd=tmp_path, capture_output=True).stdout)
    assert result["faults"] == []
    assert result["wins"][0] >= 18
