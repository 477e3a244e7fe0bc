"""Find the rows that hold only a date, a week or a round, which applies to the games below them."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from sheets.reader.dates import is_date, month_in
from sheets.reader.exceptions import Problem, SheetError, quoted
from sheets.reader.fields import NAMING_FIELDS, Field, recognise
from sheets.reader.rows import Row
from sheets.reader.values import as_number, keyword

_SPELT = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"]
_NTH = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_ORDINAL = re.compile(rf"(?ia)\b(?:([0-9]{{1,3}})(?:st|nd|rd|th)|({'|'.join(_NTH)})) (week|night|session|round)\b")
_NUMBER = rf"[ .#:]*(?:no\.? ?)?(?P<number>[0-9]{{1,3}}|{'|'.join(_SPELT)})(?: of [0-9]+|(?![/.]?\w))"
_WEEK = re.compile(
    r"(?ia)\b(?P<word>week|wk|w|woche|semaine|semana|session|match ?day|game ?week|(?:night|day)(?! [0-9]+ ?\w))"
    + _NUMBER
)
_ROUND = re.compile(rf"(?ia)\b(?:round|rnd|rd|r|runde){_NUMBER}")
_FILLER = re.compile(r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|date|played|on|of|the|de|st|nd|rd|th")
_YEAR = re.compile(r"(19|2[01])\d\d")
_MOST_CELLS = 3


class _Label(NamedTuple):
    values: dict[Field, str]
    plain: bool  # It says nothing else, as a remark that mentions a date would.


class Sections(NamedTuple):
    rows: set[int]  # The numbers of the rows that are labels.
    values: dict[int, dict[Field, str]]  # What the labels say of the other rows, by row number.


def find_sections(rows: Sequence[Row], body: Collection[int], header: Row | None) -> Sections:
    """Read the labels among `rows`. `body` has the numbers of the rows that would otherwise be data."""
    top, fields = header.number if header else 0, _game_columns(header)
    labels = {row.number: label for row in rows if (label := _label(row, fields if row.number > top else {}))}
    data = [row for row in rows if row.number in body and row.number not in labels]
    if not labels or not data:
        return Sections(set(), {})
    if any(_ROUND.fullmatch(cell) for cell in data[0].cells):  # On a pad, "Round 3" alone is a cancelled hand.
        labels = {number: label for number, label in labels.items() if Field.ROUND not in label.values}
    if not (min(labels, default=0) < data[0].number and max(labels, default=0) > top):
        # The sheet is not divided from its first game on, so a title or a remark may only mention a date.
        labels = {n: each for n, each in labels.items() if each.plain and (n > top or Field.DATE in each.values)}
    sections = Sections(set(labels), {})
    current: dict[Field, str] = {}
    for row in rows:
        if label := labels.get(row.number):
            if (date := label.values.get(Field.DATE)) and not is_date(date):
                raise SheetError(Problem(f"{quoted(date)} is not a date. Write it like 2026-03-17.", row.number))
            current = current | label.values
        elif current and row.number in body:
            sections.values[row.number] = current
            current = {Field.ROUND: current[Field.ROUND]} if Field.ROUND in current else {}  # The rest carry down.
    return sections


def week_name(text: str) -> str:
    """Name the event for a week, so that `3`, `Wk 3` and `Week three` are all "Week 3"."""
    if (number := as_number(text)) is not None:
        return f"Week {number:g}"
    if not (found := _WEEK.fullmatch(text)):
        return text
    return f"{'Week' if keyword(found['word']) in ('w', 'wk') else found['word'].capitalize()} {_number(found)}"


def _game_columns(header: Row | None) -> dict[int, Field]:
    """Return the fields by their headings alone, if those are the headings of a list of games."""
    headings = enumerate(header.cells if header else ())
    fields = {index: recognise(heading) or Field.IGNORE for index, heading in headings if heading}
    return fields if sum(field in NAMING_FIELDS for field in fields.values()) > 1 else {}


def _label(row: Row, fields: Mapping[int, Field]) -> _Label | None:
    """Read a row as a label. A remark beside it, in an unused column, is passed over."""
    cells = [
        cell
        for index, cell in enumerate(row.cells)
        if cell and (fields.get(index) is not Field.IGNORE or as_number(cell) is not None)
    ]
    if len(cells := cells or list(filter(None, row.cells))) > _MOST_CELLS:
        return None
    text = " ".join(dict.fromkeys(cells))
    is_whole = len(set(cells)) == 1 or all(map(_is_part, cells)) or _WEEK.fullmatch(text) or _ROUND.fullmatch(text)
    if is_whole and (label := _read(text)):
        return label
    # In a player's column, 17-11 cannot be a score.
    for_a_name = row.width == 1 and fields.get(len(row.cells) - 1) in NAMING_FIELDS
    if for_a_name and text[0].isdigit() and is_date(text):
        return _Label({Field.DATE: text}, plain=True)
    return None


@lru_cache(maxsize=4096)
def _is_part(cell: str) -> bool:
    """Whether a cell can be a piece of a label that its commas have split, as in `Tuesday, November 3, 2026`."""
    label = _read(cell)
    return bool((label and label.plain) or _YEAR.fullmatch(cell) or _FILLER.fullmatch(keyword(cell)))


@lru_cache(maxsize=4096)
def _read(text: str) -> _Label | None:
    values = {}
    text = _ORDINAL.sub(lambda found: f"{found[3]} {found[1] or _NTH.index(found[2].lower()) + 1}", text)
    if week := _WEEK.search(text):
        values[Field.WEEK], text = week[0], text.replace(week[0], " ", 1)
    if round := _ROUND.search(text):
        values[Field.ROUND], text = str(_number(round)), text.replace(round[0], " ", 1)
    text = text.strip(" #*=-–—:,()[]")
    words = [word for word in re.findall(r"[^\W\d_]+", text) if not _FILLER.fullmatch(keyword(word))]
    if _looks_like_a_date(text, alone=not words):
        values[Field.DATE] = text
    return _Label(values, plain=all(map(month_in, words))) if values else None


def _looks_like_a_date(text: str, alone: bool) -> bool:
    if (number := as_number(text)) is not None:
        return number >= 10_000 and is_date(text)  # A spreadsheet's serial number.
    if month_in(text):
        return bool(re.search(r"(?<!\d)\d\d?(?!\d)", text))
    return bool(re.search(r"\d[-/.]\d\d?[-/.]\d", text)) or (alone and is_date(text) and not re.search("[-–:]", text))


def _number(found: re.Match[str]) -> int:
    written = keyword(found["number"])
    return int(written) if written.isdecimal() else _SPELT.index(written) + 1
