"""Read an untrusted file in a child process, with limits on time and memory.

A few kilobytes of zip can cost any parser minutes or gigabytes, in more ways than checks could list.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from upcard_kit.arena.cores import cores
from upcard_kit.arena.limits import MB

T = TypeVar("T")

PATIENCE = 20
"""How many times its CPU seconds a reader may take by the wall clock, for a busy machine."""

_CHILD = f"import pickle, sys; sys.path = pickle.load(sys.stdin.buffer); import {__name__} as it; it._answer()"
_OUT_OF_MEMORY = 12
_readers = threading.BoundedSemaphore(max(2, cores()))


class TooCostly(Exception):
    """The reader passed a limit. The message fits after "Reading FILE takes"."""


def quarantined(read: Callable[..., T], *arguments: object, seconds: float = 3, memory_mb: int = 400) -> T:
    """Return or raise what `read(*arguments)` does in a fresh interpreter, or raise `TooCostly`.

    The function, its arguments and its outcome must pickle. `seconds` is CPU time, counted once the function's
    module has been imported. This only limits cost and is not a sandbox: `read` must never run what it reads.
    """
    request = pickle.dumps(sys.path) + pickle.dumps((read, arguments, seconds, memory_mb))
    too_slow = TooCostly(f"more than {seconds:.0f} seconds")
    try:
        with _readers:
            child = subprocess.run(
                [sys.executable, "-P", "-c", _CHILD],
                input=request,
                capture_output=True,
                check=False,
                timeout=seconds * PATIENCE,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # NumPy takes a buffer for every core.
            )
    except subprocess.TimeoutExpired:
        raise too_slow from None
    if child.returncode == _OUT_OF_MEMORY:
        raise TooCostly(f"more than {memory_mb:,} MB of memory")
    if child.returncode < 0 and child.returncode == -signal.SIGPROF:
        raise too_slow
    if child.returncode:
        raise RuntimeError(f"A reader ended with status {child.returncode}.\n{child.stderr.decode(errors='replace')}")
    outcome: T
    outcome, error = pickle.loads(child.stdout)
    if error:
        raise error
    return outcome


def allow(seconds: float) -> None:
    """Add to a reader's CPU time before work of a known cost. Outside quarantine this does nothing."""
    if sys.platform != "win32" and (left := signal.getitimer(signal.ITIMER_PROF)[0]):
        signal.setitimer(signal.ITIMER_PROF, left + seconds)


def _answer() -> None:
    read, arguments, seconds, memory_mb = pickle.load(sys.stdin.buffer)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    _set_limits(seconds, memory_mb)
    try:
        answers.write(pickle.dumps(_outcome(read, arguments)))
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    answers.flush()
    os._exit(0)  # Skip the slow freeing of what was read.


def _outcome(read: Callable[..., object], arguments: tuple[Any, ...]) -> tuple[object, Exception | None]:
    try:
        return read(*arguments), None
    except MemoryError:
        raise
    except Exception as error:
        error.add_note(f"In the child process:\n{''.join(traceback.format_tb(error.__traceback__))}")
        return None, error


def _set_limits(seconds: float, memory_mb: int) -> None:
    """Limit CPU time and memory. Windows can do neither and macOS only the first, so the parent has a timeout."""
    with suppress(ImportError, ValueError):
        import resource

        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb * MB, memory_mb * MB))
