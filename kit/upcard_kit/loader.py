"""Load the bot from an author's file, and explain what is wrong if it cannot work."""

from __future__ import annotations

import os
import sys
from types import ModuleType

from upcard_kit.bot import Bot, BotError


def load(entry: str) -> type[Bot]:
    """Run the file as a module, beside its own modules, and return its one `Bot` subclass."""
    folder, filename = os.path.split(os.path.abspath(entry))  # noqa: PTH100 (pathlib is slow to import)
    sys.path.insert(0, folder)
    name = filename.removesuffix(".py")
    # A file may be called random.py without taking the place of what that name means.
    taken = name in {*sys.modules, *sys.stdlib_module_names} or not name.isidentifier()
    module = ModuleType("upcard_bot" if taken else name)
    module.__file__ = entry
    sys.modules[module.__name__] = module  # As for any import: dataclasses and pickle look a class's module up here.
    with open(entry, "rb") as file:  # noqa: PTH123
        exec(compile(file.read(), entry, "exec"), vars(module))
    return _only_bot(module, filename)


def _only_bot(module: ModuleType, filename: str) -> type[Bot]:
    found = {kind for kind in vars(module).values() if isinstance(kind, type) and issubclass(kind, Bot)}
    found = {kind for kind in found if kind.__module__ == module.__name__} or {
        kind for kind in found if kind.__module__ not in ("upcard_kit.bot", "upcard_kit.policy")
    }
    leaves = [kind for kind in found if not any(kind in other.__mro__[1:] for other in found)]
    if not leaves:
        raise BotError(f"{filename} has no bot. Write `from upcard_kit import Bot` and `class Mine(Bot):`.")
    if len(leaves) > 1:
        names = ", ".join(sorted(kind.__name__ for kind in leaves))
        raise BotError(f"{filename} has several bots: {names}. Keep one, and move the others to a module.")
    return complete(leaves[0])


def complete(kind: type[Bot]) -> type[Bot]:
    """Return the class, or raise `BotError` if it lacks a method that every bot needs."""
    for method in ("take_discard", "discard"):
        if getattr(kind, method) is getattr(Bot, method):
            raise BotError(f"{kind.__name__} has no method {method}(self, view). Add it.")
    return kind
