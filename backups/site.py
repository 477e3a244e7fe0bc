"""The whole site in one file, which loads into either kind of database.

A backup names the migrations that its tables had. Restoring makes those tables, fills them, and migrates on
from there. So every later release can read it.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Exists, ForeignKey, Model, OuterRef, UniqueConstraint
from django.db.models.functions import Lower, Upper
from django.utils import timezone

from backups import archives, sequences

FORMAT = 1
_PASSING = {"sessions.session", "accounts.requestkey", "bots.worker", "bots.queue", "bots.fingerprint"}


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


def database_name() -> str:
    given = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"the SQLite file {given['NAME']}"
    connection.ensure_connection()
    server = connection.connection.info
    return f"the PostgreSQL database {server.dbname} at {server.host}, port {server.port}"


def back_up(file: IO[bytes]) -> None:
    with _one_moment():
        executor = MigrationExecutor(connection)
        if not (migrations := _applied(executor)):
            raise archives.BadArchive(f"There is no site in {database_name()}. Check UPCARD_DATA and DATABASE_URL.")
        manifest = {
            "upcard": "backup",
            "format": FORMAT,
            "made": timezone.now().isoformat(),
            "migrations": migrations,
            "sequences": sequences.read(),
        }
        models = [model for model in _models(executor, migrations) if model._meta.label_lower not in _PASSING]
        archives.write(file, manifest, ((model._base_manager.all(), {}) for model in models))


def restore(file: IO[bytes]) -> list[str]:
    """Into a database that holds no account and no league. Returns what had to be changed to fit it."""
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
        models = _models(executor, newest)
        if connection.vendor == "postgresql":
            _drop_first_name_indexes(models)
        _fill(backup, models)
    call_command("migrate", interactive=False, verbosity=0)
    return backup.changes


def _drop_tables(executor: MigrationExecutor) -> None:
    """An empty site may be further on than the backup, and not every migration can be run backwards."""
    if applied := _applied(executor):
        with connection.schema_editor() as editor:
            for model in _models(executor, applied):
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(model._meta.db_table)})
            executor.recorder.flush()


def _drop_first_name_indexes(models: list[type[Model]]) -> None:
    """On PostgreSQL alone, the first release's indexes took Émile for émile. A migration replaces them."""
    with connection.schema_editor() as editor:
        for model in models:
            for rule in model._meta.constraints:
                if isinstance(rule, UniqueConstraint) and {Lower, Upper} & set(map(type, rule.expressions)):
                    editor.remove_constraint(model, rule)


@transaction.atomic
def _fill(backup: archives.Reader, models: list[type[Model]]) -> None:
    tables = [model._meta.db_table for model in models]
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables, allow_cascade=True))
    for model in models:
        for field in model._meta.concrete_fields:
            vars(field).update(auto_now=False, auto_now_add=False)  # These classes are ours alone.
        for batch in backup.batches(model) if model._meta.label_lower not in _PASSING else ():
            rows = [model(**row) for row in batch]
            backup.insert(model, rows, [row.pk for row in rows])
    try:
        with transaction.atomic():
            connection.check_constraints()
    except IntegrityError:
        backup.place = next(_orphans(models), "")
        raise
    # The first release's backups do not say how far each table had counted.
    sequences.advance(sequences.in_sight(models) | Counter(backup.manifest.get("sequences", {})))


def _orphans(models: list[type[Model]]) -> Iterator[str]:
    for model in models:
        for field in model._meta.concrete_fields:
            if isinstance(field, ForeignKey) and field.db_constraint:  # type: ignore[attr-defined]
                parent = field.related_model._base_manager.filter(pk=OuterRef(field.attname))
                rows = model._base_manager.filter(~Exists(parent)).exclude(**{field.attname: None})
                for pk in rows.order_by("pk").values_list("pk", flat=True)[:1]:
                    yield archives.place(model, pk)
