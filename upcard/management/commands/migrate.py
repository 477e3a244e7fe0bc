import fcntl
from typing import Any

from django.conf import settings
from django.core.management.commands import migrate
from django.db import connection

from backups import sequences


class Command(migrate.Command):
    """Django's command, run by one process at a time, and keeping each table's count of ids."""

    def handle(self, *args: Any, **options: Any) -> None:
        if options["check_unapplied"]:  # It changes nothing, so it need not wait for a migration that is running.
            super().handle(*args, **options)
            return
        with (settings.UPCARD_DATA / "migrating").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            # SQLite changes a table by copying it, and the copy counts on from the highest surviving id.
            before = sequences.read() if connection.vendor == "sqlite" else {}
            try:
                super().handle(*args, **options)
            finally:
                if before:
                    sequences.advance(before)
