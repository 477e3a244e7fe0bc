"""Seed the global generators of `random` and `numpy.random`, and keep a separate state of each for every table.

NumPy is slow to import and most bots do not use it, so its generator is handled only once a bot has imported it.
"""

from __future__ import annotations

import random
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any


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

    Make it before the bot's file is run, so that numbers generated at import are the same in every process.
    """

    def __init__(self) -> None:
        self._table = 0
        self._seeds: dict[int, int] = {}
        self._saved: dict[int, tuple[Any, Any]] = {}
        seed(0)
        sys.meta_path.insert(0, _NumPyImportHook(lambda: _seed_numpy(self._seed)))

    def start_game(self, table: int, game_seed: int) -> None:
        self.switch_to(table)
        self._seeds[table] = game_seed
        seed(game_seed)

    def switch_to(self, table: int) -> None:
        if table == self._table:
            return
        numpy = _numpy_random()
        self._saved[self._table] = random.getstate(), numpy and numpy.get_state(legacy=False)
        self._table = table
        python_state, numpy_state = self._saved.pop(table, (None, None))
        if python_state:
            random.setstate(python_state)
        else:
            random.seed(self._seed)
        if numpy and numpy_state:
            numpy.set_state(numpy_state)
        elif numpy:
            _seed_numpy(self._seed)

    def rewind(self) -> None:
        """Put every table's generators back to the start of its game."""
        self._saved.clear()
        seed(self._seed)

    @property
    def _seed(self) -> int:
        return self._seeds.get(self._table, 0)


class _NumPyImportHook:
    """Calls `imported` as soon as `numpy.random` has been imported.

    NumPy seeds its global generator from the system's entropy on the first use of `np.random`, which is often in
    the middle of a game, and it has no setting for that seed. Importing NumPy for every bot instead would add a
    tenth of a second to every start.
    """

    def __init__(self, imported: Callable[[], None]) -> None:
        self._imported = imported

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name != "numpy.random" or not (spec := PathFinder.find_spec(name, path)) or not spec.origin:
            return None
        imported = self._imported

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                super().exec_module(module)
                imported()

        spec.loader = Loader(name, spec.origin)
        return spec


def _numpy_random() -> ModuleType | None:
    return sys.modules.get("numpy.random")


def _seed_numpy(value: int) -> None:
    if numpy := _numpy_random():
        numpy.seed(value % 2**32)
