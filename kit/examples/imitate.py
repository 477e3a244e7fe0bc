"""Learn from the shark's games, and beat `simple`.

    upcard duel house:shark house:shark --games 60 --independent-deals --save shark.jsonl
    python imitate.py shark.jsonl     # writes pupil/bot.py and pupil/weights.npy
    upcard duel pupil house:simple --games 1000

It is a logistic regression: each legal move gets a score, and the shark's move should get the highest.
"""

import inspect
import sys
from itertools import combinations
from pathlib import Path

import numpy as np

from upcard_kit import Bot, Move, arrange, best_discard, deadwood, read_decisions


def features(view, move):
    def near(a, b):
        return a.rank == b.rank or (a.suit == b.suit and abs(a.rank - b.rank) <= 2)

    row = np.zeros(12)
    if move.do == "take":
        held = [*view.hand, view.top_discard]
        kept = arrange(set(held) - {best_discard(held, keep=view.top_discard)})
        row[:3] = 1, view.top_discard not in kept.deadwood_cards, (deadwood(view.hand) - kept.deadwood) / 10
    elif move.card:
        kept = arrange(set(view.hand) - {move.card})
        loose, feeds = kept.deadwood_cards, sum(near(move.card, card) for card in view.opponent_holds)
        row[3:7] = kept.deadwood / 10, len(loose), sum(near(*two) for two in combinations(loose, 2)), feeds
        if move.do == "knock":
            row[7:] = 1, not loose, len(loose), kept.deadwood / 10, view.stock_count / 30
    return row


class Pupil(Bot):
    tables = 25

    def __init__(self):
        self.weights = np.load(Path(__file__).with_name("weights.npy"))

    def take_discard(self, view):
        return features(view, Move("take")) @ self.weights > 0

    def discard(self, view):
        moves = [Move("discard", card) for card in view.hand if card != view.taken]
        moves += [Move("knock", m.card) for m in moves if deadwood(set(view.hand) - {m.card}) <= view.knock_limit]
        self.move = max(moves, key=lambda move: features(view, move) @ self.weights)
        return self.move.card

    def knock(self, view):
        return self.move.do == "knock"


def learn(matches):
    from upcard_kit.policy import ACTIONS

    rows, chosen, decisions = [], [], []
    for number, each in enumerate(each for each in read_decisions(*matches) if each.bot == "house:shark"):
        for action in np.flatnonzero(each.mask):
            rows.append(features(each.view, ACTIONS[action]))
            chosen.append(action == each.action)
            decisions.append(number)
    if not rows:
        sys.exit("Give match files in which house:shark played.")
    rows, chosen, weights = np.array(rows), np.array(chosen), np.zeros(12)
    starts = np.flatnonzero(np.diff(decisions, prepend=-1))
    for _ in range(30):  # Newton's method, in half steps.
        odds = np.exp(rows @ weights - np.maximum.reduceat(rows @ weights, starts)[decisions])
        chances = (odds / np.add.reduceat(odds, starts)[decisions])[:, None]
        means = np.add.reduceat(chances * rows, starts)
        curvature = rows.T @ (chances * rows) - means.T @ means + 0.1 * np.eye(12)
        weights += np.linalg.solve(curvature, rows[chosen].sum(0) - means.sum(0) - 0.1 * weights) / 2
    return weights


if __name__ == "__main__":
    weights, folder = learn(sys.argv[1:]), Path("pupil")
    folder.mkdir(exist_ok=True)
    np.save(folder / "weights.npy", weights)
    imports = (
        "from itertools import combinations\nfrom pathlib import Path\n\nimport numpy as np\n\n"
        "from upcard_kit import Bot, Move, arrange, best_discard, deadwood\n"
    )
    (folder / "bot.py").write_text("\n\n".join([imports, inspect.getsource(features), inspect.getsource(Pupil)]))
