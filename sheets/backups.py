"""The whole site in one file, which loads into either kind of database.

A backup names the migrations that its tables had. Restoring makes those tables, fills them, and migrates on
from there. So every later release can read it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils import timezone

from sheets import archives

FORMAT = 1
_PASSING = {"sessions.session", "bots.worker", "bots.queue"}


def _models(executor: MigrationExecutor, migrations: list[tuple[str, str]]) -> list[type[Model]]:
    apps = executor.loader.project_state(migrations).apps
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def _applied(executor: MigrationExecutor) -> list[tuple[str, str]]:
    return sorted(key for key in executor.loader.applied_migrations if key in executor.loader.graph.nodes)


@contextmanager
def _one_moment() -> Iterator[None]:
    """Read every table as it was at one moment, while others go on writing."""
    with connection.cursor() as cursor:
        # Django's own transaction would take SQLite's write lock.
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def back_up(file: IO[bytes]) -> None:
    with _one_moment():
        executor = MigrationExecutor(connection)
        if not (migrations := _applied(executor)):
            raise archives.BadArchive("This database holds no site. Check UPCARD_DATA and DATABASE_URL.")
        manifest = {"upcard": "backup", "format": FORMAT, "made": timezone.now().isoformat(), "migrations": migrations}
        models = [model for model in _models(executor, migrations) if model._meta.label_lower not in _PASSING]
        archives.write(file, manifest, ((model._base_manager.all(), {}) for model in models))


def restore(file: IO[bytes]) -> None:
    """Into a database that holds no account and no league."""
    with archives.reading(file, "backup", FORMAT) as backup:
        executor = MigrationExecutor(connection)
        migrations = [(app, name) for app, name in backup.manifest["migrations"]]
        if not set(migrations) <= executor.loader.graph.nodes.keys():
            raise archives.BadArchive("This backup was made by a later Upcard. Upgrade this one to restore it.")
        for model in _models(executor, _applied(executor)) if _applied(executor) else ():
            if model._meta.label_lower in ("accounts.user", "league.league") and model._base_manager.exists():
                raise archives.BadArchive(
                    "This database is in use, and restoring would overwrite it. "
                    "Set UPCARD_DATA to a new folder, or DATABASE_URL to an empty database."
                )
        _drop_tables(executor)
        newest = list({app: (app, name) for app, name in sorted(migrations)}.values())
        MigrationExecutor(connection).migrate(newest)
        _fill(backup, _models(executor, newest))
    call_command("migrate", interactive=False, verbosity=0)


def _drop_tables(executor: MigrationExecutor) -> None:
    """An empty site may be further on than the backup, and not every migration can be run backwards."""
    if applied := _applied(executor):
        with connection.schema_editor() as editor:
            for model in _models(executor, applied):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(model._meta.db_table)})
            executor.recorder.flush()


@transaction.atomic
def _fill(backup: archives.Reader, models: list[type[Model]]) -> None:
    tables = [model._meta.db_table for model in models]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, allow_cascade=True))
    for model in models:
        for field in model._meta.concrete_fields:
            vars(field).update(auto_now=False, auto_now_add=False)  # These classes are ours alone.
        for batch in backup.batches(model) if model._meta.label_lower not in _PASSING else ():
            model._base_manager.bulk_create([model(**row) for row in batch])
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
