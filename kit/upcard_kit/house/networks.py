"""The small neural networks of the shark, the orca and the measure of luck."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


class Network(NamedTuple):
    """Dense layers with a rectifier after each but the last."""

    layers: list[Floats]
    """Each has its bias as its last row."""

    def activations(self, rows: Floats) -> list[Floats]:
        """Return the input, followed by the output of each layer."""
        flow = [rows]
        for layer in self.layers:
            signal = flow[-1] @ layer[:-1]
            signal += layer[-1]
            flow.append(signal if layer is self.layers[-1] else np.maximum(signal, 0, out=signal))
        return flow

    def __call__(self, rows: Floats) -> Floats:
        return self.activations(rows)[-1]


@cache
def trained(name: str, weights: Path) -> Network:
    """Load a network from an .npz file, in which its layers are called `name` followed by a digit."""
    with np.load(weights) as stored:
        return Network([stored[key].astype(np.float32) for key in sorted(stored) if key.startswith(name)])
