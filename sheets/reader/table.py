"""Find the table in a sheet: its header, what each column holds, and the rows that carry data."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from string import ascii_uppercase

from sheets.reader.dates import is_date
from sheets.reader.exceptions import BadCell, Question, SheetError, listed, quoted
from sheets.reader.fields import NAMING_FIELDS, Field, recognise
from sheets.reader.options import Options
from sheets.reader.rows import Row
from sheets.reader.values import as_number, folded, is_blank, is_error, keyword, names_nobody, share, sound, unescaped

_HEADER_WITHIN = 30
_SAMPLE = 500
_WORDY = {*NAMING_FIELDS, Field.DEALER, Field.NAME, Field.FIRST_NAME, Field.LAST_NAME, Field.SEASON, Field.EVENT}
_SUMMARY = re.compile(
    r"(grand|sub|game|hand|final)?totals?(points|score)?|sum|summe|gesamt|averages?|finals?(scores?)?"
    r"|(game|box|line|shutout)?bonus(es)?|boxes"
)


@dataclass
class Column:
    index: int
    heading: str
    sample: list[str]  # Its first cells that hold anything.
    field: Field | None = None
    chosen: bool = False  # The user said what it holds.

    @property
    def letter(self) -> str:
        turns, place = divmod(self.index, 26)
        return (ascii_uppercase[turns - 1] if turns else "") + ascii_uppercase[place]

    @property
    def numeric(self) -> bool:
        return 2 * sum(as_number(cell) is not None or is_error(cell) for cell in self.sample) > len(self.sample)

    def __str__(self) -> str:
        return quoted(self.heading) if self.heading else f"column {self.letter}"


@dataclass
class Table:
    header: Row | None
    columns: list[Column]
    rows: list[Row]
    summaries: list[Row]  # Totals and bonuses, which Upcard works out for itself.
    asides: list[Row]  # Titles, comments and repeated headings.
    used: set[Field] = field(default_factory=set)  # What has been read from it so far.
    notes: list[str] = field(default_factory=list)
    title: str = ""  # The names of its file and its tab.

    def holding(self, field: Field | None) -> list[Column]:
        return [column for column in self.columns if column.field is field]

    @property
    def places(self) -> dict[Field, int]:
        return {column.field: column.index for column in self.columns if column.field}


class Cells:
    """A row, looked up by what its columns hold. A field that is looked up is added to `used`."""

    def __init__(
        self, row: Row, places: Mapping[Field, int], used: set[Field], spelt: Callable[[str], str] = str
    ) -> None:
        self.number, self.places, self.used, self._spelt = row.number, places, used, spelt
        self._texts = {field: row.cell(index) for field, index in places.items()}

    def __getitem__(self, field: Field) -> str:
        if text := self._texts.get(field, ""):
            self.used.add(field)
            sound(text, f"the {field.label}", words=field in _WORDY)
        return text

    def peek(self, field: Field) -> str:
        return self._texts.get(field, "")

    def seat(self, field: Field, players: tuple[str, ...]) -> int | None:
        """Which of the players this cell names, if it names anyone."""
        text = self[field]
        if not text:
            return None
        for seat, player in enumerate(players):
            if folded(unescaped(self._spelt(text))) == folded(player):
                return seat
        if names_nobody(text):
            return None
        raise BadCell(f"the {field.label} is {quoted(text)}, but the game is between {listed(players)}.")


def find_table(rows: Sequence[Row], options: Options) -> Table:
    bare = [] if options.header_row not in ("", "0") else _bare_results(rows)
    header = None if bare else _header(rows, options)
    headings = header.cells if header else ()
    repeated = tuple(map(folded, headings))
    body = [
        row
        for row in rows
        if row.number >= (header.number + 1 if header else bare[0].number if bare else 0)
        and not all(map(is_blank, row.cells))
        and not row.cells[0].startswith("# ")
        and not (len(row.cells) == len(repeated) and tuple(map(folded, row.cells)) == repeated)
    ]
    columns = []
    for index in range(max(len(headings), *(len(row.cells) for row in body), 0)):
        heading = header.cell(index) if header else ""
        sample = list(islice((text for row in body if not is_blank(text := row.cell(index))), _SAMPLE))
        if heading or sample:
            columns.append(Column(index, heading, sample, recognise(heading)))
    if bare and len(columns) == len(shape := _result_shape(bare[0])):
        for column, held in zip(columns, shape, strict=True):
            column.field = held
    _apply_choices(columns, options.columns)
    naming = [column.index for column in columns if column.field in NAMING_FIELDS and not column.numeric]
    kept = {row.number for row in [header, *body] if row}
    table = Table(header, columns, [], [], [row for row in rows if row.number not in kept])
    for row in body:
        (table.summaries if _is_summary(row, naming) else table.rows).append(row)
    # A last row of sums needs no label to be told from a result, which would name its players.
    if naming and table.rows and all(not cell or as_number(cell) is not None for cell in table.rows[-1].cells):
        last = table.rows[-1]
        if not any(last.cell(column.index) for column in [*table.holding(Field.DATE), *table.holding(Field.HAND)]):
            table.summaries.append(table.rows.pop())
    return table


def _bare_results(rows: Sequence[Row]) -> list[Row]:
    """The first rows of a list with no headings, as rating programs keep: a date, two names and 1, 0 or 0.5."""
    wide = [row for row in rows[:_HEADER_WITHIN] if sum(map(bool, row.cells)) > 2]
    shapes = [_result_shape(row) for row in wide]
    return wide if wide and shapes[0] and 2 * shapes.count(shapes[0]) > len(shapes) else []


def _result_shape(row: Row) -> list[Field]:
    players = iter((Field.PLAYER_1, Field.PLAYER_2))
    shape = [
        Field.RESULT
        if share(cell) is not None
        else Field.DATE
        if is_date(cell)
        else next(players, Field.IGNORE)
        if as_number(cell) is None and not recognise(cell)
        else Field.IGNORE
        for cell in filter(None, row.cells)
    ]
    undated = [held for held in shape if held is not Field.DATE]
    fits = sorted(undated) == [Field.PLAYER_1, Field.PLAYER_2, Field.RESULT] and len(shape) - len(undated) < 2
    return shape if fits else []


def _header(rows: Sequence[Row], options: Options) -> Row | None:
    if options.header_row:
        chosen = next((row for row in rows if str(row.number) == options.header_row), None)
        if chosen is None and options.header_row != "0":
            raise SheetError(f"The header cannot be row {quoted(options.header_row)}: no such row has text.")
        return chosen
    mapped = set(map(keyword, options.columns))

    def promise(row: Row) -> tuple[int, int, int]:
        known = sum(recognise(cell) is not None or keyword(cell) in mapped for cell in row.cells if cell)
        return (known if known > 1 else 0), sum(map(bool, row.cells)), known

    wordy = [row for row in rows[:_HEADER_WITHIN] if all(as_number(cell) is None for cell in row.cells)]
    wordy = [row for row in wordy if promise(row)[0] or not any(map(is_date, row.cells))]
    header = max(wordy, key=promise, default=None)
    if header and promise(header) == (0, 1, 0):
        if any(sum(map(bool, row.cells)) > 1 for row in rows[:_HEADER_WITHIN]):
            return None
        choices = {"0": "it is the first name on a roster", str(header.number): "it is a heading above names"}
        text = f"The sheet is one column that begins with {quoted(header.cells[-1])}. Is it a roster?"
        raise SheetError(Question("header_row", text, choices))
    return header


def _apply_choices(columns: list[Column], choices: Mapping[str, str]) -> None:
    for name, choice in choices.items():
        found = [c for c in columns if c.letter == name] or [c for c in columns if folded(c.heading) == folded(name)]
        if not found:
            known = listed(map(str, columns)) if columns else "none"
            raise SheetError(f"The sheet has no column {quoted(name)}. It has {known}.")
        field = next((f for f in Field if keyword(f.value) == keyword(choice)), None)
        if field is None:
            raise SheetError(f"A column cannot hold {quoted(choice)}. It can hold {listed(Field, 'or')}.")
        for column in found:
            column.field, column.chosen = field, True


def _is_summary(row: Row, naming: list[int]) -> bool:
    first = next(filter(None, row.cells))
    # Someone may be called Sum, but then they have an opponent.
    return bool(_SUMMARY.fullmatch(keyword(first))) and sum(bool(keyword(row.cell(i))) for i in naming) < 2
