"""Read a class's roster: each student's name, number, address and team.

With headings, the columns are found by those. Without, each cell is known by its shape.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from unicodedata import normalize

from django.core.exceptions import ValidationError

from bots.competitions.enrolment import MAX_STUDENTS, Details
from bots.courses.class_lists import ClassList
from league.names import ADDRESS, SUFFIXES, read_names, without_bullet
from sheets.reader import values
from sheets.reader.exceptions import CellError, Problem, SheetError, listed, quoted
from sheets.reader.fields import Field, recognise
from sheets.reader.files import read_file
from sheets.reader.rows import Row

MAX_TEAM = 12
"""A team reads each other's source, so a column of lab groups or of subjects must not pass for teams."""

_HEADER_WITHIN = 30
_NAMES = {Field.NAME: "name", Field.FIRST_NAME: "first", Field.LAST_NAME: "last"}
# Where several columns fit, the earlier pattern wins. Canvas has both its own ID and the university's.
_HEADINGS = [
    ("number", "sis(user)?id|orgdefinedid|idnumber|userid"),
    ("number", "(student|matric(ulation)?|matrikel|registration|roll|university)(id|number|no|nr|nummer)"),
    ("number", "s?id|number"),
    ("number", "no|nr"),
    ("email", "(student|university|school)?e?mail(address)?"),
    ("team", "(project)?(team|group)s?(name|number|no)?"),
]
_NOT_STUDENTS = {"pointspossible", "studenttest", "teststudent", "total"}  # Most are rows of Canvas's gradebook.
_TEAM = re.compile(r"(team|group)(\W.*|\d+)", re.IGNORECASE)
_NUMBER = re.compile(r"[^\s,]*\d[^\s,]*")
_TRAILING_NUMBER = re.compile(r"(.*\D)\s\(?([A-Za-z]{0,3}\d{4,}\w?)\)?")
_FORMATTED = re.compile(r"(\d{1,3}(?:,\d{3})+|\d+)(?:[.,]00?)?")
_ROUNDED = re.compile(r"\d[.,]\d+E\+?\d+", re.IGNORECASE)


def read_class_list(data: bytes, **details: object) -> ClassList:
    try:
        contents = read_file(data, "")
    except SheetError as error:
        raise ValidationError([problem.text for problem in error.problems]) from None
    tabs = [rows for rows in contents.tabs.values() if rows] or [[]]
    rows = next(filter(_header, tabs), tabs[0])
    if len(rows) > MAX_STUDENTS + _HEADER_WITHIN:
        raise ValidationError(f"A contest holds at most {MAX_STUDENTS:,} students.")
    header, found = _header(rows), ClassList()
    if header:
        body = [row for row in rows if row.number > header.number and row.cells != header.cells]
        columns = _columns(header, body)
        if unused := [cell for index, cell in enumerate(header.cells) if cell and index not in columns.values()]:
            found.notes.append(f"Not used: {listed(map(quoted, unused[:20]))}.")
    else:
        body, columns = list(_one_to_a_row(rows)), {}
    # In comma-separated text, "Young, Cy" is one name that was taken for two cells.
    joint = " " if b"\t" in data or b";" in data or "" not in contents.tabs else ", "
    problems = []
    for row in body:
        if all(map(values.is_blank, row.cells)) or row.cells[0].startswith("# "):
            continue
        try:
            student = _by_heading(row, columns) if header else _by_shape(row, joint)
            if values.keyword(student.name) not in _NOT_STUDENTS:
                found.students.append((row.number, _finished(student)))
        except CellError as cause:
            problems.append(Problem(str(cause), row.number).text)
    if problems := problems or list(_large_teams(found)):
        raise ValidationError(problems[:20])
    if not found.students:
        raise ValidationError("There are no students in it. Put one on each row.")
    return found


def _header(rows: Sequence[Row]) -> Row | None:
    """The row with the most headings that we know. One alone counts only at the top, and only if it is a name's."""
    top = [row for row in rows[:_HEADER_WITHIN] if not any("@" in cell or cell.isdigit() for cell in row.cells)]
    header = max(top, key=lambda row: len(_headed(row)), default=None)
    known = _headed(header) if header else {}
    return header if len(known) > 1 or (known.keys() & _NAMES.values() and header == rows[0]) else None


def _headed(row: Row) -> dict[str, int]:
    columns: dict[str, int] = {}
    for index, cell in enumerate(row.cells):
        if (field := recognise(cell)) in _NAMES:
            columns.setdefault(_NAMES[field], index)
    for part, pattern in _HEADINGS:
        for index, cell in enumerate(row.cells):
            if re.fullmatch(pattern, values.keyword(re.sub(r"[(\[].*", "", cell))):
                columns.setdefault(part, index)
    return columns


