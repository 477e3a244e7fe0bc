"""Fitting a small network by gradient descent."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from upcard_kit.house.orca.networks import Network

Array = np.ndarray


def fresh_layers(sizes: Sequence[int], luck: np.random.Generator) -> list[Array]:
    layers = [luck.normal(0, inputs**-0.5, (inputs + 1, outputs)).astype("f4") for inputs, outputs in pairwise(sizes)]
    layers[-1] *= 0.05
    return layers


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
