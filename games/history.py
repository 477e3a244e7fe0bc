"""Save or delete a row, and record in its history who did so."""

from typing import Any, ClassVar, TypeAlias, TypeVar

from django.db import models

from accounts.models import User

#: An account, or words for someone who has none ("Ann's link"), or None for Upcard itself.
Recorder: TypeAlias = User | str | None

_REASON_LENGTH = 100  # django-simple-history's column.


class HasHistory(models.Model):
    """A model whose changes django-simple-history records. Each subclass sets `history = HistoricalRecords()`."""

    history: ClassVar[Any]
    # The library documents these two as the way to give the next history record its user and its reason.
    _history_user: User | None
    _change_reason: str | None

    class Meta:
        abstract = True

    def set_change_reason(self, reason: str | None) -> None:
        self._change_reason = reason and reason[:_REASON_LENGTH]

    def sign(self, by: Recorder) -> None:
        """Record who makes the next save or delete. Someone with no account is named in the reason."""
        self._history_user = by if isinstance(by, User) else None
        self.set_change_reason(by if isinstance(by, str) else None)


Row = TypeVar("Row", bound=HasHistory)


def store(row: Row, by: Recorder) -> Row:
    row.sign(by)
    row.save()
    return row


def remove(row: HasHistory, by: Recorder) -> None:
    row.sign(by)
    row.delete()
