"""CSV, TSV and pasted cells, in the encodings and dialects that spreadsheets save."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sheets.reading.refusals import Problem, SheetError, quoted
from sheets.reading.rows import MAX_ROWS, Row, number_rows, too_long

_MARKS = (  # UTF-32 comes first because its little-endian mark begins with UTF-16's.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_HINT = re.compile(r'"?sep=([^\w\r\n"])"?(?=[\r\n])', re.IGNORECASE)
_FENCE = re.compile(r"^```\w*(?=[\r\n]|\Z)", re.MULTILINE)
_NOT_WESTERN = re.compile(r"[\x80-\xff]{4}|[A-Za-z][\x80-\x89\x8b\x8d\x8f\x90\x9b\x9d\xa1-\xb3\xb9-\xbf][a-z]")
_MAX_LINE = 200_000
_SAVE_AGAIN = "Save it as “CSV UTF-8”, or name its encoding with --encoding (cp1250, cp1251, mac-roman, gbk…)."


def read_text(data: bytes, encoding: str = "") -> list[Row]:
    text = _decode(data, encoding)
    if max(text.count("\n"), text.count("\r")) > 5 * MAX_ROWS:  # Excel pads to 1,048,576 empty rows.
        raise too_long()
    text = _FENCE.sub("", text)
    if hint := _HINT.match(text):
        return number_rows(_split(text[hint.end() :], hint[1]))
    return number_rows(_split(text, max("\t;,|", key=lambda separator: _evenness(text, separator))))


def _decode(data: bytes, encoding: str) -> str:
    # Charset detectors garble short names, so the order is fixed: a mark, UTF-8, then Windows' default.
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), encoding or _bare_utf16(data))
    try:
        return data.decode(encoding or "utf-8")
    except LookupError:
        raise SheetError(f"{quoted(encoding)} is not the name of a text encoding.") from None
    except ValueError:
        if encoding:
            raise SheetError(f"The file is not {encoding} text. {_SAVE_AGAIN}") from None
    # Read as cp1252, another alphabet turns into runs of accents and symbols inside words.
    if not _NOT_WESTERN.search(data.decode("latin-1")):
        try:
            return data.decode("cp1252")
        except UnicodeDecodeError:
            pass
    raise SheetError(f"The file is not text in UTF-8, UTF-16 or Western European Windows. {_SAVE_AGAIN}")


def _bare_utf16(data: bytes) -> str:
    start = data[:400]
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[::2])):
        if high_bytes.count(0) > len(start) / 4:
            return encoding
    return ""


def _evenness(text: str, separator: str) -> int:
    """How many of the first lines this separator splits into the same number of cells."""
    lines = islice(io.StringIO(text[:100_000], newline=""), 60)
    widths = Counter(map(len, csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    return max((count for width, count in widths.items() if width > 1), default=0)


def _split(text: str, separator: str) -> Iterator[list[str]]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            # An unclosed quote takes the rows below it into one cell, where they would be lost.
            if reader.line_num > number and any(_holds_rows(cell, separator, len(cells)) for cell in cells):
                raise SheetError(Problem("a quotation mark opens a cell and is not closed.", number))
            yield cells
    except csv.Error:
        raise SheetError(Problem("a cell is too long, or its quotation mark is not closed.", number + 1)) from None


def _holds_rows(cell: str, separator: str, width: int) -> bool:
    return any(line.count(separator) >= max(width - 1, 2) for line in cell.splitlines()[1:])


def _lines(text: str) -> Iterator[str]:
    for number, line in enumerate(io.StringIO(text, newline=""), start=1):
        if len(line) > _MAX_LINE:
            raise SheetError(Problem(f"a row can have at most {_MAX_LINE:,} characters.", number))
        yield line
