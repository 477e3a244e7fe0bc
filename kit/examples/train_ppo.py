"""Train sb3-contrib's MaskablePPO, export it to ONNX, and write a bot to upload.

pip install sb3-contrib pettingzoo onnxscript onnxruntime
python train_ppo.py --steps 200000   # writes ppo/bot.py and ppo/model.onnx
upcard duel ppo house:random
upcard submit ppo --server https://gin.example.org
"""

from argparse import ArgumentParser
from pathlib import Path

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from upcard_kit.env import ENV_ID
from upcard_kit.policy import OBSERVATION_SIZE, OBSERVATION_VERSION

BOT = f"""\
from pathlib import Path

import onnxruntime

from upcard_kit import PolicyBot

MODEL = onnxruntime.InferenceSession(Path(__file__).with_name("model.onnx"))


class Trained(PolicyBot):
    observation_version = {OBSERVATION_VERSION}
    tables = 25

    def policy(self, observations, masks):
        return MODEL.run(None, {{"observations": observations}})[0]
"""


def train(steps: int, opponent: str, rules: str) -> MaskablePPO:
    # With `flat`, the network's input is the array that a PolicyBot gets. The mask comes from `action_masks()`.
    envs = make_vec_env(ENV_ID, n_envs=4, env_kwargs={"opponent": opponent, "rules": rules, "flat": True})
    model = MaskablePPO("MlpPolicy", envs, n_steps=256, seed=1, device="cpu", verbose=1).learn(steps)
    envs.close()
    return model


def export(model: MaskablePPO, folder: Path) -> None:
    """Export the layers that score each action. `PolicyBot` plays the best legal one, so the graph needs no mask."""
    policy = model.policy
    scores = torch.nn.Sequential(policy.pi_features_extractor, policy.mlp_extractor.policy_net, policy.action_net)
    folder.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(
        scores.eval(),
        (torch.zeros(2, OBSERVATION_SIZE),),
        folder / "model.onnx",
        input_names=["observations"],
        dynamic_shapes=({0: torch.export.Dim("batch")},),
        external_data=False,
        verbose=False,
    )
    (folder / "bot.py").write_text(BOT)
    (folder / "requirements.txt").write_text("onnxruntime\n")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=200_000, help="default: %(default)s")
    # Two random players nearly always run out of cards, so `house:random` would give a new policy no reward.
    parser.add_argument("--opponent", default="house:simple", metavar="BOT", help="default: %(default)s")
    parser.add_argument("--rules", default="classic", metavar="NAME", help="default: %(default)s")
    parser.add_argument("--out", type=Path, default="ppo", metavar="FOLDER", help="default: %(default)s")
    options = parser.parse_args()
    torch.set_num_threads(1)  # The network is too small to gain from more.
    trained = train(options.steps, options.opponent, options.rules)
    trained.save(f"{options.out.resolve()}-checkpoint.zip")  # To train it further. It is not part of the bot.
    export(trained, options.out)
