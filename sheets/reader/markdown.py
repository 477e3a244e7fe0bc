"""Read the rows of a table that is drawn with bars and rule lines, as in Markdown."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from sheets.reader.exceptions import Problem, SheetError

_RULE = re.compile(r"(?=.*[|+])(?=.*[-=])[-=:|+ \t]+")
_BAR = re.compile(r"(?<!\\)\|")
_EMPHASIS = re.compile(r"(\*{1,3}|_{2}|`)(.+?)\1|_([^_]+)_")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()]*\)")
_ESCAPE = re.compile(r"\\([|*_`\[\]])")


def is_markdown(text: str) -> bool:
    lines = text[:100_000].splitlines()
    return any("|" in above and _is_rule(line) for above, line in pairwise(lines))


def split_markdown(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
    """Yield each line's number and cells. Rule lines are dropped, and the text around the table becomes comments."""
    header: list[str] = []
    table: list[list[str]] = []
    for number, line in enumerate(map(str.strip, lines), start=1):
        if _is_rule(line):
            if len(table) == 1 and (header := header or table[0]) != table[0]:
                raise SheetError(Problem("a table with other headings begins here. Import one at a time.", number - 1))
        elif _BAR.search(line):
            table.append(cells := list(map(_plain, _BAR.split(line.removeprefix("|")))))
            yield number, cells
        else:
            table = []
            if text := _plain(line.lstrip("# ")):
                yield number, [f"# {text}"]


def _is_rule(line: str) -> bool:
    return bool(_RULE.fullmatch(line))


def _plain(cell: str) -> str:
    """Remove emphasis, links and escapes."""
    cell = cell.strip()
    if found := _EMPHASIS.fullmatch(cell):
        cell = found[2] or found[3]
    return _ESCAPE.sub(r"\1", _LINK.sub(r"\1", cell))
