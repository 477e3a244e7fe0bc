"""Fit a small network by gradient descent."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from upcard_kit.house.networks import Network

Array = np.ndarray


def fresh_layers(sizes: Sequence[int], rng: np.random.Generator) -> list[Array]:
    layers = [rng.normal(0, inputs**-0.5, (inputs + 1, outputs)).astype("f4") for inputs, outputs in pairwise(sizes)]
    layers[-1] *= 0.05
    return layers


class _Adam:
    """Adam for one layer, run in the eigenbasis of its gradients, since many inputs are strongly correlated."""

    def __init__(self, layer: Array) -> None:
        self.mean, self.square, self.steps = 0 * layer, 0 * layer, 0
        self.axes, self.spread = np.eye(len(layer), dtype="f4"), np.zeros((len(layer), len(layer)), "f4")

    def of(self, slope: Array) -> Array:
        if self.steps % 8 == 0:
            self.spread += 0.02 * (slope @ slope.T - self.spread)
        if self.steps % 512 == 0 or self.steps in (16, 64, 192):
            axes = np.linalg.eigh(self.spread)[1]
            rotation, self.axes = axes.T @ self.axes, axes
            self.mean, self.square = rotation @ self.mean, rotation**2 @ self.square
        slope, self.steps = self.axes.T @ slope, self.steps + 1
        # The small constants keep a dead unit's numbers from becoming subnormal, which is very slow.
        self.mean += 0.1 * (slope + 1e-12 - self.mean)
        self.square += 0.005 * (slope * slope + 1e-14 - self.square)
        return self.axes @ (self.mean / np.sqrt(self.square)) * (1 - 0.995**self.steps) ** 0.5


class Learner:
    """A network in training, and a slow average of its weights, which is what ships."""

    def __init__(self, layers: list[Array]) -> None:
        self.network, self.average = Network(layers), [layer.copy() for layer in layers]
        self.optimisers = [_Adam(layer) for layer in layers]

    def step(self, rows: Array, error_of: Callable[[Array], Array], rate: float) -> Array:
        """Take one step on these rows, and return the network's output for them from before the step."""
        flow = self.network.activations(rows)
        error = np.nan_to_num(error_of(flow[-1])) / np.float32(len(rows))
        for index, layer in reversed(list(enumerate(self.network.layers))):
            slope = np.vstack([flow[index].T @ error, error.sum(axis=0)])
            if index:
                error = error @ layer[:-1].T
                error *= flow[index] > 0
            layer -= rate * (self.optimisers[index].of(slope) + 0.02 * layer)
        return flow[-1]

    def revive(self, rows: Array, rng: np.random.Generator) -> None:
        """Reinitialise each unit that these rows hardly ever activate. Otherwise most of a layer dies."""
        layers = self.network.layers
        for index in range(len(layers) - 1):
            inputs, units = self.network.activations(rows)[index : index + 2]
            dead = (units > 0).mean(axis=0) < 0.003
            weights = rng.normal(0, len(inputs.T) ** -0.5, (len(inputs.T), dead.sum()))
            for each in (layers, self.average):
                each[index][:, dead] = np.vstack([weights, -inputs.mean(axis=0) @ weights])
                each[index + 1][:-1][dead] = 0
            for square in (self.optimisers[index].square.T, self.optimisers[index + 1].square):
                np.maximum(square, square.mean(axis=0) / 4, out=square)

    def settle(self, share: float) -> None:
        for average, layer in zip(self.average, self.network.layers, strict=True):
            average += share * (layer - average)


def batches(count: int, size: int, rng: np.random.Generator) -> list[Array]:
    return np.array_split(rng.permutation(count), max(count // size, 1))
