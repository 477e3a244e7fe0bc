"""Train a policy by playing, then upload it unchanged.

    python train.py          # writes learner/bot.py and learner/weights.npy
    upcard duel learner house:random

It is REINFORCE on a linear policy whose weights all the cards share, so NumPy is enough.
"""

import inspect
import sys
from pathlib import Path

import numpy as np

from upcard_kit import PolicyBot
from upcard_kit.env import gym_env
from upcard_kit.policy import NUMBERS, PLANES

DEADWOOD = 52 * len(PLANES) + NUMBERS.index("deadwood")


def features(observation: np.ndarray) -> np.ndarray:
    """A row for each of the 107 actions. Discards and knocks see their card; taking sees the top discard."""
    planes = observation[:624].reshape(12, 4, 13)
    loose = planes[0] - planes[1]
    padded = np.pad(loose, ((0, 0), (1, 1)))
    own = [loose.sum(axis=0) - loose, padded[:, :-2] + padded[:, 2:], np.tile(np.arange(1, 14).clip(1, 10) / 5, (4, 1))]
    cards = np.concatenate([planes, own, np.ones((1, 4, 13))]).reshape(16, 52).T
    rows = np.zeros((107, 33))
    rows[:52, :16] = rows[52:104, :16] = cards
    rows[52:104, 16], rows[104, 17:] = 1, planes[3].ravel() @ cards
    return rows


class Learner(PolicyBot):
    tables = 25

    def __init__(self) -> None:
        self.weights = np.load(Path(__file__).with_name("weights.npy"))

    def policy(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return np.array([features(observation) @ self.weights for observation in observations])


def train(hands: int) -> np.ndarray:
    env, rng = gym_env("house:random"), np.random.default_rng(1)
    weights, scale, usual = np.zeros(33), np.ones(33), 0.0
    for number in range(hands):
        (seen, _), over, slopes, rewards = env.reset(seed=number), False, [], []
        while not over:
            rows = features(seen["observation"])
            odds = np.exp((rows @ weights).clip(-30, 30)) * seen["action_mask"]
            action = rng.choice(len(odds), p=(chances := odds / odds.sum()))
            after, reward, over, _, _ = env.step(action)
            # Points come only at a hand's end, so less deadwood is rewarded on the way there.
            rewards.append(reward + seen["observation"][DEADWOOD] - after["observation"][DEADWOOD])
            slopes.append(rows[action] - chances @ rows)
            seen = after
        returns = np.array([np.array(rewards[at:]) @ 0.8 ** np.arange(len(rewards) - at) for at in range(len(rewards))])
        slope = (returns - usual) @ np.array(slopes)
        usual, scale = usual + 0.01 * (returns.mean() - usual), scale + 0.01 * (slope**2 - scale)
        weights += 0.03 * slope / np.sqrt(scale + 1e-6)
    return weights


if __name__ == "__main__":
    folder = Path("learner")
    folder.mkdir(exist_ok=True)
    np.save(folder / "weights.npy", train(int(sys.argv[1]) if sys.argv[1:] else 2000))
    imports = "from pathlib import Path\n\nimport numpy as np\n\nfrom upcard_kit import PolicyBot\n"
    (folder / "bot.py").write_text("\n\n".join([imports, inspect.getsource(features), inspect.getsource(Learner)]))
