"""The last id that each table gave out. An id is never given twice, as history and old links still name it."""

from collections import Counter
from collections.abc import Iterable, Mapping

from django.db import connection
from django.db.models import AutoField, Max, Model

_POSTGRESQL_SEQUENCES = """
    FROM pg_sequences
    JOIN pg_namespace namespace ON nspname = schemaname
    JOIN pg_class counter ON counter.relnamespace = namespace.oid AND counter.relname = sequencename
    JOIN pg_depend ON objid = counter.oid
    JOIN pg_class owner ON owner.oid = refobjid
    WHERE classid = 'pg_class'::regclass AND refclassid = classid AND pg_table_is_visible(owner.oid)
"""


def read() -> dict[str, int]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'")
            return dict(cursor.execute("SELECT name, seq FROM sqlite_sequence").fetchall()) if cursor.fetchone() else {}
        cursor.execute(f"SELECT owner.relname, coalesce(last_value, 0) {_POSTGRESQL_SEQUENCES}")
        return dict(cursor.fetchall())


def advance(last: Mapping[str, int]) -> None:
    """Make each of these tables, if it exists, count on from at least its number."""
    now = read()
    with connection.cursor() as cursor:
        for table, number in last.items():
            if number <= now.get(table, 0):
                continue
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute(
                    "INSERT INTO sqlite_sequence SELECT name, %s FROM sqlite_master WHERE name = %s", [number, table]
                )
            else:
                cursor.execute(
                    f"SELECT setval(counter.oid, %s) {_POSTGRESQL_SEQUENCES} AND owner.relname = %s", [number, table]
                )


def highest_ids(models: Iterable[type[Model]]) -> Counter[str]:
    """The highest id of each table that a row has, or that history or the admin's log remembers."""
    highest: Counter[str] = Counter()
    for model in models:
        table, rows = model._meta.db_table, model._base_manager
        named = {model._meta.pk.attname: table} if isinstance(model._meta.pk, AutoField) else {}
        if "_historical" in table:
            named["id"] = table.replace("_historical", "_")
            for field in model._meta.concrete_fields:
                if field.related_model:
                    named[field.attname] = field.related_model._meta.db_table
        for column, target in named.items():
            highest |= {target: rows.aggregate(last=Max(column))["last"] or 0}
        if table == "django_admin_log":
            for app, name, pk in rows.values_list("content_type__app_label", "content_type__model", "object_id"):
                if pk and pk.isdecimal():
                    highest |= {f"{app}_{name}": int(pk)}
    return highest
