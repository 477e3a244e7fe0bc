"""Give each of a bot's processes a private copy of its files.

Reading a file leaves traces in its access time and in the page cache. If both legs of a block shared a file, the
first could use those traces to tell the second which cards the opponent holds.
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
    """Copy the bot to a folder beside the original, since the system's temporary folder may be small or noexec."""
    with ExitStack() as stack:
        try:
            folder = stack.enter_context(scratch_in(program.folder.parent)) / "bot"
            _copy(program.folder, folder)
        except OSError as error:
            raise PlatformFault(f"A bot's files could not be copied: {error}.") from error
        yield replace(program, folder=folder)


@contextmanager
def scratch_in(parent: Path) -> Iterator[Path]:
    """Make a temporary folder that stays locked while this process lives, so that `is_abandoned` can tell."""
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
    import fcntl  # Imported here because Windows lacks it, and must still play house bots.

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _copy(source: Path, target: Path) -> None:
    """Copy a folder. `copytree` would keep the folders' access times, and hide a full disk in a list of errors."""
    target.mkdir()
    for path in source.iterdir():
        (_copy if path.is_dir() else shutil.copy)(path, target / path.name)
