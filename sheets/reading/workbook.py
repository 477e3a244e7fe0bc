"""The tabs of an xlsx workbook."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from sheets.reading.refusals import SheetError
from sheets.reading.rows import MAX_CELLS, MAX_COLUMNS, Row, number_rows

MAX_UNPACKED = 200_000_000
MAX_PARTS = 1_000
_MAX_TAGS = 4 * MAX_CELLS
_MAX_TAGS_HELD = 500_000  # openpyxl holds a whole row, string or table of styles in memory.
_EXCEL_ROWS = 1_048_576


def read_workbook(data: bytes) -> dict[str, list[Row]]:
    """The visible tabs that hold anything, by name. A formula gives the value that was saved with it."""
    import openpyxl  # It takes a quarter of a second, which a CSV file need not pay.

    try:
        _check_size(zipfile.ZipFile(io.BytesIO(data)))
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which we do not read.
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            visible = [tab for tab in book.worksheets if tab.sheet_state == "visible"]
            tabs = {tab.title: number_rows(_lines(tab)) for tab in visible}
    except SheetError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file makes its parsers raise.
        raise SheetError("The file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.") from error
    return {name: rows for name, rows in tabs.items() if rows}


def _check_size(archive: zipfile.ZipFile) -> None:
    too_big = SheetError(
        f"The workbook is too large: it may unpack to {MAX_UNPACKED // 1_000_000} MB in {MAX_PARTS:,} parts "
        "and no part may be far bigger than a score sheet needs. Save the tab with the scores as CSV."
    )
    parts = archive.infolist()
    # zipfile never yields more than a part's declared size, so the declared sizes can be trusted.
    if len(parts) > MAX_PARTS or sum(part.file_size for part in parts) > MAX_UNPACKED:
        raise too_big
    tags = 0
    for part in parts:
        held = 0
        with archive.open(part) as file:
            while chunk := file.read(1 << 18):
                released = b"row>" in chunk or b"si>" in chunk
                opened = chunk.count(b"<")
                held = opened if released else held + opened
                tags += opened
                if held > _MAX_TAGS_HELD or tags > _MAX_TAGS:
                    raise too_big


def _lines(tab: Any) -> Iterator[list[str]]:
    tab.reset_dimensions()  # Some programs declare a wrong size, and openpyxl would stop at it.
    for values in islice(tab.iter_rows(values_only=True), _EXCEL_ROWS):
        beyond = values[MAX_COLUMNS:]
        line = [_text(value) for value in values[:MAX_COLUMNS]]
        yield line if beyond.count(None) == len(beyond) else [*line, "…"]


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)
