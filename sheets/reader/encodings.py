"""Decode a file. No detector tells the old encodings apart in a short sheet, so people choose among those."""

import re
from itertools import islice

import chardet

from sheets.reader.exceptions import Question, SheetError, quoted

ENCODINGS = {
    "cp1252": "Western European (Windows)",
    "cp1250": "Central European (Windows)",
    "mac-roman": "Western European (Mac)",
    "mac-latin2": "Central European (Mac)",
    "iso8859-2": "Central European (ISO)",
    "cp850": "Western European (DOS)",
    "cp1257": "Baltic (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp1253": "Greek (Windows)",
    "cp1255": "Hebrew (Windows)",
    "cp1256": "Arabic (Windows)",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")
_CELL = re.compile(r'[^,;|\t"\r\n]+')


def decode(data: bytes, chosen: str) -> tuple[str, str]:
    """Return the text, and its encoding if that is not Unicode and makes a difference."""
    detected = chardet.detect(data, include_encodings=_DETECTED, max_bytes=len(data) + 1, compat_names=False)
    encoding = detected["encoding"] or "utf-8"  # It takes text with many colour codes for binary.
    if chosen and not encoding.startswith(("utf-8-sig", "utf-16", "utf-32")):
        encoding = chosen
    try:
        text = data.decode(encoding)
    except LookupError:
        raise SheetError(f"{quoted(encoding)} is not the name of a text encoding.") from None
    except ValueError:
        cause = f"The file is not {describe(encoding)} text. Save it as “CSV UTF-8”, or say which encoding it has."
        raise SheetError(Question("encoding", cause, _readings(data))) from None
    return text, "" if text.isascii() or encoding.lower().startswith("utf") else encoding


def describe(encoding: str) -> str:
    return f"{ENCODINGS[encoding]}, {encoding}" if encoding in ENCODINGS else encoding


def accented(text: str, most: int) -> list[str]:
    """Return the first few different cells that an encoding can garble."""
    cells = dict.fromkeys(cell.strip() for cell in _CELL.findall(text[:1_000_000]) if not cell.isascii())
    return [cell[:40] for cell in islice(cells, most)]


def _readings(data: bytes) -> dict[str, str]:
    readings = {name: data[:20_000].decode(name, "replace")[:-1] for name in ENCODINGS}
    return {
        name: ": ".join(filter(None, [ENCODINGS[name], ", ".join(accented(text, 3))]))
        for name, text in readings.items()
        if "\ufffd" not in text
    }
