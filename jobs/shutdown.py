"""Tell a worker's jobs that it is shutting down, so that they are handed back at once.

Jobs run in the pool's processes. A signal reaches those whether they were forked or, as on macOS, spawned.
It is SIGURG because the pool takes the usual ones for itself, and ends the process on them.
"""

import os
import signal
from contextlib import suppress
from typing import Any

from celery import signals

_asked = False
_pool: Any = None


def asked() -> bool:
    return _asked


def _ask(*details: object) -> None:
    global _asked
    _asked = True


@signals.worker_process_init.connect
def _listen(**details: Any) -> None:
    signal.signal(signal.SIGURG, _ask)


@signals.worker_ready.connect
def _note_the_pool(sender: Any, **details: Any) -> None:
    global _pool
    _pool = sender.pool


@signals.worker_shutting_down.connect
def _tell_the_pool(**details: Any) -> None:
    _ask()
    for process in _pool.info["processes"] if _pool else ():
        with suppress(ProcessLookupError):
            os.kill(process, signal.SIGURG)
