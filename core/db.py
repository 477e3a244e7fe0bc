"""Long work in short transactions. SQLite has one write lock for all leagues, and a hand must not wait long for it."""

import time
from collections.abc import Callable
from typing import Any

from django.db import connection, transaction
from django.db.models import Aggregate, JSONField, QuerySet

BATCH_SECONDS = 0.3
GAP_SECONDS = 0.12
"""A request may write several times, and should not wait for a whole batch each time."""


def in_batches(lock: Callable[[], object], step: Callable[[], bool]) -> None:
    """Repeat a small step under a lock, such as a league's, until it answers False, for nothing left to do.

    Each step must leave the data sound, and find its own work, since others write in between.
    Inside a caller's transaction there is only the one batch.
    """
    while True:
        with transaction.atomic():
            lock()
            until = time.monotonic() + BATCH_SECONDS
            while (more := step()) and time.monotonic() < until:
                pass
        if not more:
            return
        if not connection.in_atomic_block:
            time.sleep(GAP_SECONDS)


def ids_of(rows: QuerySet[Any]) -> list[int]:
    """Read many ids as one row. SQLite lets go of Python's lock for each row, and a busy thread may then keep it."""
    function = "json_group_array" if connection.vendor == "sqlite" else "jsonb_agg"
    return rows.aggregate(ids=Aggregate("pk", function=function, output_field=JSONField()))["ids"] or []
