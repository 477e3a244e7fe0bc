"""Train house:orca: `python -m tuning.orca [ROUNDS]`, with the extra `tuning` installed.

Four networks learn from the same hands. The glance and the reader learn the opponent's cards from the public log. The
critic, which is not shipped, sees both hands and learns by temporal differences what a position is worth. The judge
sees only what a player does, and learns the critic's worth of each option. All the options of a decision share their
hidden cards, so the differences between them come with little noise, and those are what the judge is mostly taught.

A round takes about four CPU seconds.
"""

import sys
from collections import deque
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from tuning.learner import Array, Learner, batches, fresh_layers
from tuning.orca.positions import CRITICISED, JUDGED
from tuning.orca.self_play import STYLES, Networks, Round, TermsPool
from upcard_kit.house.orca.beliefs import DRAWS, SHEDS_HELD, by_kind, first_clues, second_clues
from upcard_kit.house.orca.options import WEIGHTS

HANDS_A_ROUND = 1024
ROUNDS = 1700
REMEMBERED, REVISED = 30, 1
"""Playing costs far more than learning, so each round also goes over one of the recent rounds again."""
SHAPES = {
    "glance": (65, 48, 24, SHEDS_HELD),
    "reader": (105, 56, 32, DRAWS),
    "judge": (JUDGED + 39, 224, 80, 2),
    "critic": (CRITICISED + 39 + len(STYLES) - 1, 208, 80, 1),
}
CHECKPOINT = Path("build/orca.npz")
"""A run carries on from here, if it exists."""


def teach_reading(learners: dict[str, Learner], lessons: dict[str, Array], rate: float, rng: Generator) -> None:
    for batch in batches(len(lessons["signs"]), 40, rng):
        marks, signs = lessons["marks"][batch].transpose(1, 0, 2), lessons["signs"][batch]
        truth = lessons["truths"][batch].reshape(-1, DRAWS)
        glanced = learners["glance"].step(
            first_clues(marks, signs), partial(surprise, truth[:, :SHEDS_HELD], 0), rate / 3
        )
        before = np.pad(glanced, [(0, 0), (0, DRAWS - SHEDS_HELD)])
        learners["reader"].step(second_clues(marks, signs, by_kind(glanced)), partial(surprise, truth, before), rate)


def surprise(truth: Array, before: Array | int, odds: Array) -> Array:
    return (1 + np.tanh((before + odds) / 2)) / 2 - truth


def teach(learners: dict[str, Learner], lessons: dict[str, Array], rate: float, rng: Generator) -> None:
    for batch in batches(len(lessons["returns"]), 512, rng):
        returns = lessons["returns"][batch]
        learners["critic"].step(lessons["criticised"][batch], lambda worth, r=returns: worth - r, rate)
    counts = lessons["options"]
    starts = np.cumsum(counts) - counts
    for batch in batches(len(counts), 192, rng):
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
    rng, learners = np.random.default_rng(int(stored["done"])), {}
    for name, sizes in SHAPES.items():
        fresh = fresh_layers(sizes, rng)
        learners[name] = Learner([stored.get(f"{name}{at}", layer) for at, layer in enumerate(fresh)])
    networks, terms = Networks(**{name: each.network for name, each in learners.items()}), TermsPool(rng)
    recent: deque[dict[str, Array]] = deque(maxlen=REMEMBERED)
    for number in range(int(stored["done"]) + 1, rounds + 1):
        left = 1 - number / rounds
        played = Round(networks, terms, HANDS_A_ROUND, rng, explore=0.08 + 0.12 * left)
        lessons, rate = played.play(), 4e-4 * (0.03 + left)
        teach_reading(learners, lessons, 3 * rate, rng)
        if number % 50 == 1 and left > 0.4:
            learners["judge"].revive(lessons["judged"], rng)
            learners["critic"].revive(lessons["criticised"], rng)
        for index in rng.permutation(len(recent))[:REVISED]:
            teach(learners, recent[index], rate, rng)
        teach(learners, lessons, rate, rng)
        recent.append(lessons)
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
