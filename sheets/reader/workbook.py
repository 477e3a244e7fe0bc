"""The tabs of an xlsx workbook. `files` runs this in a child process, under a cap on time and memory."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from sheets.reader.exceptions import SheetError
from sheets.reader.rows import MAX_COLUMNS, UNSAVED, Row, number_rows

MAX_UNPACKED = 200_000_000
MAX_PARTS = 1_000


def read_workbook(data: bytes) -> tuple[dict[str, list[Row]], list[str]]:
    """The visible tabs that hold anything, and the names of the hidden ones. A formula gives its saved value."""
    try:
        _check(zipfile.ZipFile(io.BytesIO(data)))
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which we do not read.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            hidden = [tab.title for tab in book.worksheets if tab.sheet_state != "visible"]
            tabs = {tab.title: _rows(book, tab) for tab in book.worksheets if tab.sheet_state == "visible"}
    except (SheetError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file makes its parsers raise.
        raise SheetError("The file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.") from error
    return {name: rows for name, rows in tabs.items() if rows}, hidden


def _check(archive: zipfile.ZipFile) -> None:
    parts = archive.infolist()
    if "manifest.json" in archive.namelist():
        if "accounts.user.jsonl" in archive.namelist():
            raise SheetError("This is a backup of a whole Upcard site, not a sheet. The site's operator restores it.")
        raise SheetError(
            "This is a whole league's file, not a sheet. An administrator loads it as a league of its own, on the "
            "“Load a league” page. To add its games to this league, download its hands as a sheet and import that."
        )
    # zipfile never yields more than a part's declared size, so the declared sizes can be trusted.
    if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED:
        raise SheetError(
            f"The workbook is too large: it may unpack to {MAX_UNPACKED // 1_000_000} MB in {MAX_PARTS:,} parts. "
            "Save the tab with the scores as CSV."
        )


class _Parser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's own rows pad out to their last cell, and show a formula that was never worked out as empty."""

    def __init__(self, book: Any, tab: Any) -> None:
        dates = {"date_formats": book._date_formats, "timedelta_formats": book._timedelta_formats}
        super().__init__(tab._get_source(), tab._shared_strings, data_only=True, epoch=book.epoch, **dates)
        self.zero_is_unsaved = False
        self.formula_values: set[object] = set()

    def parse_cell(self, element: Any) -> dict[str, Any]:
        cell: dict[str, Any] = super().parse_cell(element)
        if element.find(FORMULA_TAG) is not None:
            self.formula_values.add(cell["value"])
            saved_as_empty = element.get("t") == "str" and element.find(VALUE_TAG) is not None
            if self.zero_is_unsaved or (cell["value"] is None and not saved_as_empty):
                cell["value"] = UNSAVED
        return cell


def _rows(book: Any, tab: Any) -> list[Row]:
    parser = _Parser(book, tab)
    rows = number_rows(_lines(parser))
    # XlsxWriter saves 0 for every formula, and asks whatever opens the file to work them out.
    if parser.formula_values == {0} and b'fullCalcOnLoad="1"' in book._archive.read("xl/workbook.xml"):
        parser = _Parser(book, tab)
        parser.zero_is_unsaved = True
        return number_rows(_lines(parser))
    return rows


def _lines(parser: _Parser) -> Iterator[tuple[int, list[str]]]:
    for number, cells in parser.parse():
        texts = {min(cell["column"] - 1, MAX_COLUMNS): text for cell in cells if (text := _text(cell["value"]))}
        yield number, [texts.get(column, "") for column in range(max(texts, default=-1) + 1)]


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)
