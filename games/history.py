"""Who made a change, noted in the history of the row that it changed."""

from typing import TypeAlias, TypeVar

from django.db import models

from accounts.models import User

#: An account, or words for someone who has none ("Ann's link"), or None for Upcard itself.
Recorder: TypeAlias = User | str | None
Row = TypeVar("Row", bound=models.Model)

_REASON_LENGTH = 100  # django-simple-history's column.


def store(row: Row, by: Recorder) -> Row:
    _sign(row, by)
    row.save()
    return row


def remove(row: models.Model, by: Recorder) -> None:
    _sign(row, by)
    row.delete()


def _sign(row: models.Model, by: Recorder) -> None:
    vars(row).update(
        _history_user=by if isinstance(by, User) else None,
        _change_reason=by[:_REASON_LENGTH] if isinstance(by, str) else None,
    )
