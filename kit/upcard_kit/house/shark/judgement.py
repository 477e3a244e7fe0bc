"""A small neural network that says what a position is worth. `python -m tuning.shark` sets its weights."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from upcard_kit.house.networks import Floats, Network

WEIGHTS = Path(__file__).with_name("weights.json")

PLAY_ON, KNOCK, DRAW = range(3)
"""Its outputs: the worth of playing on or of knocking after a discard, and of drawing from the stock."""


@dataclass
class Judgement:
    holds: Floats
    wants: Floats
    network: Network

    def worth(self, rows: list[list[float]]) -> Floats:
        return self.network(np.array(rows, dtype=float))


@cache
def tuned() -> Judgement:
    stored = json.loads(WEIGHTS.read_text())
    return Judgement(np.array(stored["holds"]), np.array(stored["wants"]), Network([*map(np.array, stored["layers"])]))
