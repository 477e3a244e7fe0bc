"""Queries that run on nearly every request. Writing their SQL takes the ORM several times as long as running it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model, QuerySet, Value
from django.db.models.query import get_related_populators

Row = TypeVar("Row", bound=Model)


class _Argument(NamedTuple):
    place: int


def prepared(query: Callable[..., QuerySet[Row]]) -> Callable[..., list[Row]]:
    """Write the query's SQL once, and fetch its rows afresh at each call.

    Its arguments are text or whole numbers, which it may only compare with columns. It can use `select_related`.
    """

    @cache
    def plan(arguments: int) -> Callable[[tuple[str | int, ...]], list[Row]]:
        rows = query(*(Value(_Argument(place)) for place in range(arguments)))
        compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        converters = compiler.get_converters(columns)
        names = [columns[place].target.attname for place in compiler.klass_info["select_fields"]]
        # The stubs describe a later Django, where it takes one more argument.
        relations = get_related_populators(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)  # type: ignore[call-arg]

        def build(values: list[Any]) -> Row:
            row = rows.model.from_db(DEFAULT_DB_ALIAS, names, values[: len(names)])
            for relation in relations:
                relation.populate(values, row)
            return row

        def fetch(given: tuple[str | int, ...]) -> list[Row]:
            with connection.cursor() as cursor:
                cursor.execute(sql, [given[one.place] if isinstance(one, _Argument) else one for one in parameters])
                return [build(values) for values in compiler.apply_converters(cursor.fetchall(), converters)]

        return fetch

    return lambda *given: plan(len(given))(given)


def prepared_update(model: type[Row], names: Sequence[str], counter: str) -> Callable[[Row], bool]:
    """Store these fields and count one up, unless the row's counter has moved on since it was read. Say if it was."""

    @cache
    def plan() -> tuple[str, list[Any]]:
        fields: list[Any] = [model._meta.get_field(name) for name in names]
        table, count, *columns = map(connection.ops.quote_name, [model._meta.db_table, counter, *names])
        changes = "".join(f"{column} = %s, " for column in columns)
        return f"UPDATE {table} SET {changes}{count} = {count} + 1 WHERE id = %s AND {count} = %s", fields

    def update(row: Row) -> bool:
        sql, fields = plan()
        with connection.cursor() as cursor:
            values = [field.get_db_prep_save(getattr(row, field.attname), cursor.db) for field in fields]
            cursor.execute(sql, [*values, row.pk, getattr(row, counter)])
            return bool(cursor.rowcount)

    return update
