"""Read JSON Lines as people save them."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from io import BufferedReader, TextIOWrapper
from pathlib import Path

from upcard_kit.gin.notation import NotationError

MAX_LINE = 1_000_000


def read_lines(name: str | os.PathLike[str]) -> Iterator[tuple[int, object]]:
    """Each line's number and value, or a `NotationError` in place of the value. Empty lines are skipped."""
    with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
        assert isinstance(file, BufferedReader)
        utf16 = file.peek(2)[:2] in (b"\xff\xfe", b"\xfe\xff")  # As PowerShell's > writes it.
        text = TextIOWrapper(file, "utf-16" if utf16 else "utf-8-sig", errors="replace")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), start=1):
            if len(line) > MAX_LINE:
                while line and not line.endswith("\n"):
                    line = text.readline(MAX_LINE)
                yield number, NotationError(f"A line can be at most {MAX_LINE:,} characters long.")
            elif line := line.strip().strip("\ufeff\x1a"):
                yield number, _parsed(line)


def _parsed(line: str) -> object:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = "too large"
        if isinstance(error, json.JSONDecodeError):
            cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        return NotationError(f"This is not JSON ({cause}). Each line must hold one whole object.")
