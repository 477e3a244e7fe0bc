"""Telling an author why a bot's process ended."""

import re
import signal

from upcard_kit.arena.limits import Limits

_ERROR_LINE = re.compile(r"^(?:Exception in thread .*? )?([\w.$]*(?:Error|Exception|BdbQuit)\b.*)", re.MULTILINE)
_HINTS = {
    r"MemoryError|out of memory|insufficient memory|Cannot allocate memory|bad_alloc|allocation .*failed": (
        "It ran out of memory: the limit is {limits.memory_mb} MB."
    ),
    r"can't start new thread|unable to create native thread": (
        "A bot may run {limits.threads} threads, whose stacks count towards its {limits.memory_mb} MB of memory."
    ),
    r"Operation not permitted|Permission denied|\bEPERM\b|\bEACCES\b|AccessDenied|UnknownHost|gaierror": (
        "The sandbox lets a bot read its own folder and nothing more: it cannot write files, use the network, "
        "or start or signal processes."
    ),
    r"BdbQuit": "To stop at a breakpoint, play it with `upcard duel --in-process`.",
    r"ModuleNotFoundError": (
        "A Python bot can import the standard library, NumPy, the kit and its own modules, and in the sandbox "
        "only those further packages that the site lists on its Bots page."
    ),
}


def describe(status: int, log: str, limits: Limits) -> str:
    """The reason for a forfeit, from the exit status and the end of the log."""
    if status >= 0:
        reason = f"Your bot exited with status {status} before it had answered."
    else:
        reason = f"Your bot crashed: {signal.strsignal(-status)} (signal {-status})."
    errors = _ERROR_LINE.findall(log)
    if status != 0 and errors:
        reason = f"Your bot crashed: {_printable(errors[-1]).rstrip('.')}."
    evidence = errors[-1] if errors else log
    for pattern, hint in _HINTS.items():
        if status != 0 and re.search(pattern, evidence, re.IGNORECASE):
            return f"{reason} {hint.format(limits=limits)}"
    return reason


def _printable(line: str) -> str:
    return "".join(character if character.isprintable() else " " for character in line[:300]).strip()
