"""What the management commands share."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command


def is_migrated() -> bool:
    try:
        call_command("migrate", "--check", verbosity=0)
    except SystemExit:  # The command's way of saying that a migration is unapplied.
        return False
    return True


def migrate_if_needed() -> None:
    """Let a command work on a new data folder, where `serve` has never run."""
    if not is_migrated():
        call_command("migrate", interactive=False, verbosity=0)


@contextmanager
def file_errors(path: Path | str) -> Iterator[None]:
    """Turn a failure to read or write the file, or a fault in its contents, into a `CommandError`."""
    try:
        yield
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror or error}.") from error
    except ValidationError as error:
        raise CommandError(" ".join(error.messages)) from error


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """Write a private file that replaces `path` only once it is complete, so a failure spoils no earlier file."""
    with file_errors(path), tempfile.TemporaryDirectory(prefix=".upcard-", dir=path.parent) as scratch:
        with Path(scratch, "draft").open("wb") as draft:
            os.fchmod(draft.fileno(), 0o600)
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
        Path(scratch, "draft").replace(path)
