"""Django's SQLite backend, with a queue for the database's one write lock.

Left alone, SQLite's writers do not queue. Each sleeps and tries again, less often the longer it has waited, so one can
miss its chance many times. Here only the writer that has a lock on a file tries, and the rest have equal chances of it.
"""

import fcntl
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any

from django.db.backends.sqlite3 import base

WRITES = "BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE"
RETRY_SECONDS = 0.004
LONGEST_WAIT = 5
"""Seconds, after which a writer tries out of turn. The one that is first may belong to a suspended process."""


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._for_life = ExitStack()
        self._for_life.enter_context(self.execute_wrapper(self._execute_in_turn))

    def _execute_in_turn(self, execute: Callable[..., Any], sql: str, *details: Any) -> Any:
        if self.connection.in_transaction or not sql.startswith(WRITES):
            return execute(sql, *details)
        queue = os.open(f"{self.settings_dict['NAME']}-queue", os.O_RDONLY | os.O_CREAT, 0o644)
        try:
            _wait_to_be_first(queue)
            return execute(sql, *details)
        finally:
            fcntl.flock(queue, fcntl.LOCK_UN)  # Closing is not enough if another thread has forked meanwhile.
            os.close(queue)


def _wait_to_be_first(queue: int) -> None:
    until = time.monotonic() + LONGEST_WAIT
    while time.monotonic() < until:
        with suppress(BlockingIOError):
            return fcntl.flock(queue, fcntl.LOCK_EX | fcntl.LOCK_NB)
        time.sleep(RETRY_SECONDS)
    return None
