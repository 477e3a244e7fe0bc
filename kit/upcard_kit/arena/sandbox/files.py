"""A Landlock ruleset under which nothing is writable and little is readable."""

import ctypes
import functools
import os
import site
import struct
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from upcard_kit.arena.faults import PlatformFault
from upcard_kit.arena.programs import Command

# From landlock(7). The numbers are the same on every architecture.
_CREATE_RULESET, _ADD_RULE, _RULE_PATH_BENEATH = 444, 445, 1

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
    """Build the ruleset for one bot and return its descriptor, which the launcher applies and the caller closes.

    The `landlock` package says which rights this kernel can restrict. The system calls are made here because its
    `Ruleset` can only be applied in the process that built it.
    """
    try:
        from landlock import FSAccess
    except ImportError:
        raise PlatformFault("The Python package `landlock` is missing: install Upcard again.") from None
    ctypes.set_errno(0)  # The library reads errno after calls that succeed, too.
    try:
        restricted = struct.pack("=Q", FSAccess.all())
        descriptor = _syscall(_CREATE_RULESET, restricted, len(restricted), 0)
    except (OSError, ValueError) as error:
        raise PlatformFault(NO_LANDLOCK.format(cause=os.strerror(ctypes.get_errno()))) from error
    read = FSAccess.READ_FILE | FSAccess.EXECUTE
    try:
        folders, files = _runtime_paths((*SYSTEM, *command.readable), tuple(command.unreadable))
        _allow(descriptor, [folder, *folders], read | FSAccess.READ_DIR)
        _allow(descriptor, files, read)
        _allow(descriptor, [path for path in command.listable if path.is_dir()], FSAccess.READ_DIR)
    except OSError:
        _runtime_paths.cache_clear()  # The runtime may have been upgraded.
        os.close(descriptor)
        raise
    return descriptor


def _allow(ruleset: int, paths: Iterable[Path | str], access: int) -> None:
    for path in paths:
        beneath = os.open(path, os.O_PATH)
        try:
            _syscall(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, struct.pack("=Qi", access, beneath), 0)
        finally:
            os.close(beneath)


def _syscall(*arguments: int | bytes) -> int:
    result: int = _libc().syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


@functools.cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


@functools.cache
def _runtime_paths(readable: tuple[Path, ...], unreadable: tuple[Path, ...]) -> tuple[list[str], list[str]]:
    """Return a runtime's readable folders and files. Cached, as finding them costs a fifth of a bot's start."""
    paths = set(_without_secrets(readable, unreadable))  # Python's library is reached twice, as it lies in `lib`.
    return [str(path) for path in paths if path.is_dir()], [str(path) for path in paths if not path.is_dir()]


def _without_secrets(paths: Iterable[Path], unreadable: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield paths that cover `paths`, except for `unreadable`, Upcard, its data and other installed packages.

    Landlock can only allow. So a folder that holds a secret is replaced by its other children.
    """
    bases = [sys.base_prefix, sys.base_exec_prefix]
    around_kit = Path(__file__).parents[3]
    checkout = around_kit.parent if around_kit.name == "kit" else None
    secrets = [around_kit, checkout, *site.getsitepackages(bases), os.environ.get("UPCARD_DATA"), *unreadable]
    closed = {Path(secret).resolve() for secret in secrets if secret and Path(secret).exists()}
    above = {parent for secret in closed for parent in secret.parents}
    pending = list({path.resolve() for path in paths if os.access(path, os.R_OK)})
    while pending:
        path = pending.pop()
        if path in above:
            pending += [child for child in path.iterdir() if not child.is_symlink()]
        elif path not in closed:
            yield path