def _columns(header: Row, body: Sequence[Row]) -> dict[str, int]:
    """Addresses are also found under another heading, such as “SIS Login ID”."""
    columns = _headed(header)
    for index, heading in enumerate(header.cells):
        cells = [cell for row in body if (cell := row.cell(index))]
        if re.search("login|user|mail", heading, re.IGNORECASE) and cells and all(map(ADDRESS.fullmatch, cells)):
            columns.setdefault("email", index)
    if not columns.keys() & _NAMES.values():
        raise ValidationError(f"Row {header.number} has headings, but none for the names. Call that column “Name”.")
    return columns


def _by_heading(row: Row, columns: dict[str, int]) -> Details:
    def cell(part: str) -> str:
        text = values.unescaped(values.checked(row.cell(columns.get(part)), f"the {part}", words=part != "number"))
        return "" if values.is_blank(text) and part not in _NAMES.values() else text

    name = cell("name") or cell("first")
    if columns.keys() >= {"name", "first"} and "last" not in columns and cell("first") not in name:
        name = f"{cell('first')} {name}"
    elif cell("last") not in cell("name"):
        name = f"{name} {cell('last')}"
    address = ADDRESS.search(cell("email"))
    return Details(name.strip(), cell("number"), address[0] if address else cell("email"), cell("team"))


def _one_to_a_row(rows: Sequence[Row]) -> Iterator[Row]:
    """Split a single line that lists several people, such as a mail's recipients."""
    line = ", ".join(rows[0].cells) if len(rows) == 1 else ""
    several = len(ADDRESS.findall(line)) > 1 or not re.search(r"[\d@]|\b(team|group)\b", line, re.IGNORECASE)
    people = read_names(line).people if several else []
    yield from [Row(1, (person.name, person.reference)) for person in people] if len(people) > 1 else rows


def _by_shape(row: Row, joint: str) -> Details:
    """The name comes first or follows the number. Whatever is left after them is the team."""
    addresses = [address for cell in row.cells for address in ADDRESS.findall(cell)]
    names: list[str] = []
    numbers: list[str] = []
    teams: list[str] = []
    named = False
    for cell in _cells(row):
        if cell == "@":
            named = bool(names)
        elif _TEAM.fullmatch(cell):
            teams.append(cell)
        elif _NUMBER.fullmatch(cell):
            if not names and numbers and not numbers[0].isdigit():  # A name may be a login, such as "ann2".
                names, numbers = numbers, []
            if not names or (not numbers and not (named and len(cell) < 3)) or (not named and len(numbers[0]) < 4):
                numbers = [cell]  # A short one before it only counted the rows.
            else:
                teams.append(cell)
            named = bool(names)
        elif names and cell.lower().strip(".") in SUFFIXES:
            names[-1] += f" {cell}"
        else:
            (teams if named else names).append(cell)
    if not names and numbers and not numbers[0].isdigit():
        names, numbers = numbers, []
    if not names:  # Each team has one row, under its own name.
        names, teams = teams, []
    if len(names) > 2 or len(teams) > 1 or len(addresses) > 1:
        raise CellError(
            f"it is not clear what {quoted(', '.join(filter(None, row.cells)))} holds. "
            "Add a first row of headings, such as “Name, Number, Email, Team”."
        )
    name = without_bullet((", " if any("," in cell for cell in row.cells) else joint).join(names))
    if not numbers and (both := _TRAILING_NUMBER.fullmatch(name)):
        name, numbers = both[1], [both[2]]
    return Details(name, "".join(numbers), "".join(addresses), "".join(teams))


def _cells(row: Row) -> Iterator[str]:
    """Split the cells of a typed list whose lines differ in their separators. An address becomes “@”."""
    for cell in row.cells:
        whole = values.unescaped(values.checked(cell, "a cell", words=True))
        parts = [whole] if _ROUNDED.fullmatch(whole) else re.split("[,;]", ADDRESS.sub(",@,", whole))
        yield from filter(None, (part.strip(' <>"') for part in parts if part.strip(" ()-–")))


def _finished(student: Details) -> Details:
    if _ROUNDED.fullmatch(student.number):
        raise CellError(f"a spreadsheet has rounded the number to {student.number}. Format that column as text.")
    email = student.email.removeprefix("mailto:").strip(".'")
    if not (name := student.name.strip(" (") or email):
        raise CellError("there is no name.")
    number = normalize("NFKC", student.number).removeprefix("'")
    if whole := _FORMATTED.fullmatch(number):
        number = whole[1].replace(",", "")
    return Details(name, number, email, student.team)


def _large_teams(found: ClassList) -> Iterator[str]:
    for team, size in Counter(student.team for _, student in found.students if student.team).items():
        if size > MAX_TEAM:
            yield (
                f"{size} students are in {quoted(team)}, but a team shares its bots and has at most {MAX_TEAM}. "
                "If that column does not hold teams, delete it."
            )
