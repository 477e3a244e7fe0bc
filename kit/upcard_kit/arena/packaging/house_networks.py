"""Find out whether an upload imports or carries the trained networks that ship with the kit.

This reads the files, and so can be fooled by a computed name. A contest therefore also closes `WEIGHTS` in the sandbox.
"""

import io
import json
import re
import zipfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from upcard_kit.arena.packaging.python_bots import code_of

_KIT = Path(__file__).resolve().parents[2]
SHARK, ORCA, REVIEW = "the shark", "the orca", "the review's networks"
WEIGHTS = {
    SHARK: _KIT / "house/shark/weights.json",
    ORCA: _KIT / "house/orca/weights.npz",
    REVIEW: _KIT / "luck/weights.npz",
}
_MODULES = {"shark": SHARK, "orca": ORCA, "review": REVIEW, "luck": REVIEW}

_DOTTED = r"\bupcard_kit\.(?:house\.(?=shark|orca))?(shark|orca|review|luck)\b"
_IMPORTED = re.compile(
    rf"{_DOTTED}|\bfrom[ \t]++upcard_kit(?:\.house)?[ \t]++import[ \t]*+"
    r"(?:\([\w\s,]{0,500}?|[\w \t,]{0,500}?)\b(shark|orca|review|luck)\b"
)
_NAMED = re.compile(
    r"""^[^#\n]{0,200}?\b(?:(?:house_bot|next_move)\(\s*+["'](shark|orca)["']"""
    rf"""|(?:import_module|__import__)\(\s*+["']{_DOTTED})""",
    re.MULTILINE,
)
_SAMPLE_BYTES, _SAMPLE_NUMBERS = 64, 6


def use_in(path: str, data: bytes) -> str:
    """Say what a file borrows, as in "bot.py imports the orca", or return nothing."""
    if path.lower().endswith(".py") and b"upcard_kit" in data:
        found = _IMPORTED.search(code_of(data)) or _NAMED.search(data.decode(errors="replace"))
        if found:
            return f"{path[-80:]} imports {_MODULES[next(filter(None, found.groups()))]}"
    checksums = _checksums(data)
    for name in WEIGHTS:
        sample, members = _signature(name)
        if checksums & members or sample.search(data):
            return f"{path[-80:]} carries {name}"
    return ""


@cache
def _signature(name: str) -> tuple[re.Pattern[bytes], set[tuple[int, int]]]:
    """A pattern for a few of the weights, which survives saving them again, and the checksums of a packed copy."""
    data = WEIGHTS[name].read_bytes()
    if WEIGHTS[name].suffix == ".json":
        numbers = json.loads(data)["holds"][:_SAMPLE_NUMBERS]
        return re.compile(rb"[\s,f]{1,40}".join(re.escape(str(number).encode()) for number in numbers)), set()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        largest = archive.read(max(archive.infolist(), key=lambda member: member.file_size))
    return re.compile(re.escape(largest[-_SAMPLE_BYTES:])), _checksums(data)


def _checksums(data: bytes) -> set[tuple[int, int]]:
    """The size and CRC of each member, if this is a zip, as an .npz file is. Nothing is unpacked."""
    if data.startswith(b"PK"):
        with suppress(zipfile.BadZipFile, ValueError, NotImplementedError), zipfile.ZipFile(io.BytesIO(data)) as packed:
            return {(member.file_size, member.CRC) for member in packed.infolist()}
    return set()
