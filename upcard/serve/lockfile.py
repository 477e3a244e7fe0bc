"""The data folder's record of the `upcard serve` that uses it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import CommandError

from core.http import address_file, public_url


@contextmanager
def alone(url: str) -> Iterator[None]:
    """Be the folder's only server. The kernel frees the lock however we end."""
    with address_file().open("a") as record:
        try:
            fcntl.flock(record, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise CommandError(
                f"Upcard is already serving {settings.UPCARD_DATA} at {public_url(None, '')}. "
                "Use that one, stop it first, or set UPCARD_DATA to another folder."
            ) from None
        address_file().write_text(url)
        yield
