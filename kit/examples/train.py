"""Train a policy by playing, then upload it unchanged.

    python train.py                       # writes learner/bot.py and learner/weights.npy
    python train.py --opponent mine.py    # and says how well it has learned to exploit that bot

It is REINFORCE on a linear policy whose weights all the cards share, so NumPy is enough.
"""

import inspect
from argparse import ArgumentParser
from pathlib import Path

import numpy as np

from upcard_kit import PolicyBot, duel
from upcard_kit.arena.faults import BotFault, PackageError
from upcard_kit.bot import BotError
from upcard_kit.env import gym_env
from upcard_kit.gin.rules import PRESETS
from upcard_kit.house import UnknownHouseBot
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


def train(env, hands: int) -> np.ndarray:
    rng = np.random.default_rng(1)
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


def write_bot(weights: np.ndarray, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "weights.npy", weights)
    imports = "from pathlib import Path\n\nimport numpy as np\n\nfrom upcard_kit import PolicyBot\n"
    (folder / "bot.py").write_text("\n\n".join([imports, inspect.getsource(features), inspect.getsource(Learner)]))


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("hands", type=int, nargs="?", default=2000, help="how many to train on (default: %(default)s)")
    parser.add_argument("--opponent", default="house:random", metavar="BOT", help="default: %(default)s")
    parser.add_argument("--rules", default="classic", choices=PRESETS, help="default: %(default)s")
    parser.add_argument("--games", type=int, default=200, help="how many to measure it by (default: %(default)s)")
    parser.add_argument("--out", type=Path, default="learner", metavar="FOLDER", help="default: %(default)s")
    options = parser.parse_args()
    if options.games < 2 or options.games % 2:
        parser.error("--games must be an even number, because each deal is played twice.")
    if Path(options.opponent).resolve() in (options.out.resolve(), options.out.resolve() / "bot.py"):
        parser.error("The new bot would be written over its opponent. Give another folder with --out.")
    try:
        with gym_env(options.opponent, options.rules) as env:
            write_bot(train(env, options.hands), options.out)
    except (BotError, BotFault, PackageError, UnknownHouseBot) as error:
        parser.error(f"{options.opponent}: {error}")
    rate, low, high = duel(options.out, options.opponent, options.games, "unseen", options.rules).win_rate.values()
    print(f"{options.out} wins {rate:.0%} ({low:.0%} to {high:.0%}) of its games against {options.opponent}.")


if __name__ == "__main__":
    main()
