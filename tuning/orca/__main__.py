"""Train house:orca: `python -m tuning.orca [ROUNDS]`, with the extra `tuning` installed.

Three networks learn from the same hands. The reader learns the opponent's cards from the public log. The critic, which
is not shipped, sees both hands and learns by temporal differences what a position is worth. The judge sees only what a
player does, and learns the critic's worth of every option. All the options of a decision share their hidden cards, so
the differences between them come with little noise, and those are what the judge is mostly taught.
"""

import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np

from tuning.orca.playing import Networks, Round, Terms
from tuning.orca.positions import CRITICISED, JUDGED, Array
from upcard_kit.house.orca.networks import WEIGHTS, Network

HANDS_A_ROUND = 1024
ROUNDS = 540
SHAPES = {"reader": (65, 48, 24, 5), "judge": (JUDGED + 36, 160, 64, 2), "critic": (CRITICISED + 24, 160, 64, 1)}
CHECKPOINT = Path("build/orca.npz")
"""A run carries on from here, if it exists."""


class Learner:
    """Adam, and a slow average of the weights, which is what ships."""

    def __init__(self, layers: list[Array]) -> None:
        self.network, self.average = Network(layers), [layer.copy() for layer in layers]
        self.means, self.squares, self.steps = [0 * each for each in layers], [0 * each for each in layers], 0

    def step(self, rows: Array, error_of: Callable[[Array], Array], rate: float) -> None:
        flow, self.steps = self.network.activations(rows), self.steps + 1
        error = np.nan_to_num(error_of(flow[-1])) / np.float32(len(rows))
        for index, layer in reversed(list(enumerate(self.network.layers))):
            slope = np.vstack([flow[index].T @ error, error.sum(axis=0)])
            if index:
                error = error @ layer[:-1].T
                error *= flow[index] > 0
            # The small constants keep a dead unit's numbers from becoming subnormal, which is very slow.
            self.means[index] += 0.1 * (slope + 1e-12 - self.means[index])
            self.squares[index] += 0.005 * (slope * slope + 1e-16 - self.squares[index])
            pace = rate * (1 - 0.995**self.steps) ** 0.5
            layer -= pace * (self.means[index] / np.sqrt(self.squares[index]) + 0.005 * layer)

    def settle(self, share: float) -> None:
        for average, layer in zip(self.average, self.network.layers, strict=True):
            average += share * (layer - average)


def batches(count: int, size: int, luck: np.random.Generator) -> list[Array]:
    return np.array_split(luck.permutation(count), max(count // size, 1))


def teach(learners: dict[str, Learner], lessons: dict[str, Array], rate: float, luck: np.random.Generator) -> None:
    for batch in batches(len(lessons["clues"]), 2048, luck):
        truth = lessons["truths"][batch]
        learners["reader"].step(
            lessons["clues"][batch], lambda odds, t=truth: (1 + np.tanh(odds / 2)) / 2 - t, 2 * rate
        )
    for batch in batches(len(lessons["returns"]), 512, luck):
        returns = lessons["returns"][batch]
        learners["critic"].step(lessons["criticised"][batch], lambda worth, r=returns: worth - r, rate)
    counts = lessons["options"]
    starts = np.cumsum(counts) - counts
    for batch in batches(len(counts), 192, luck):
        sizes = counts[batch]
        firsts = np.cumsum(sizes) - sizes
        rows = np.repeat(starts[batch] - firsts, sizes) + np.arange(sizes.sum())

        def error_of(worth: Array, rows: Array = rows, sizes: Array = sizes, firsts: Array = firsts) -> Array:
            error = worth - lessons["labels"][rows]
            sums = np.add.reduceat(np.stack([np.nansum(error, 1), (~np.isnan(error)).sum(1)], dtype="f4"), firsts, 1)
            return error - 0.95 * np.repeat(sums[0] / sums[1].clip(1), sizes)[:, None]

        learners["judge"].step(lessons["judged"][rows], error_of, rate)


def save(learners: dict[str, Learner], done: int) -> None:
    arrays = {f"{name}{at}": layer for name, each in learners.items() for at, layer in enumerate(each.average)}
    CHECKPOINT.parent.mkdir(exist_ok=True)
    np.savez(CHECKPOINT, done=done, **arrays)
    np.savez_compressed(WEIGHTS, **{key: layer.astype("f2") for key, layer in arrays.items() if "critic" not in key})


def main(rounds: int) -> None:
    stored = dict(np.load(CHECKPOINT)) if CHECKPOINT.exists() else {"done": 0}
    luck, learners = np.random.default_rng(int(stored["done"])), {}
    for name, sizes in SHAPES.items():
        fresh = [
            luck.normal(0, inputs**-0.5, (inputs + 1, outputs)).astype("f4") for inputs, outputs in pairwise(sizes)
        ]
        fresh[-1] *= 0.05
        learners[name] = Learner([stored.get(f"{name}{at}", layer) for at, layer in enumerate(fresh)])
    networks, terms = Networks(**{name: each.network for name, each in learners.items()}), Terms(luck)
    for number in range(int(stored["done"]) + 1, rounds + 1):
        left = 1 - number / rounds
        played = Round(networks, terms, HANDS_A_ROUND, luck, explore=0.15 + 0.15 * left)
        teach(learners, played.play(), 1e-3 * (0.04 + left), luck)
        for learner in learners.values():
            learner.settle(max(0.05, min(1, 5 / number)))
        if number % 20 == 0:
            save(learners, number)
            edges = [played.result[played.style[:, ::-1] == style].mean() for style in range(1, 5)]
            print(
                f"Round {number}: {played.length.mean() / 2:.1f} turns; against each style",
                np.round(edges, 2),
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else ROUNDS)
