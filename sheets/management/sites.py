"""What the commands of this app do before their own work."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from league.models import League
from sheets.reader.exceptions import listed, quoted
from sheets.reader.rows import tidy
from sheets.reader.values import folded


def migrate_if_needed() -> None:
    """So that a command works on a new data folder, where `serve` has never run."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", interactive=False, verbosity=0)


def find_league(name: str) -> League | None:
    """The league with this name in any letter case, or else with this address."""
    leagues = list(League.objects.all())
    named = [league for league in leagues if folded(league.name) == folded(tidy(name))]
    addressed = next((league for league in leagues if league.slug == name), None)
    if len(named) > 1 and not addressed:
        slugs = listed((league.slug for league in named), "or")
        raise CommandError(f"Several leagues are called {quoted(name)}. Give the address of one: {slugs}.")
    return named[0] if len(named) == 1 else addressed


def require_league(name: str) -> League:
    if league := find_league(name):
        return league
    known = [quoted(league.name) for league in League.objects.all()[:20]]
    raise CommandError(f"There is no league {quoted(name)}. There are {listed(known or ['none yet'])}.")


@contextmanager
def refusing(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror or error}.") from error
    except ValidationError as error:
        raise CommandError(" ".join(error.messages)) from error


@contextmanager
def writing_whole(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the path's place only once it is whole, so a failure spoils no earlier one."""
    with refusing(path), tempfile.TemporaryDirectory(prefix=".upcard-", dir=path.parent) as scratch:
        with Path(scratch, "draft").open("wb") as draft:
            os.fchmod(draft.fileno(), 0o600)
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
        Path(scratch, "draft").replace(path)
