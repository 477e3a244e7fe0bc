"""Long work in short transactions. SQLite has one write lock for all leagues, and a hand must not wait long for it."""

import time
from collections.abc import Callable

from django.db import connection, transaction

from league.models import League

TURN_SECONDS = 0.3
GAP_SECONDS = 0.12
"""SQLite's writers do not queue: they try again every tenth of a second."""


def in_turns(league: League, step: Callable[[], bool]) -> None:
    """Repeat a small step under the league's lock until it answers False, for nothing left to do.

    Each step must leave the league sound, and find its own work, since others write in between.
    Inside a caller's transaction there is only the one turn.
    """
    while True:
        with transaction.atomic():
            league.lock()
            until = time.monotonic() + TURN_SECONDS
            while (more := step()) and time.monotonic() < until:
                pass
        if not more:
            return
        if not connection.in_atomic_block:
            time.sleep(GAP_SECONDS)
