"""Split CSV, TSV and pasted cells into rows, in the dialects that spreadsheets save."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sheets.reader.exceptions import Problem, SheetError
from sheets.reader.fields import Field, recognise
from sheets.reader.markdown import is_markdown, split_markdown
from sheets.reader.rows import MAX_ROWS, Row, number_rows, too_long

_HINT = re.compile(r'"?sep=([^\w\r\n"])"?(?=[\r\n])', re.IGNORECASE)
_FENCE = re.compile(r"^```\w*(?=[\r\n]|\Z)", re.MULTILINE)
_ONE_NAME = re.compile(r'[^\d,;|\t"]+(, [^\d,;|\t"]+)?')
_QUOTED = re.compile(r'"[^"]*"')
_MAX_LINE = 200_000


def read_text(text: str) -> list[Row]:
    if max(text.count("\n"), text.count("\r")) > 5 * MAX_ROWS:  # Excel pads to 1,048,576 empty rows.
        raise too_long()
    text = _FENCE.sub("", text)
    if is_markdown(text):
        return number_rows(split_markdown(_lines(text)))
    if hint := _HINT.match(text):
        return number_rows(_split(text[hint.end() :], hint[1]))
    separators = "\t" if _lists_names(text) else "\t;,|"
    return number_rows(_split(text, max(separators, key=lambda separator: _evenness(text, separator))))


def _lists_names(text: str) -> bool:
    """Whether the commas are those of "Smith, John", in a sheet of one column."""
    lines = [line.strip() for line in text[:100_000].splitlines() if line.strip()][:200]
    lines = [line[1:-1] if _QUOTED.fullmatch(line) else line for line in lines]
    if not lines or not all(map(_ONE_NAME.fullmatch, lines)):
        return False
    if "," not in lines[0] and recognise(lines[0]) is Field.NAME:
        return True
    return not any(recognise(cell) for line in lines[:30] if "," in line for cell in line.split(","))


def _evenness(text: str, separator: str) -> int:
    """How many of the first lines this separator splits into the same number of cells."""
    lines = islice(io.StringIO(text[:100_000], newline=""), 60)
    widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    return max((count for width, count in widths.items() if width > 1), default=0)


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            # An unclosed quote takes the rows below it into one cell, where they would be lost.
            if reader.line_num > number and any(_holds_rows(cell, separator, len(cells)) for cell in cells):
                raise SheetError(Problem("a quotation mark opens a cell and is not closed.", number))
            yield number, cells
    except csv.Error:
        raise SheetError(Problem("a cell is too long, or its quotation mark is not closed.", number + 1)) from None


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    return any(line.count(separator) >= max(width - 1, 2) for line in cell.splitlines()[1:])


def _lines(text: str) -> Iterator[str]:
    for number, line in enumerate(io.StringIO(text, newline=""), start=1):
        if len(line) > _MAX_LINE:
            raise SheetError(Problem(f"a row can have at most {_MAX_LINE:,} characters.", number))
        yield line
