"""The whole site in one file, which loads into either kind of database.

A backup names the migrations that its tables had. Restoring makes those tables, fills them, and migrates on
from there. So every later release can read it.
"""

from collections import Counter
from typing import IO

from django.apps import apps
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import DateField, Exists, ForeignKey, Model, OuterRef, UniqueConstraint
from django.db.models.functions import Lower, Upper
from django.utils import timezone

from backups import archives, schema, sequences

FORMAT = 1
_NOT_BACKED_UP = {"sessions.session", "core.requestkey", "core.mail", "jobs.worker", "jobs.queue"}
_NOT_BACKED_UP |= {"jobs.requestjob", "jobs.filepart"}
_NOT_BACKED_UP |= {"accounts.requestkey", "bots.worker", "bots.queue"}  # Their labels in older backups.
_BACKED_UP_SINCE = {"bots.fingerprint": ("bots", "0023_likeness_and_house_networks")}


def _left_out(migrations: list[schema.Migration]) -> set[str]:
    """The tables that a backup at these migrations does not hold."""
    return _NOT_BACKED_UP | {table for table, since in _BACKED_UP_SINCE.items() if since not in migrations}


def database_name() -> str:
    given = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"the SQLite file {given['NAME']}"
    connection.ensure_connection()
    server = connection.connection.info
    return f"the PostgreSQL database {server.dbname} at {server.host}, port {server.port}"


def back_up(file: IO[bytes]) -> None:
    with archives.snapshot():
        if not (migrations := schema.applied()):
            raise archives.BadArchive(f"There is no site in {database_name()}. Check UPCARD_DATA and DATABASE_URL.")
        manifest = {
            "upcard": "backup",
            "format": FORMAT,
            "made": timezone.now().isoformat(),
            "migrations": migrations,
            "sequences": sequences.read(),
        }
        left_out = _left_out(migrations)
        models = [model for model in schema.models_at(migrations) if model._meta.label_lower not in left_out]
        archives.write(file, manifest, ((model._base_manager.all(), {}) for model in models))


def restore(file: IO[bytes]) -> list[str]:
    """Load a backup into a database that has no account and no league. Return the values that were changed to fit."""
    with archives.reading(file, "backup", FORMAT) as backup:
        migrations = [(app, name) for app, name in backup.manifest["migrations"]]
        if not schema.known().issuperset(migrations):
            raise archives.BadArchive("This backup was made by a later Upcard. Upgrade this one to restore it.")
        _drop_empty_site()
        _migrate_to(migrations)
        models = schema.models_at(migrations)
        if connection.vendor == "postgresql":
            _drop_locale_constraints(models)
        _fill(backup, models, _left_out(migrations))
    call_command("migrate", interactive=False, verbosity=0)
    return backup.changes


def _drop_empty_site() -> None:
    """An empty site may be further on than the backup, and not every migration can be run backwards."""
    if not (applied := schema.applied()):
        return
    models = schema.models_at(applied)
    if any(model._base_manager.exists() for model in models if model._meta.label in ("accounts.User", "league.League")):
        raise archives.BadArchive(
            "This database is in use, and restoring would overwrite it. "
            "Set UPCARD_DATA to a new folder, or DATABASE_URL to an empty database."
        )
    with connection.schema_editor() as editor:
        for model in models:
            if not model._meta.auto_created:  # A many-to-many table goes with its model.
                editor.delete_model(model)
        schema.forget_applied()


def _migrate_to(migrations: list[schema.Migration]) -> None:
    newest = dict(sorted(migrations))
    for app in (config.label for config in apps.get_app_configs()):
        if app in newest and (app, newest[app]) not in schema.applied():
            call_command("migrate", app, newest[app], interactive=False, verbosity=0)


def _drop_locale_constraints(models: list[type[Model]]) -> None:
    """Drop the constraints under which PostgreSQL, unlike SQLite, takes Émile and émile for one name.

    Migrations replace them, but those run only after the rows are loaded, and a backup from SQLite may hold both names.
    """
    with connection.schema_editor() as editor:
        for model in models:
            for rule in model._meta.constraints:
                if isinstance(rule, UniqueConstraint) and {Lower, Upper} & set(map(type, rule.expressions)):
                    editor.remove_constraint(model, rule)


@transaction.atomic
def _fill(backup: archives.Reader, models: list[type[Model]], left_out: set[str]) -> None:
    for model in models:
        model._base_manager.all().delete()  # Migrating makes rows of its own, such as permissions.
    for model in models:
        for field in model._meta.concrete_fields:
            if isinstance(field, DateField):  # Keep the stored times. No other code has these classes.
                field.auto_now = field.auto_now_add = False
        for batch in backup.batches(model) if model._meta.label_lower not in left_out else ():
            rows = [model(**row) for row in batch]
            backup.insert(model, rows, [row.pk for row in rows])
    for model in models:
        _check_references(backup, model)
    # Not every backup says how far each table had counted. This cannot wait for a migration, as earlier ones add rows.
    sequences.advance(sequences.highest_ids(models) | Counter(backup.manifest.get("sequences", {})))


def _check_references(backup: archives.Reader, model: type[Model]) -> None:
    """Name a row that refers to a missing one. The database would object only at the commit, and name no row."""
    for field in model._meta.concrete_fields:
        if isinstance(field, ForeignKey) and field.db_constraint:  # type: ignore[attr-defined]
            parent = field.related_model._base_manager.filter(pk=OuterRef(field.attname))
            orphans = model._base_manager.filter(~Exists(parent)).exclude(**{field.attname: None})
            if orphan := min(orphans.values_list("pk", field.attname), default=None):
                backup.place = archives.place(model, orphan[0])
                raise LookupError(f"its {field.name}, {orphan[1]}, is not in the file")
