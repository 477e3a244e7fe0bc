"""A small neural network that says what a position is worth. `python -m tuning.shark` sets its weights."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from upcard_kit.house.shark.beliefs import Floats

WEIGHTS = Path(__file__).with_name("weights.json")

PLAY_ON, KNOCK, DRAW = range(3)
"""Its outputs: the worth of playing on or of knocking after a discard, and of drawing from the stock."""


@dataclass
class Judgement:
    holds: Floats
    wants: Floats
    layers: list[Floats]
    """Each has its bias as its last row."""

    def activations(self, rows: Floats) -> list[Floats]:
        flow = [rows]
        for layer in self.layers[:-1]:
            flow.append((flow[-1] @ layer[:-1] + layer[-1]).clip(0))
        return [*flow, flow[-1] @ self.layers[-1][:-1] + self.layers[-1][-1]]

    def worth(self, rows: list[list[float]]) -> Floats:
        return self.activations(np.array(rows, dtype=float))[-1]


@cache
def tuned() -> Judgement:
    stored = json.loads(WEIGHTS.read_text())
    return Judgement(np.array(stored["holds"]), np.array(stored["wants"]), [*map(np.array, stored["layers"])])
