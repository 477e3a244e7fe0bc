"""The names under which the first release had the kit: `bots.kit`, `bots.house` and `games.gin`.

Each is another name for today's module, not a copy, so a class is the same class under both.
"""

from __future__ import annotations

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

MOVED = {"bots.kit": "upcard_kit", "bots.house": "upcard_kit.house", "games.gin": "upcard_kit.gin"}


class OldNames:
    """Finds and loads the old names, except where an author has a module of that name."""

    def __init__(self) -> None:
        self.apps: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name in ("bots", "games"):
            spec = PathFinder.find_spec(name) or ModuleSpec(name, None)
            if spec.submodule_search_locations is None:  # Even an author's bots.py must be able to hold `kit`.
                spec.submodule_search_locations = []
            return spec
        parent, _, child = name.rpartition(".")
        if name in MOVED and (parent in self.apps or not PathFinder.find_spec(name, path)):
            return ModuleSpec(name, self, loader_state=MOVED[name])  # type: ignore[arg-type]
        real = getattr(sys.modules.get(parent), "__name__", parent)
        if real != parent and real.partition(".")[0] == "upcard_kit":
            return ModuleSpec(name, self, loader_state=f"{real}.{child}")  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)


_finder = OldNames()


def answer_to_old_names(*apps: str) -> None:
    """Make the old names importable. The site's apps name themselves: a folder that an upgrade left is no author's."""
    _finder.apps.update(apps)
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
