"""Which migrations there are, which are applied, and what the models were at each.

A backup holds tables as its own release had them, so it is read and written through historical models. Django has no
documented way to get those outside a migration, or to list migrations other than as text for people. This is the one
module that uses its loader and recorder, and tests/backups/test_schema.py checks each use against documented commands.
"""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

Migration = tuple[str, str]
"""An app's label, and the name of one of its migrations."""


def known() -> set[Migration]:
    return set(MigrationLoader(None).graph.nodes)


def applied() -> list[Migration]:
    return sorted(known().intersection(MigrationRecorder(connection).applied_migrations()))


def forget_applied() -> None:
    MigrationRecorder(connection).flush()


def models_at(migrations: Iterable[Migration]) -> list[type[Model]]:
    """A new class for each table that these migrations make, many-to-many tables included."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
