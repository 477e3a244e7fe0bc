"""Explain to an author why a bot's process ended."""

import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager

from upcard_kit.arena.limits import Limits

_ERROR_LINE = re.compile(r"^(?:Exception in thread .*? )?([\w.$]*(?:Error|Exception|BdbQuit)\b.*)", re.MULTILINE)
_OLD_IMPORT = (
    r"No module named '(bots(\.kit|\.house)?|games(\.gin)?)'|cannot import name '(kit|house|gin)' from '(bots|games)'"
)
_NEW_IMPORTS = (
    "Import upcard_kit in place of bots.kit, upcard_kit.house in place of bots.house, "
    "and upcard_kit.gin in place of games.gin."
)
_HINTS = {
    r"MemoryError|out of memory|insufficient memory|Cannot allocate memory|bad_alloc|allocation .*failed": (
        "It ran out of memory: the limit is {limits.memory_mb} MB."
    ),
    r"can't start new thread|unable to create native thread": (
        "A bot may run {limits.threads} threads, whose stacks count towards its {limits.memory_mb} MB of memory."
    ),
    r"Permission denied.*upcard_kit/.*/weights\.": (
        "This contest does not let an entry use the shark, the orca or the review's networks."
    ),
    r"Operation not permitted|Permission denied|\bEPERM\b|\bEACCES\b|AccessDenied|UnknownHost|gaierror": (
        "The sandbox lets a bot read its own folder and nothing more: it cannot write files, use the network, "
        "or start or signal processes."
    ),
    r"BdbQuit": "To stop at a breakpoint, play it with `upcard duel --in-process`.",
    _OLD_IMPORT: _NEW_IMPORTS,
    r"ModuleNotFoundError": (
        "A Python bot can import the standard library, NumPy, the kit and its own modules, and in the sandbox "
        "only those further packages that the site lists on its Bots page."
    ),
}
_LOCAL_HINTS = _HINTS | {
    r"ModuleNotFoundError": (
        "Install the package with pip. In the sandbox, a bot can import it only if you also name it in "
        "UPCARD_BOT_PACKAGES, as in UPCARD_BOT_PACKAGES=scipy,scikit-learn."
    ),
}


def describe(status: int, log: str, limits: Limits, *, local: bool = False) -> str:
    """The reason for a forfeit, from the exit status and the end of the log."""
    if status >= 0:
        reason = f"Your bot exited with status {status} before it had answered."
    else:
        reason = f"Your bot crashed: {signal.strsignal(-status)} (signal {-status})."
    errors = _ERROR_LINE.findall(log)
    if status != 0 and errors:
        reason = f"Your bot crashed: {_printable(errors[-1]).rstrip('.')}."
    evidence = errors[-1] if errors else log
    for pattern, hint in (_LOCAL_HINTS if local else _HINTS).items():
        if status != 0 and re.search(pattern, evidence, re.IGNORECASE):
            return f"{reason} {hint.format(limits=limits)}"
    return reason


@contextmanager
def naming_new_imports() -> Iterator[None]:
    """Add the hint about imports to the error of a bot that plays in this process."""
    try:
        yield
    except ImportError as error:
        if re.search(_OLD_IMPORT, str(error)):
            error.add_note(_NEW_IMPORTS)
        raise


def _printable(line: str) -> str:
    return "".join(character if character.isprintable() else " " for character in line[:300]).strip()
