"""A duel in this process, where a debugger, a profiler and coverage can see the bots."""

from __future__ import annotations

import atexit
import os
import pkgutil
import reprlib
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from upcard_kit import loader
from upcard_kit.arena import blocks, crashes, duels, installer
from upcard_kit.arena.packaging import packages
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.reports import Report
from upcard_kit.bot import Bot, BotError, with_parameters
from upcard_kit.gin.rules import Rules, rules_of
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import HOUSE_BOTS, house_bot
from upcard_kit.workbench import command_lines
from upcard_kit.workbench.parameters import split_entry, split_parameters

Named = type[Bot] | str | os.PathLike[str]
"""A bot's class, "house:NAME", "cmd:COMMAND", or the path of a file, folder or zip. Text may end in parameters."""


class Result(dict[str, Any]):
    """What `upcard duel --json` prints. Each key is an attribute too: `result.win_rate.low`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"A result has no {name}. It has {', '.join(self)}.")
        return self[name]

    @classmethod
    def of(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return cls({key: cls.of(each) for key, each in value.items()})
        return [*map(cls.of, value)] if isinstance(value, list) else value


def duel(a: Named, b: Named, games: int = 200, seed: str | int | None = None, rules: Rules | str = "classic") -> Result:
    """Play `a` against `b` on duplicate deals. Python bots run here, with no sandbox, and their errors propagate.

    >>> duel("house:patient", "house:simple", games=20, seed="a").games
    20
    """
    if not isinstance(games, Integral) or games < 2 or games % 2:
        raise ValueError(f"games must be an even number, as each deal is played twice, not {reprlib.repr(games)}.")
    with seated(a) as first, seated(b) as second:
        terms = Terms((first, second), rules_of(rules), Seed.fresh() if seed is None else Seed.from_text(str(seed)))
        report = Report([bot.__name__ if isinstance(bot, type) else os.fspath(bot) for bot in (a, b)], terms, None)
        for block in duels.play(terms, int(games), blocks.BLOCK_GAMES, jobs=1, luck="auto"):
            report.add(block)
    result: Result = Result.of(report.to_dict())
    return result


def load_bot(bot: Named) -> type[Bot]:
    """Return the class of a Python bot that is named as for a duel, with its parameters set.

    >>> load_bot("house:simple").__name__
    'Simple'
    """
    files = ExitStack()
    atexit.register(files.close)  # A zip's data must stay unpacked for as long as the class can be used.
    found = files.enter_context(seated(bot))
    if not isinstance(found.source, str | type):
        raise BotError(f"{bot} is not a Python bot, so it has no class.")
    kind = with_parameters(house_bot(found.source) if isinstance(found.source, str) else found.source, found.parameters)

    def init_in_its_folder(self: Bot) -> None:
        with chdir(found.folder):
            kind.__init__(self)

    return type(kind.__name__, (kind,), {"__init__": init_in_its_folder})


@contextmanager
def seated(bot: Named) -> Iterator[Contestant]:
    """Yield a contestant. Python bots play in this process, a command line as it is, and the rest in the sandbox."""
    name, parameters = split_parameters(bot) if isinstance(bot, str) else (bot, {})
    with _seated(name) as found:
        yield replace(found, parameters=parameters)


@contextmanager
def _seated(bot: Named) -> Iterator[Contestant]:
    if isinstance(bot, type) and issubclass(bot, Bot):
        yield Contestant(loader.complete(bot))
    elif not isinstance(bot, str | os.PathLike):
        raise BotError(f'Give a subclass of Bot (not an instance), "house:NAME" or a path, not {reprlib.repr(bot)}.')
    elif isinstance(bot, str) and bot.startswith(command_lines.PREFIX):
        yield command_lines.contestant(bot)
    elif (name := os.fspath(bot)).startswith("house:"):
        house_bot(name.removeprefix("house:"))
        yield Contestant(name.removeprefix("house:"))
    elif name in HOUSE_BOTS and not Path(name).exists():
        raise BotError(f'There is no file or folder {name}. For the house bot, write "house:{name}".')
    else:
        path, entry = split_entry(name)
        package = packages.build(packages.read_path(path), entry)
        with tempfile.TemporaryDirectory(prefix="upcard-duel-") as scratch, crashes.naming_new_imports():
            yield in_process(path, package, Path(scratch, "bot"))


def in_process(path: Path, package: packages.Package, scratch: Path, *, sandboxed: bool = True) -> Contestant:
    """Make a contestant, from the author's own Python files if possible, so that tracebacks name them."""
    if package.runtime != "python":
        return Contestant(installer.install(package.data, scratch, sandboxed=sandboxed), sandboxed)
    if path.suffix == ".py":
        folder, entry = path.parent, path.name
    elif (path / package.entry).is_file():
        folder, entry = path, package.entry
    else:
        folder, entry = packages.unpack(package.data, scratch).folder, package.entry
    folder = folder.resolve()
    return Contestant(_load_apart(folder, entry), folder=folder)


def _load_apart(folder: Path, entry: str) -> type[Bot]:
    """Load a bot, then forget its own modules, since another version of it will have modules of the same names.

    Python keeps one module for each name, and removing it from `sys.modules` is the only way to import another.
    """
    before, homes = set(sys.modules), [str(folder), str((folder / entry).parent)]
    sys.path.insert(0, str(folder))
    try:
        with chdir(folder):
            return loader.load(str(folder / entry))
    finally:
        own = {module.name for module in pkgutil.iter_modules(homes)}
        for name in sys.modules.keys() - before:
            if name.partition(".")[0] in own - {"upcard_kit"}:
                del sys.modules[name]
