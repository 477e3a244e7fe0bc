"""Django's SQLite backend, with a queue for the database's one write lock.

Left alone, SQLite's writers do not queue. Each sleeps and tries again, less often the longer it has waited, so one can
miss its chance many times. Here only the first in line tries, and the rest wait for a lock on a file.
"""

import fcntl
import os
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from django.db.backends.sqlite3 import base

WRITES = "BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE"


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
            fcntl.flock(queue, fcntl.LOCK_EX)
            return execute(sql, *details)
        finally:
            fcntl.flock(queue, fcntl.LOCK_UN)  # Closing is not enough if another thread has forked meanwhile.
            os.close(queue)
