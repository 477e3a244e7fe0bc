import copy
import json
import pickle
import re
import subprocess
import sys
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

from tests.kit.sources import FORGETFUL, PROGRAMS, source
from tests.support.site import CHECKOUT
from upcard_kit import PRESETS
from upcard_kit.env import ENV_ID, env, gym_env
from upcard_kit.house import next_move
from upcard_kit.policy import ACTIONS, NUMBERS, encode_batch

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
    subprocess.run([sys.executable, CHECKOUT / "kit/examples/train.py", "250", "--games=2"], cwd=tmp_path, check=True)
    duel = [sys.executable, "-m", "upcard_kit", "duel", "learner", "house:random", "--games=20", "--seed=1", "--json"]
    result = json.loads(subprocess.run(duel, cwd=tmp_path, capture_output=True).stdout)
    assert result["faults"] == []
    assert result["wins"][0] >= 18


def play_on(table, steps):
    """Take each step's last legal action, through any number of episodes, and return all that was seen."""
    seen = []
    for _ in range(steps):
        after, reward, over, _, _ = table.step(np.flatnonzero(table.action_masks())[-1])
        seen.append(((table.reset()[0] if over else after)["observation"].tobytes(), reward))
    return seen


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda table: pickle.loads(pickle.dumps(table))])
@pytest.mark.parametrize("opponent", ["house:random", "{folder}/bot.py", f"cmd:{FORGETFUL}"], ids=lambda name: name[:4])
def test_a_copy_plays_on_as_its_original_does(tmp_path, opponent, duplicate):
    (tmp_path / "bot.py").write_text(source("if self.random.random() < 0.2: return True"))
    with gym_env(opponent.format(folder=tmp_path), "eaai", "game") as table:
        table.reset(seed=1)
        play_on(table, 45)
        assert table.episodes.game.hands
        with duplicate(table) as twin:
            assert play_on(twin, 150) == play_on(table, 150)


def test_a_copy_whose_program_chooses_differently_asks_for_a_reset(tmp_path):
    (script := tmp_path / "bot.py").write_text((PROGRAMS / "forgetful.py").read_text())
    with gym_env(f"cmd:{sys.executable} {script}") as table:
        table.reset(seed=1)
        play_on(table, 4)
        script.write_text(script.read_text().replace("[-1]", "[0]"))
        with copy.deepcopy(table) as twin:
            with pytest.raises(ResetNeeded, match="other moves"):
                play_on(twin, 1)
            twin.reset()
            assert play_on(twin, 4)


def test_the_table_for_two_agents_can_be_pickled():
    table = env()
    table.step(105)
    assert (pickle.loads(pickle.dumps(table)).last()[0]["observation"] == table.last()[0]["observation"]).all()


def test_its_id_makes_it_in_a_process_that_has_imported_nothing():
    code = "import gymnasium; gymnasium.make('upcard_kit.env:upcard/GinRummy-v1', opponent='house:random').reset()"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_flat_observation_is_what_a_policy_bot_gets():
    table = gymnasium.make(ENV_ID, flat=True, render_mode="rgb_array").unwrapped
    seen, info = table.reset(seed=1)
    [observation], [mask] = encode_batch([table.episodes.game.view(0)])
    assert table.observation_space.shape == (639,)
    assert (seen == observation).all()
    assert (info["action_mask"] == mask).all()
    assert len(np.unique(table.render().reshape(-1, 3), axis=0)) >= 5
    check_env(table)


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("flat", [False, True])
def test_no_mask_is_empty_under_autoreset(mode, flat):
    options = {"context": "spawn"} if mode == "async" else {}
    with closing(gymnasium.make_vec(ENV_ID, 2, mode, options, flat=flat)) as tables:
        (seen, info), ended = tables.reset(seed=1), 0
        for _ in range(80):
            masks = (info if flat else seen)["action_mask"]
            assert masks.any(axis=1).all()
            assert (masks == tables.call("action_masks")).all()
            seen, _, over, _, info = tables.step(masks.argmax(axis=1))
            assert "illegal" not in info
            ended += over.sum()
    assert ended >= 4


def test_the_example_trains_against_any_opponent_and_reports_its_win_rate(tmp_path):
    (tmp_path / "mine.py").write_text(source(top="from pathlib import Path", first="Path('met').touch()"))
    train = [sys.executable, CHECKOUT / "kit/examples/train.py", "3", "--games=2", "--opponent"]
    done, mistaken = (subprocess.run([*train, bot], cwd=tmp_path, capture_output=True) for bot in ("mine.py", "simple"))
    assert re.fullmatch(rb"learner wins \d+% \(\d+% to \d+%\) of its games against mine.py.\n", done.stdout)
    assert (tmp_path / "met").exists()
    assert b'write "house:simple"' in mistaken.stderr
    assert b"Traceback" not in mistaken.stderr
