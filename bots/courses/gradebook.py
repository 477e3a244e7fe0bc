"""A term's grades in one table, and in the shapes that Canvas and Moodle import."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from django.utils.functional import cached_property

from bots.courses.grades import Grades
from bots.courses.marksheets import Course, Marksheet, Row
from bots.models import Student
from core.spreadsheets import Cell
from league.models import Event, League

MISSING = "missing"
"""Stops Moodle's import with an error. After an empty cell it can give the grade to the student of the row before."""
_CANVAS_STUDENT = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
_CANVAS_RESERVED = re.compile(r"(Current|Final|Override) (Score|Points|Grade)|^(Student|ID|SIS \w+ ID|Section)$")


class Line(NamedTuple):
    student: Student
    rows: list[Row]
    """One for each assignment."""
    ranks: list[int | None]

    @property
    def final_points(self) -> list[Decimal | None]:
        return [row.points if row.final else None for row in self.rows]

    @property
    def total(self) -> Decimal:
        return sum(filter(None, self.final_points), Decimal(0))


class Table(NamedTuple):
    headings: list[str]
    rows: Iterator[list[Cell]]


class Gradebook:
    """Downloads hold only final grades, so that a provisional score is never imported as one."""

    def __init__(self, league: League) -> None:
        self.course = Course(league)
        self.assignments = list(league.assignments.exclude(marks=None).prefetch_related("marks"))
        finished = Event.objects.filter(season__league=league, state=Event.State.FINISHED)
        self.events = [event for event in finished.select_related("season__league").order_by("pk") if event.has_rounds]

    @cached_property
    def lines(self) -> list[Line]:
        sheets = [Marksheet(assignment, self.course).rows for assignment in self.assignments]
        events = [Grades(event) for event in self.events]
        return [
            Line(student, [rows[place] for rows in sheets], [each.rank(student) for each in events])
            for place, student in enumerate(self.course.students)
        ]

    @property
    def unidentified(self) -> list[Student]:
        """Those whom Canvas and Moodle could find only by name, if at all."""
        return [student for student in self.course.students if not (student.number or student.email)]

    def table(self) -> Table:
        def cells(line: Line) -> list[Cell]:
            student, notes = line.student, []
            for assignment, row in zip(self.assignments, line.rows, strict=True):
                if said := " ".join(filter(None, ["" if row.final else "Not final.", row.note, *row.warnings])):
                    notes.append(f"{assignment}: {said}")
            who = [student.name, student.number, student.email, student.team]
            return [*who, *line.final_points, line.total, *line.ranks, " ".join(notes)]

        own = ["Student", "Number", "Email", "Team", "Total", "Notes"]
        names = [f"{each} (points)" if each.name.title() in own else each.name for each in self.assignments]
        ranks = [f"Rank in {event}" for event in self.events]
        return Table([*own[:4], *names, "Total", *ranks, "Notes"], map(cells, self.lines))

    def for_canvas(self) -> Table:
        def rows() -> Iterator[list[Cell]]:
            yield ["Points Possible", *[None] * 4, *(each.points_possible for each in self.assignments)]
            for line in self.lines:
                yield [line.student.name, None, line.student.number, line.student.email, None, *line.final_points]

        # Canvas passes over a column whose heading has the words of one of its own, but only with their capitals.
        names = [_CANVAS_RESERVED.sub(lambda found: found[0].lower(), each.name) for each in self.assignments]
        return Table([*_CANVAS_STUDENT, *names], rows())

    def for_moodle(self) -> Table:
        def cells(line: Line) -> list[Cell]:
            student = line.student
            return [student.name, student.number or MISSING, student.email or MISSING, *line.final_points]

        return Table(["Full name", "ID number", "Email address", *map(str, self.assignments)], map(cells, self.lines))


SHAPES: dict[str, Callable[[Gradebook], Table]] = {
    "gradebook": Gradebook.table,
    "canvas": Gradebook.for_canvas,
    "moodle": Gradebook.for_moodle,
}
