"""Find a sheet's row of headings, or tell that it has none."""

from collections.abc import Sequence

from sheets.reader.dates import is_date
from sheets.reader.exceptions import Question, SheetError, quoted
from sheets.reader.fields import Field, recognise
from sheets.reader.options import Options
from sheets.reader.rows import Row
from sheets.reader.values import as_number, folded, keyword, score_pair, share

_HEADER_WITHIN = 30


def find_header(rows: Sequence[Row], options: Options) -> Row | None:
    """Return the row of headings. Raises `SheetError` with a question if the first row could as well be data."""
    if options.header_row:
        chosen = next((row for row in rows if str(row.number) == options.header_row), None)
        if chosen is None and options.header_row != "0":
            raise SheetError(f"The header cannot be row {quoted(options.header_row)}: no such row has text.")
        return chosen
    named = set(map(keyword, options.columns))
    top = rows[:_HEADER_WITHIN]

    def known(row: Row) -> int:
        return sum(recognise(cell) is not None or keyword(cell) in named for cell in row.cells if keyword(cell))

    wordy = [row for row in top if all(as_number(cell) is None for cell in row.cells)]
    wordy = [row for row in wordy if known(row) > 1 or not any(map(_is_value, row.cells))]
    header = max(wordy, key=lambda row: (known(row) * (known(row) > 1), row.width, known(row)), default=None)
    if header is None or known(header) > 1:
        return header
    if any(row.width > header.width and (row.number < header.number or header.width == 1) for row in top):
        return header if known(header) and header.width == 1 else None
    below = [row for row in top if row.number > header.number]
    if any(heading and _is_value(row.cell(index)) for row in below for index, heading in enumerate(header.cells)):
        return header
    if header.width > 1 and _recurs(header, below):
        return None
    if known(header):
        return header
    text = f"The sheet begins with {quoted(', '.join(filter(None, header.cells)))}. Is that a row of headings?"
    choices = {"0": f"row {header.number} is data like the rest", str(header.number): "it is a row of headings"}
    raise SheetError(Question("header_row", text, choices))


def result_columns(rows: Sequence[Row]) -> list[Field]:
    """Return the columns of a list that rating programs keep with no headings: date, two names and 1, 0 or 0.5."""
    shapes = [_shape(row) for row in rows[:_HEADER_WITHIN] if row.width > 2]
    return shapes[0] if shapes and 2 * shapes.count(shapes[0]) > len(shapes) else []


def _is_value(cell: str) -> bool:
    """Whether a cell holds a number, a date or a score, and so is no heading."""
    return as_number(cell) is not None or is_date(cell) or bool(score_pair(cell)) or "½" in cell


def _recurs(row: Row, below: Sequence[Row]) -> bool:
    others = {folded(cell) for other in below if other.cells != row.cells for cell in other.cells}
    return any(folded(cell) in others for cell in row.cells if cell)


def _shape(row: Row) -> list[Field]:
    players = iter((Field.PLAYER_1, Field.PLAYER_2))
    shape = []
    for cell in filter(None, row.cells):
        if share(cell) is not None:
            shape.append(Field.RESULT)
        elif is_date(cell):
            shape.append(Field.DATE)
        else:
            shape.append(
                next(players, Field.IGNORE) if as_number(cell) is None and not recognise(cell) else Field.IGNORE
            )
    undated = [field for field in shape if field is not Field.DATE]
    # A 1 before the names may as well be a round.
    fits = sorted(undated) == [Field.PLAYER_1, Field.PLAYER_2, Field.RESULT] and undated[0] is Field.PLAYER_1
    return shape if fits and len(shape) - len(undated) < 2 else []
