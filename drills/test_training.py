"""The manual's recipe from sb3-contrib through ONNX to an uploaded bot. It needs PyTorch, so CI does not run it."""

import json
import os
import subprocess

import pytest

from drills.rig import Rig
from tests.support.site import CHECKOUT, upcard

PYTHON = os.environ.get("TRAINING_PYTHON")
pytestmark = [
    pytest.mark.needs("sandbox"),
    pytest.mark.skipif(not PYTHON, reason="needs TRAINING_PYTHON, a Python with the packages of train_ppo.py"),
]

SAME_MOVES = """
from sb3_contrib import MaskablePPO
from upcard_kit import create, load_bot
from upcard_kit.env import gym_env
from upcard_kit.policy import ACTIONS

model, bot, env = MaskablePPO.load("ppo-checkpoint.zip"), create(load_bot("ppo")), gym_env(flat=True)
seen, _ = env.reset(seed=1)
for _ in range(200):
    action, _ = model.predict(seen, action_masks=env.action_masks(), deterministic=True)
    assert bot.moves([env.episodes.game.view(0)]) == [ACTIONS[action]]
    seen, _, over, _, _ = env.step(action)
    seen = env.reset()[0] if over else seen
"""


def an_authors_token():
    from django.contrib.auth import get_user_model

    from accounts import tokens

    return tokens.issue(get_user_model().objects.create_user("ada"), "drill")


def test_a_policy_from_maskable_ppo_is_uploaded_and_plays_the_same_moves(tmp_path):
    training = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(CHECKOUT / "kit")}, "check": True}
    subprocess.run([PYTHON, CHECKOUT / "kit/examples/train_ppo.py", "--steps=1024"], **training)
    subprocess.run([PYTHON, "-c", SAME_MOVES], **training)
    with Rig(tmp_path, "embedded", UPCARD_MATCH_PROCESSES="1", UPCARD_WEB_PROCESSES="1") as rig:
        rig.serve()
        env = rig.env | {"UPCARD_TOKEN": rig.run("drills.test_training.an_authors_token")}
        version = json.loads(upcard("submit", tmp_path / "ppo", "--server", rig.url, "--json", env=env).stdout)
    assert version["status"] == "ready"
