"""Find the table in a sheet: its header, what each column holds, and the rows that carry data."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from sheets.reader.columns import Column, apply_choices
from sheets.reader.exceptions import CellError, listed, quoted
from sheets.reader.fields import NAMING_FIELDS, Field, recognise
from sheets.reader.headers import find_header, result_columns
from sheets.reader.options import Options
from sheets.reader.rows import Row
from sheets.reader.sections import Sections, find_sections
from sheets.reader.values import as_number, checked, folded, is_blank, keyword, names_nobody, unescaped

_SAMPLE = 500
_WORDY = {*NAMING_FIELDS, Field.DEALER, Field.NAME, Field.FIRST_NAME, Field.LAST_NAME, Field.SEASON, Field.EVENT}
_SUMMARY = re.compile(
    r"(grand|sub|game|hand|final)?totals?(points|score)?|sum|summe|gesamt|averages?|finals?(scores?)?"
    r"|(game|box|line|shutout)?bonus(es)?|boxes"
)


@dataclass
class SheetTable:
    source: Sequence[Row]  # Every row of the tab.
    header: Row | None
    columns: list[Column]
    rows: list[Row]
    summaries: list[Row]  # Totals and bonuses, which Upcard works out for itself.
    asides: list[Row]  # Titles, comments and repeated headings.
    sections: Sections
    used: set[Field] = field(default_factory=set)  # What has been read from it so far.
    notes: list[str] = field(default_factory=list)
    title: str = ""  # The names of its file and its tab.

    def holding(self, field: Field | None) -> list[Column]:
        return [column for column in self.columns if column.field is field]

    def is_full(self, column: Column) -> bool:
        """Whether nearly every row has a cell in the column, as a column of names does and one of remarks does not."""
        return len(column.sample) > 0.75 * min(len(self.rows), _SAMPLE)

    @property
    def indexes(self) -> dict[Field, int]:
        return {column.field: column.index for column in self.columns if column.field}


class Cells:
    """A row, looked up by what its columns hold. A field that is looked up is added to `used`."""

    def __init__(
        self,
        row: Row,
        indexes: Mapping[Field, int],
        used: set[Field],
        spelt: Callable[[str], str] = str,
        labels: Mapping[Field, str] | None = None,
    ) -> None:
        self.number, self.indexes, self.used, self._spelt = row.number, indexes, used, spelt
        self._texts = {field: row.cell(index) for field, index in indexes.items()}
        for name, text in (labels or {}).items():
            self._texts[name] = self.peek(name) or text

    def __getitem__(self, field: Field) -> str:
        if text := self._texts.get(field, ""):
            self.used.add(field)
            checked(text, f"the {field.label}", words=field in _WORDY)
        return text

    def peek(self, field: Field) -> str:
        return self._texts.get(field, "")

    def seat(self, field: Field, players: tuple[str, ...]) -> int | None:
        """Return the seat of the player whom this cell names, if it names anyone."""
        text = self[field]
        if not text:
            return None
        for seat, player in enumerate(players):
            if folded(unescaped(self._spelt(text))) == folded(player):
                return seat
        if names_nobody(text):
            return None
        raise CellError(f"the {field.label} is {quoted(text)}, but the game is between {listed(players)}.")


def find_table(rows: Sequence[Row], options: Options, *, only_chosen: bool = True) -> SheetTable:
    """Find the table. If the user has named columns, the others are unused unless `only_chosen` is false."""
    results = [] if options.header_row not in ("", "0") else result_columns(rows)
    header = None if results else find_header(rows, options)
    body = _body(rows, header)
    is_list = all(row.width == 1 for row in rows)
    sections = find_sections([] if is_list else rows, {row.number for row in body}, header)
    body = [row for row in body if row.number not in sections.rows]
    columns = _columns(header, body)
    if len(columns) == len(results):
        for column, held in zip(columns, results, strict=True):
            column.field = held
    if options.columns and only_chosen:
        apply_choices(columns, {column.letter: Field.IGNORE for column in columns})
    apply_choices(columns, options.columns)
    naming = [column.index for column in columns if column.field in NAMING_FIELDS and not column.numeric]
    kept = {row.number for row in [header, *body] if row} | sections.rows
    table = SheetTable(rows, header, columns, [], [], [row for row in rows if row.number not in kept], sections)
    for row in body:
        (table.summaries if _is_summary(row, naming) else table.rows).append(row)
    # A last row of sums needs no label to be told from a result, which would name its players.
    if naming and table.rows and all(not cell or as_number(cell) is not None for cell in table.rows[-1].cells):
        last = table.rows[-1]
        if not any(last.cell(column.index) for column in [*table.holding(Field.DATE), *table.holding(Field.HAND)]):
            table.summaries.append(table.rows.pop())
    return table


def _body(rows: Sequence[Row], header: Row | None) -> list[Row]:
    """Return the rows below the header, without comments and repeated headings."""
    if header:
        start = header.number + 1
    elif 2 * sum(row.width > 2 for row in rows) > len(rows):  # One cell above a list of games is a title.
        start = next(row.number for row in rows if row.width > 1)
    else:
        start = 0
    repeated = tuple(map(folded, header.cells if header else ()))
    return [
        row
        for row in rows
        if row.number >= start
        and not all(map(is_blank, row.cells))
        and not row.cells[0].startswith("# ")
        and not (len(row.cells) == len(repeated) and tuple(map(folded, row.cells)) == repeated)
    ]


def _columns(header: Row | None, body: Sequence[Row]) -> list[Column]:
    columns = []
    for index in range(max((len(row.cells) for row in [header, *body] if row), default=0)):
        heading = header.cell(index) if header else ""
        sample = list(islice((text for row in body if not is_blank(text := row.cell(index))), _SAMPLE))
        if heading or sample:
            columns.append(Column(index, heading, sample, recognise(heading)))
    return columns


def _is_summary(row: Row, naming: list[int]) -> bool:
    first = next(filter(None, row.cells))
    # Someone may be called Sum, but then they have an opponent.
    return bool(_SUMMARY.fullmatch(keyword(first))) and sum(bool(keyword(row.cell(i))) for i in naming) < 2
