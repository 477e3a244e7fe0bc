"""The file wall: a Landlock ruleset under which nothing is writable and little is readable."""

import ctypes
import functools
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from upcard_kit.arena.faults import PlatformFault
from upcard_kit.arena.programs import Command

_TRIPLET = sysconfig.get_config_var("MULTIARCH") or "none"
SYSTEM = [
    *(Path(prefix, _TRIPLET) for prefix in ("/lib", "/usr/lib")),
    *map(Path, ("/lib64", "/usr/lib64", "/etc/ld.so.cache", "/dev/null", "/dev/random", "/dev/urandom")),
]
NO_LANDLOCK = (
    "This kernel does not offer Landlock ({cause}). Use Linux 5.13 or later with `landlock` in its `lsm=` "
    "boot parameter; in a container, use Docker 23 or later."
)


def ruleset(folder: Path, command: Command) -> int:
    """The descriptor of a ruleset for one bot, which the launcher applies and the caller closes."""
    try:
        from landlock import FSAccess, Ruleset
    except ImportError:
        raise PlatformFault("The Python package `landlock` is missing: install Upcard again.") from None

    ctypes.set_errno(0)  # The library reads errno after calls that succeed, too.
    try:
        rules = Ruleset()
    except (OSError, ValueError) as error:
        raise PlatformFault(NO_LANDLOCK.format(cause=os.strerror(ctypes.get_errno()))) from error
    descriptor: int = rules._fd  # The library has no public way to hand a ruleset to another process.
    read = FSAccess.READ_FILE | FSAccess.EXECUTE
    try:
        folders, files = _runtime_paths((*SYSTEM, *command.readable))
        rules.allow(folder, *folders, rules=read | FSAccess.READ_DIR)
        rules.allow(*files, rules=read)
        rules.allow(*filter(Path.is_dir, command.listable), rules=FSAccess.READ_DIR)
    except OSError:
        _runtime_paths.cache_clear()  # The runtime may have been upgraded.
        os.close(descriptor)
        raise
    return descriptor


@functools.cache
def _runtime_paths(readable: tuple[Path, ...]) -> tuple[list[str], list[str]]:
    """Its folders and its files. There are hundreds, and finding them took a fifth of a bot's start."""
    paths = list(_without_secrets(readable))
    return [str(path) for path in paths if path.is_dir()], [str(path) for path in paths if not path.is_dir()]


def _without_secrets(paths: Iterable[Path]) -> Iterator[Path]:
    """Cover `paths` but for Upcard, its data and other installed packages, which may lie beneath them.

    Landlock can only allow. So a folder that holds a secret is replaced by its other children.
    """
    bases = [sys.base_prefix, sys.base_exec_prefix]
    around_kit = Path(__file__).parents[3]
    checkout = around_kit.parent if around_kit.name == "kit" else None
    secrets = [around_kit, checkout, *site.getsitepackages(bases), os.environ.get("UPCARD_DATA")]
    closed = {Path(secret).resolve() for secret in secrets if secret and Path(secret).exists()}
    above = {parent for secret in closed for parent in secret.parents}
    pending = list({path.resolve() for path in paths if os.access(path, os.R_OK)})
    while pending:
        path = pending.pop()
        if path in above:
            pending += [child for child in path.iterdir() if not child.is_symlink()]
        elif path not in closed:
            yield path
