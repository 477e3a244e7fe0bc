"""Each of a bot's processes has a copy of its files to itself.

A file remembers being read, in its access time and in the page cache. Through a file that both legs of a
block could read, the first would tell the second which cards the opponent holds.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from upcard_kit.arena.faults import PlatformFault
from upcard_kit.arena.programs import Program

SCRATCH = "scratch-"


@contextmanager
def private_copy(program: Program) -> Iterator[Program]:
    """The copy lies beside the original: the system's temporary folder may be small, or forbid programs."""
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(scratch_in(program.folder.parent)) / "bot"
            _copy(program.folder, folder)
        except OSError as error:
            raise PlatformFault(f"A bot's files could not be copied: {error}.") from error
        yield replace(program, folder=folder)


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """A temporary folder, locked for as long as its maker lives."""
    with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=parent) as scratch, _lock(Path(scratch)):
        yield Path(scratch)


def is_abandoned(scratch: Path) -> bool:
    try:
        with _lock(scratch):
            return True
    except BlockingIOError:
        return False


@contextmanager
def _lock(folder: Path) -> Iterator[None]:
    import fcntl  # Windows has none, and can play house bots without.

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _copy(source: Path, target: Path) -> None:
    """`copytree` would carry folders' times over, and hide a full disk in a list of errors."""
    target.mkdir()
    for path in source.iterdir():
        (_copy if path.is_dir() else shutil.copy)(path, target / path.name)
