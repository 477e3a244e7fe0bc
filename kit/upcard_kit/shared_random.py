"""Giving each table its own state of the generators that a process shares, as if its game were played alone.

Swapping a state takes as long as a simple bot's move, so it is done only for the modules that the bot imports.
"""

from __future__ import annotations

import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from upcard_kit.bot import reseed_shared


class SharedRandom:
    """An importer of `random` too. It hides the kit's own import, to learn whether the bot makes one."""

    def __init__(self) -> None:
        self.seeds: dict[int, int] = {}
        """Of each table's game."""
        self.table = 0
        """The one being played."""
        self._holder = 0
        """The one whose states the generators are in."""
        self._states: dict[tuple[int, str], Any] = {}
        del sys.modules["random"]
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name == "numpy.random" and (spec := PathFinder.find_spec(name, path)):
            self._seed_once_loaded(spec.loader)
            return spec
        return ModuleSpec(name, self) if name == "random" else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return random

    def exec_module(self, module: ModuleType) -> None:
        self.move_to(self.table)
        self._states = {key: state for key, state in self._states.items() if key[1] != "random"}
        random.seed(self.seeds.get(self.table, 0))

    def _seed_once_loaded(self, loader: Any) -> None:
        """NumPy imports its generator at the first use of `np.random`, which is often in the middle of a game."""
        self.move_to(self.table)
        load = loader.exec_module

        def seeded(module: ModuleType) -> None:
            load(module)
            module.seed(self.seeds.get(self.table, 0) % 2**32)

        loader.exec_module = seeded

    def start_again(self) -> None:
        """Put every table's generators back as its game's seed left them."""
        self._states.clear()
        reseed_shared(self.seeds.get(self._holder, 0))

    def move_to(self, table: int) -> None:
        if table == self._holder:
            return
        if "random" in sys.modules:
            self._states[self._holder, "random"] = random.getstate()
            if state := self._states.pop((table, "random"), None):
                random.setstate(state)
            else:
                random.seed(self.seeds.get(table, 0))
        if "numpy.random" in sys.modules:
            numpy = sys.modules["numpy.random"]
            self._states[self._holder, "numpy"] = numpy.get_state(legacy=False)
            if state := self._states.pop((table, "numpy"), None):
                numpy.set_state(state)
            else:
                numpy.seed(self.seeds.get(table, 0) % 2**32)
        self._holder = table


def snapshot(own: random.Random) -> tuple[Any, ...]:
    """The states of a bot's generator and the shared ones, which compare equal while nothing draws from them."""
    numpy = sys.modules.get("numpy.random")
    name, key, *rest = numpy.get_state() if numpy else ("", None)
    shared = "random" in sys.modules and random.getstate()
    return own.getstate(), shared, numpy and (name, tuple(key.tolist()), *rest)  # type: ignore[union-attr]
