"""The orca's small neural networks. `python -m tuning.orca` sets their weights."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("weights.npz")


class Network(NamedTuple):
    layers: list[Floats]
    """Each has its bias as its last row."""

    def activations(self, rows: Floats) -> list[Floats]:
        flow = [rows]
        for layer in self.layers:
            signal = flow[-1] @ layer[:-1]
            signal += layer[-1]
            flow.append(signal if layer is self.layers[-1] else np.maximum(signal, 0, out=signal))
        return flow

    def __call__(self, rows: Floats) -> Floats:
        return self.activations(rows)[-1]


@cache
def trained(name: str, weights: Path = WEIGHTS) -> Network:
    """The `glance` at and the `reader` of the opponent's hand, or the `judge` of positions."""
    with np.load(weights) as stored:
        return Network([stored[key].astype(np.float32) for key in sorted(stored) if key.startswith(name)])
