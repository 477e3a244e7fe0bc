"""Store whole rounds of fixtures at once, in plain SQL."""

from collections.abc import Mapping, Sequence
from itertools import chain

from django.db import connection
from django.db.models import Model

from games.actions import new_match
from games.models import Match
from league.draw.algorithms.pairing import Slots
from league.models import Event, Fixture, Round

_ROWS_A_STATEMENT = 4000


def store_rounds(event: Event, rounds: Mapping[int, Slots]) -> list[Round]:
    """Make scheduled rounds with these numbers and tables.

    The largest round robin has 16,256 tables, and is laid out again whenever someone comes or goes. Through model
    instances that holds the lock for several seconds, so these rows are written as plain SQL, and get no history.
    No statement is run or read row by row, because each row would wait its turn for Python's lock.
    """
    stored = Round.objects.bulk_create(Round(event=event, number=number) for number in rounds)
    tables = [
        (round.pk, table, slot) for round in stored for table, slot in enumerate(rounds[round.number], start=1) if slot
    ]
    matches = iter(_new_matches(event, sum(not slot.is_bye for _, _, slot in tables)))
    rows = [(round, table, *slot, None if slot.is_bye else next(matches)) for round, table, slot in tables]
    _insert_like(Fixture(event=event), ["round_id", "table", "home_id", "away_id", "match_id"], rows)
    return stored


def _new_matches(event: Event, count: int) -> list[int]:
    """Insert so many identical matches, by having the database copy the first, and return their ids."""
    if not count:
        return []
    [first] = Match.objects.bulk_create([new_match(event.rules, event.length, refereed=event.league.refereed)])
    table, columns = Match._meta.db_table, _listed([f.column for f in Match._meta.concrete_fields if not f.primary_key])
    copy = (
        f"WITH RECURSIVE copies (nth) AS (SELECT 1 UNION ALL SELECT nth + 1 FROM copies WHERE nth < %s) "
        f"INSERT INTO {table} ({columns}) SELECT {columns} FROM {table}, copies WHERE id = %s AND nth > 1"
    )
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":  # It has one writer, so the ids are consecutive.
            cursor.execute(copy, [count, first.pk])
            return list(range(first.pk, first.pk + count))
        cursor.execute(f"{copy} RETURNING id", [count, first.pk])
        return [first.pk, *sorted(pk for (pk,) in cursor.fetchall())]


def _insert_like(pattern: Model, columns: list[str], rows: Sequence[tuple[int | None, ...]]) -> None:
    """Insert copies of an unsaved row, with the integers of `rows` in `columns`."""
    same = [field for field in pattern._meta.concrete_fields if not field.primary_key and field.column not in columns]
    values = tuple(field.get_db_prep_save(field.pre_save(pattern, add=True), connection) for field in same)
    names = _listed([*columns, *(field.column for field in same)])
    selected = [*(f"CAST(column{place + 1} AS bigint)" for place in range(len(columns))), *["%s"] * len(same)]
    insert = f"INSERT INTO {pattern._meta.db_table} ({names}) SELECT {', '.join(selected)}"
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_A_STATEMENT):
            batch = rows[start : start + _ROWS_A_STATEMENT]
            listed = ", ".join([f"({', '.join(['%s'] * len(columns))})"] * len(batch))
            cursor.execute(f"{insert} FROM (VALUES {listed}) AS listed", [*values, *chain.from_iterable(batch)])


def _listed(columns: Sequence[str | None]) -> str:
    return ", ".join(connection.ops.quote_name(column) for column in columns if column)
