"""Tell what kind of file a sheet is, and take its rows out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from sheets.reader.encodings import accented, decode
from sheets.reader.exceptions import SheetError
from sheets.reader.json_rows import is_json, read_json
from sheets.reader.rows import MAX_BYTES, Row
from sheets.reader.text import read_text
from upcard_kit.arena.quarantine import TooCostly, quarantined

T = TypeVar("T")

_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old xls workbook, or one with a password",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "compressed",
}


@dataclass
class Contents:
    tabs: dict[str, list[Row]]  # A text file has one, with no name.
    hidden_tabs: list[str] = field(default_factory=list)
    encoding: str = ""  # Of text that is not Unicode.
    accented: list[str] = field(default_factory=list)  # The cells that show whether that encoding is right.


def read_file(data: bytes, encoding: str) -> Contents:
    if len(data) > MAX_BYTES:
        raise SheetError(f"A sheet can be at most {MAX_BYTES // 1_000_000} MB. Split it into several.")
    for mark, kind in _OTHER_FILES.items():
        if data.startswith(mark):
            raise SheetError(f"The file is {kind}. Save the sheet as xlsx or CSV.")
    if data.startswith(b"PK\x03\x04"):
        from sheets.reader.workbook import read_workbook  # A CSV file need not wait for openpyxl.

        return Contents(*_capped(read_workbook, data))
    text, encoding = decode(data, encoding)
    rows = _capped(read_json, text.encode()) if is_json(text) else read_text(text)
    return Contents({"": rows}, encoding=encoding, accented=accented(text, 30) if encoding else [])


def _capped(read: Callable[[bytes], T], data: bytes) -> T:
    """Read in a child process with limits, since a crafted file can take minutes for a kilobyte."""
    megabytes = len(data) / 1_000_000
    try:
        return quarantined(
            read, data, seconds=min(3 + 20 * megabytes, 180), memory_mb=300 + int(min(20 * megabytes, 700))
        )
    except TooCostly as cost:
        raise SheetError(
            f"Reading the file takes {cost}, far more than a score sheet of its size. Save the scores as CSV."
        ) from None
