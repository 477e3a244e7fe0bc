"""Copies of every stored row, to tell what a write has changed."""

from collections import defaultdict
from functools import cache

from django.apps import apps
from django.db import connection

from league.models import Forecast

# A forecast is made again for each revision, and even a refused write can move the revision on.
_IGNORED_MODELS = (Forecast,)
_IGNORED_COLUMNS = ("revision", "ratings_stale")


@cache
def _tables():
    """Each model's columns, and the query for them."""
    tables = {}
    for app in ("league", "games", "sheets"):
        for model in apps.get_app_config(app).get_models():
            if model not in _IGNORED_MODELS:
                columns = [field.column for field in model._meta.fields if field.column not in _IGNORED_COLUMNS]
                listed = ", ".join(map(connection.ops.quote_name, columns))
                tables[model] = columns, f"SELECT {listed} FROM {model._meta.db_table}"
    return tables


class Snapshot:
    def __init__(self):
        self.rows = {}
        with connection.cursor() as cursor:
            for model, (_, query) in _tables().items():
                cursor.execute(query)
                self.rows[model] = set(cursor.fetchall())

    def differences(self, later):
        """The rows that have gone ("-") and come ("+"), as (sign, model, row). A changed row does both."""
        for model, (columns, _) in _tables().items():
            old, new = self.rows[model], later.rows[model]
            for sign, rows in (("-", old - new), ("+", new - old)):
                for row in rows:
                    yield sign, model, dict(zip(columns, row, strict=True))

    def changed_rows(self, later):
        """By model, the old and new versions of every row that differs."""
        changed = defaultdict(list)
        for _, model, row in self.differences(later):
            changed[model].append(row)
        return dict(changed)

    def assert_unchanged(self, cause, *, allow_history=False):
        """Return a new snapshot, which differs from this one at most by added history."""
        now = Snapshot()
        changes = [
            f"{sign} {model.__name__} {row}"
            for sign, model, row in self.differences(now)
            if not (allow_history and sign == "+" and is_history(model))
        ]
        assert not changes, "\n".join([f"{cause} changed the record:", *sorted(changes)])
        return now


def is_history(model):
    return model.__name__.startswith("Historical")
