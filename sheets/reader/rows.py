"""A sheet as numbered rows of tidy text, whichever kind of file it came from."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from core.text import tidy as tidy_name
from sheets.reader.exceptions import Problem, SheetError

MAX_BYTES = 50_000_000
MAX_ROWS = 250_000
MAX_COLUMNS = 100
MAX_CELLS = 5_000_000
MAX_CELL_LENGTH = 4_000
UNSAVED = "#UNSAVED!"  # Stands for a formula that was saved without its value.

# Colour codes, control characters and the invisible marks that copying from a page leaves behind.
_UNSEEN = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069"
    r"\ud800-\udfff\ufeff\ufffe\uffff]"
)


class Row(NamedTuple):
    number: int  # As a spreadsheet shows it, counting the empty rows.
    cells: tuple[str, ...]

    @property
    def width(self) -> int:
        """The number of cells that hold anything."""
        return len(self.cells) - self.cells.count("")

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def tidy(text: str) -> str:
    """Tidy a cell as a name is tidied, after cutting it to length and dropping colour codes and invisible marks."""
    return tidy_name(_UNSEEN.sub("", text[:MAX_CELL_LENGTH]))


def number_rows(lines: Iterable[tuple[int, Sequence[str]]]) -> list[Row]:
    """Tidy every cell and drop the empty rows, stopping as soon as a limit is passed."""
    rows: list[Row] = []
    known: dict[str, str] = {}  # A sheet repeats a few names and numbers: tidy and store each once.
    count = 0
    for number, line in lines:
        if not any(line):
            continue
        if any(line[MAX_COLUMNS:]):
            raise SheetError(Problem(f"a sheet can have at most {MAX_COLUMNS} columns.", number))
        cells = [known.get(cell) or known.setdefault(cell, tidy(cell)) for cell in line[:MAX_COLUMNS]]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(Row(number, tuple(cells)))
        count += len(cells)
        if len(rows) > MAX_ROWS or count > MAX_CELLS:
            raise too_long()
    return rows


def too_long() -> SheetError:
    return SheetError(
        f"A sheet can have at most {MAX_ROWS:,} rows and {MAX_CELLS:,} cells. "
        "Split it, and import the parts one after another."
    )
