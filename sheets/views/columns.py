"""The part of an import's preview that shows the first rows, with a choice of meaning over each column."""

from collections.abc import Sequence
from typing import Any

from django.http import QueryDict

from sheets.reader.exceptions import Question
from sheets.reader.fields import FIELD_GROUPS, Field
from sheets.reader.options import Options, parse_columns, write_columns
from sheets.reader.rows import tidy
from sheets.reader.table import SheetTable

_ROWS_SHOWN = 5


def chosen_columns(data: QueryDict) -> dict[str, str]:
    """Return the columns that the user chose. If they left Upcard's own reading as it was, they chose none."""
    if offered := data.get("columns"):
        return parse_columns(tidy(offered))
    chosen = {
        tidy(name).removeprefix("column-"): tidy(value)
        for name, value in data.dict().items()
        if name.startswith("column-") and isinstance(value, str) and value
    }
    return {} if chosen == parse_columns(data.get("recognised", "")) else chosen


def column_chooser(table: SheetTable, options: Options, questions: Sequence[Question]) -> dict[str, Any]:
    """Build the context of `sheets/columns.html`."""
    question = next((question for question in questions if question.option == "columns"), None)
    offers = dict(question.choices) if question else {}
    shown = {column.letter: str(column.field) for column in table.columns if column.field not in (None, Field.IGNORE)}
    if offers and not options.columns:
        shown = parse_columns(likeliest := next(iter(offers)))
        del offers[likeliest]
    rows = table.rows[:_ROWS_SHOWN]
    return {
        "question": question,
        "offers": offers,
        "recognised": "" if question or options.columns else write_columns(shown),
        "groups": FIELD_GROUPS,
        "columns": [
            (column, shown.get(column.letter), [row.cell(column.index) for row in rows]) for column in table.columns
        ],
    }
