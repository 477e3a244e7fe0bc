"""Seed the global generators of `random` and `numpy.random`, and keep a separate state of each for every table.

NumPy is slow to import and most bots do not use it, so its generator is handled only once a bot has imported it.
"""

from __future__ import annotations

import random
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_MAY_REACH_RANDOM = re.compile(rb"random(?<!\.random)|exec")
"""Matches an import of the module, and `exec`, which can run another file unseen. `self.random` does not match."""


def seed(value: int) -> None:
    """Seed both generators, so that a duel repeats exactly even if a bot uses them."""
    random.seed(value)
    _seed_numpy(value)


def load_numpy_generator() -> None:
    """Import `numpy.random` if NumPy is in use. Otherwise NumPy imports it on first use, too late for `seed`."""
    if "numpy" in sys.modules:
        import_module("numpy.random")


def snapshot(own: random.Random) -> tuple[object, ...]:
    """Return the states of a bot's own generator and the global ones. Two are equal if none was used in between."""
    states = own.getstate(), random.getstate()
    if numpy := _numpy_random():
        name, key, *rest = numpy.get_state()
        return (*states, name, key.tobytes(), *rest)
    return states


class TableStates:
    """Swaps the generators' states as a bot's process moves between tables, as if each game were played alone.

    A swap takes as long as a simple bot's move, which would undo the gain from several tables. So swapping starts
    only when the bot could reach a generator: if its file names `random`, or once it imports a module outside the kit.

    Make this before the bot's file is run, so that numbers generated at import are the same in every process.
    """

    def __init__(self, entry: str) -> None:
        self._table = 0
        self._seeds: dict[int, int] = {}
        self._saved: dict[int, tuple[Any, Any]] = {}
        with open(entry, "rb") as file:  # noqa: PTH123 (pathlib is slow to import)
            self._swapping = bool(_MAY_REACH_RANDOM.search(file.read()))
        seed(0)
        sys.meta_path.insert(0, _ImportHook(self))

    @property
    def game_seed(self) -> int:
        return self._seeds.get(self._table, 0)

    def start_game(self, table: int, game_seed: int) -> None:
        self.switch_to(table)
        self._seeds[table] = game_seed
        seed(game_seed)

    def start_swapping(self) -> None:
        if not self._swapping:
            self._swapping = True
            self.rewind()

    def switch_to(self, table: int) -> None:
        left, self._table = self._table, table
        if table == left or not self._swapping:
            return
        numpy = _numpy_random()
        self._saved[left] = random.getstate(), numpy and numpy.get_state(legacy=False)
        python_state, numpy_state = self._saved.pop(table, (None, None))
        if python_state:
            random.setstate(python_state)
        else:
            random.seed(self.game_seed)
        if numpy and numpy_state:
            numpy.set_state(numpy_state)
        else:
            _seed_numpy(self.game_seed)

    def rewind(self) -> None:
        """Put every table's generators back to the start of its game."""
        self._saved.clear()
        seed(self.game_seed)


class _ImportHook:
    """Starts the swapping before a module outside the kit is imported, and seeds `numpy.random` once it has been.

    NumPy seeds its global generator from the system's entropy on the first use of `np.random`, which is often in
    the middle of a game, and it has no setting for that seed. Importing NumPy for every bot instead would add a
    tenth of a second to every start.
    """

    def __init__(self, states: TableStates) -> None:
        self._states = states

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        states = self._states
        if not name.startswith("upcard_kit."):
            states.start_swapping()
        if name != "numpy.random" or not (spec := PathFinder.find_spec(name, path)) or not spec.origin:
            return None

        class SeedingLoader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                super().exec_module(module)
                _seed_numpy(states.game_seed)

        spec.loader = SeedingLoader(name, spec.origin)
        return spec


def _numpy_random() -> ModuleType | None:
    return sys.modules.get("numpy.random")


def _seed_numpy(value: int) -> None:
    if numpy := _numpy_random():
        numpy.seed(value % 2**32)
