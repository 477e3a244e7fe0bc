"""Run an import, or its undoing, in short transactions.

SQLite has one writer for the whole site, so the work keeps releasing the lock. Between transactions it holds a
lease on its `SheetImport`. If that runs out, the work has died, and `undo.clear_abandoned` takes it back.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import TypeAlias, TypeVar

from django.utils import timezone

from core import db
from sheets.models import SheetImport
from sheets.reader.exceptions import SheetError

T = TypeVar("T")

Steps: TypeAlias = Iterator[None]
"""Work that yields wherever its transaction may end. Each step takes a small part of a second."""

LEASE = timedelta(seconds=30)
LEAGUE_CHANGED = "The league changed while the sheet was being imported, so nothing was. Import it again."


class TakenOver(SheetError):
    """The work stalled for so long that someone else took it for dead."""


def under_lease(record: SheetImport, steps: Steps) -> None:
    """Do the steps under the league's lock, and end the record's lease in the same transaction as the last."""
    own = SheetImport.objects.filter(pk=record.pk)

    def step() -> bool:
        if not own.filter(working_until=record.working_until).exists():
            raise TakenOver("The import stalled, and is being taken back. Import the sheet again.")
        more = any(True for _ in steps)
        record.working_until = timezone.now() + LEASE if more else None
        record.save(update_fields=["working_until", "created"])
        return more

    db.in_batches(record.league.lock, step)


def batches(rows: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))
