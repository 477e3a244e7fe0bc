"""Tables as CSV, xlsx and JSON files, written row by row, in which users' text stays text."""

import csv
import datetime
import io
import json
import re
import tempfile
from collections.abc import AsyncIterable, Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from django.http import Http404, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

Cell: TypeAlias = str | int | float | Decimal | datetime.date | None
Rows: TypeAlias = Iterable[Sequence[Cell]]

ROWS_IN_TAB = 1_048_575  # Excel's limit, less the headings.
_ROWS_IN_CHUNK = 500
_FORMULA = re.compile(r"'*\s*[-=+@]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_csv(headings: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    yield "\ufeff".encode()  # Without the mark, Excel does not read UTF-8.
    rows = iter(rows)
    chunk: Sequence[Sequence[Cell]] = [headings]
    while chunk:
        text = io.StringIO()
        csv.writer(text).writerows(map(_csv_cell, row) for row in chunk)
        yield text.getvalue().encode()
        chunk = list(islice(rows, _ROWS_IN_CHUNK))


def write_json(headings: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """A list of objects, in which the heading "Points for" is the key `points_for`."""
    keys = [re.sub(r"\W+", "_", heading.lower()).strip("_") for heading in headings]
    objects = (json.dumps(dict(zip(keys, map(_plain, row), strict=True)), ensure_ascii=False) for row in rows)
    yield b"["
    separator = "\n"
    while chunk := list(islice(objects, _ROWS_IN_CHUNK)):
        yield (separator + ",\n".join(chunk)).encode()
        separator = ",\n"
    yield b"\n]\n"


def write_xlsx(headings: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """The workbook is built in a temporary file, so memory does not grow with it."""
    import openpyxl  # It takes a quarter of a second, which most processes need never pay.

    book = openpyxl.Workbook(write_only=True)
    tab = _new_tab(book, headings)
    for number, row in enumerate(rows):
        if number and not number % ROWS_IN_TAB:
            tab = _new_tab(book, headings)
        tab.append([_xlsx_text(tab, cell) if isinstance(cell, str) else cell for cell in row])
    with tempfile.TemporaryFile() as file:
        book.save(file)
        file.seek(0)
        yield from iter(lambda: file.read(1 << 16), b"")


class Format(NamedTuple):
    content_type: str
    write: Callable[[Sequence[str], Rows], Iterator[bytes]]


FORMATS = {
    "csv": Format("text/csv; charset=utf-8", write_csv),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_xlsx),
    "json": Format("application/json", write_json),
}


def download(title: str, extension: str, headings: Sequence[str], rows: Rows) -> StreamingHttpResponse:
    """A table as a file to save. `rows` is read while the response is sent."""
    if extension not in FORMATS:
        raise Http404
    content_type, write = FORMATS[extension]
    return attachment(file_name(title, extension), content_type, write(headings, rows))


def file_name(title: str, extension: str) -> str:
    return f"{slugify(title, allow_unicode=True)[:200] or 'upcard'}.{extension}"


def attachment(name: str, content_type: str, chunks: Iterable[bytes] | AsyncIterable[bytes]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name), "Cache-Control": "private"}
    return StreamingHttpResponse(chunks, content_type=content_type, headers=headers)


def _plain(cell: Cell) -> str | int | float | None:
    if isinstance(cell, Decimal):
        return int(cell) if cell == int(cell) else float(cell)
    return cell.isoformat() if isinstance(cell, datetime.date) else cell


def _csv_cell(cell: Cell) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else _plain(cell)


def _new_tab(book: Any, headings: Sequence[str]) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    tab = book.create_sheet(f"Sheet{len(book.worksheets) + 1}")
    tab.freeze_panes = "A2"
    cells = [WriteOnlyCell(tab, _NOT_XML.sub("", heading)) for heading in headings]
    for column, cell in enumerate(cells, start=1):
        cell.data_type, cell.font = "s", Font(bold=True)
        tab.column_dimensions[get_column_letter(column)].width = max(len(cell.value) + 3, 13)
    tab.append(cells)
    return tab


def _xlsx_text(tab: Any, text: str) -> Any:
    text = _NOT_XML.sub("", text)
    if not text.startswith(("=", "+", "-", "@", "#")):  # openpyxl also takes "#N/A" for an error.
        return text or None
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(tab, text)
    cell.data_type, cell.quotePrefix = "s", True  # The prefix keeps it text after someone edits the cell.
    return cell
