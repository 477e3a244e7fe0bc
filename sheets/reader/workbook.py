"""Read the tabs of an xlsx workbook. `files` runs this in a child process, under a cap on time and memory."""

import datetime
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import openpyxl
from django.utils.functional import cached_property
from openpyxl.worksheet.formula import ArrayFormula, DataTableFormula

from sheets.reader.exceptions import SheetError
from sheets.reader.rows import UNSAVED, Row, number_rows

MAX_UNPACKED = 200_000_000
MAX_PARTS = 1_000
_WORK_OUT_ON_OPENING = re.compile(b'fullCalcOnLoad="1"')
_FORMULA_WITHOUT_VALUE = re.compile(rb"(</(\w+:)?f>|<(\w+:)?f\b[^<>]*/>)\s*</(\w+:)?c>")

Formulas = dict[int, list[int]]
"""By row number, the columns that hold formulas, counted from 0."""


def read_workbook(data: bytes) -> tuple[dict[str, list[Row]], list[str]]:
    """Return the visible tabs that hold anything, and the hidden ones' names. A formula gives its saved value."""
    try:
        _check(zipfile.ZipFile(io.BytesIO(data)))
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which we do not read.
            book, saved = _open(data, data_only=False), _SavedValues(data)
            hidden = [tab.title for tab in book.worksheets if tab.sheet_state != "visible"]
            tabs = {tab.title: _read_tab(tab, saved) for tab in book.worksheets if tab.sheet_state == "visible"}
    except (SheetError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged file makes its parsers raise.
        raise SheetError("The file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV.") from error
    return {name: rows for name, rows in tabs.items() if rows}, hidden


def _open(data: bytes, *, data_only: bool) -> Any:
    return openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only, keep_links=False)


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


def _read_tab(tab: Any, saved: "_SavedValues") -> list[Row]:
    """openpyxl shows either a cell's formula or its saved value, so a tab with formulas is read twice."""
    formulas: Formulas = defaultdict(list)
    rows = number_rows(_constants(tab, formulas))
    if not formulas:
        return rows
    lines = {row.number: list(row.cells) for row in rows}
    for number, column, text in saved.of(tab.title, formulas):
        line = lines.setdefault(number, [])
        line += [""] * (column + 1 - len(line))
        line[column] = text
    return number_rows(sorted(lines.items()))


def _constants(tab: Any, formulas: Formulas) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's texts. A cell that looks like a formula is left empty, and added to `formulas`."""
    tab.reset_dimensions()  # Some programs declare the wrong size.
    for number, values in enumerate(tab.iter_rows(values_only=True), start=1):
        # A row is padded out to its last formatted cell, which may be thousands of columns away.
        filled = len(values) - values.count(None)
        texts: list[str] = []
        for column, value in enumerate(values):
            if not filled:
                break
            filled -= value is not None
            if isinstance(value, ArrayFormula | DataTableFormula) or (isinstance(value, str) and value[:1] == "="):
                formulas[number].append(column)
                value = None
            texts.append(_text(value))
        yield number, texts


@dataclass
class _SavedValues:
    """The values that a workbook's formulas were saved with."""

    data: bytes

    def of(self, title: str, formulas: Formulas) -> Iterator[tuple[int, int, str]]:
        """The row, column and text of each formula that does not give an empty text."""
        tab = self._book[title]
        tab.reset_dimensions()
        rows = tab.iter_rows(max_row=max(formulas), max_col=max(map(max, formulas.values())) + 1)
        cells = [row[column] for number, row in enumerate(rows, start=1) for column in formulas.get(number, ())]
        # XlsxWriter saves 0 for every formula, and asks whatever opens the file to work them out.
        values = {cell.value for cell in cells if not str(cell.value).startswith("=")}
        stand_ins = values == {0} and self._has("xl/workbook.xml", _WORK_OUT_ON_OPENING)
        for cell in cells:
            if cell.value is None and cell.data_type == "str" and self._saves_empty_texts:
                continue
            unsaved = cell.value is None or (stand_ins and cell.value == 0)
            yield cell.row, cell.column - 1, UNSAVED if unsaved else _text(cell.value)

    @cached_property
    def _book(self) -> Any:
        return _open(self.data, data_only=True)

    @cached_property
    def _saves_empty_texts(self) -> bool:
        """openpyxl reads an empty text and a missing one alike. A program that leaves values out does so for all."""
        return not self._has("xl/worksheets/", _FORMULA_WITHOUT_VALUE)

    def _has(self, prefix: str, pattern: re.Pattern[bytes]) -> bool:
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        return any(pattern.search(archive.read(name)) for name in archive.namelist() if name.startswith(prefix))


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else str(value)
