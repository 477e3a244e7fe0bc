"""The data folder's record of the `upcard serve` that uses it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError


def _record() -> Path:
    return settings.UPCARD_DATA / "serving"


def address() -> str:
    """Where the site is, or was last, for a command that prints a link."""
    last = _record().read_text() if _record().exists() else ""
    return settings.UPCARD_URL or last or "http://127.0.0.1:8000"


@contextmanager
def alone(url: str) -> Iterator[None]:
    """Be the folder's only server. The kernel frees the lock however we end."""
    with _record().open("a") as record:
        try:
            fcntl.flock(record, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CommandError(
                f"Upcard is already serving {settings.UPCARD_DATA} at {address()}. "
                "Use that one, stop it first, or set UPCARD_DATA to another folder."
            ) from None
        _record().write_text(url)
        yield
