"""Put a teacher's list of students on the roster. Whoever is there already is brought up to date, not added again."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.db import transaction
from django.template.defaultfilters import pluralize

from bots import signals
from bots.competitions import enrolment, picks
from bots.competitions.enrolment import Details
from bots.models import Student
from core.signals import answers
from core.text import folded
from league.models import League
from league.names import listed

MAX_BYTES = 5_000_000
HEADINGS = ["Name", "Number", "Email", "Team", "Account"]


@dataclass
class ClassList:
    students: list[tuple[int, Details]] = field(default_factory=list)
    """Each with the number of its row."""
    notes: list[str] = field(default_factory=list)


def read(data: bytes) -> ClassList:
    """Read pasted cells or a spreadsheet's file."""
    if len(data) > MAX_BYTES:
        raise ValidationError(f"A roster is at most {MAX_BYTES // 1_000_000} MB.")
    found: ClassList = answers(signals.class_list_given, ClassList, data=data)[0]
    return found


def rows(league: League) -> list[list[str]]:
    """The roster as a sheet that can be changed and read again."""
    students = Student.objects.enrolled().filter(league=league).select_related("user")
    return [[*Details.of(student), student.user.username if student.user else ""] for student in students]


@transaction.atomic
def add(league: League, given: ClassList) -> str:
    """Add all of the list or none of it, and say what was done. An empty cell erases nothing."""
    league.lock()
    roster = _Roster(Student.objects.enrolled().filter(league=league).select_related("user"))
    new, changed, matched = [], [], set()
    for row, details in _distinct(given.students):
        try:
            enrolment.check_details(details)
            if (student := roster.find(details)) is None:
                new.append(details)
                continue
            if student in matched:
                raise ValidationError(f"an earlier row is {student} too. Give each a number or an address.")
            matched.add(student)
            was = Details.of(student)
            if (now := Details(*(given or kept for given, kept in zip(details, was, strict=True)))) != was:
                enrolment.set_details(student, now)
                changed.append(now.name)
        except ValidationError as error:
            raise ValidationError(f"Row {row}: {' '.join(error.messages)}") from None
    enrolment.add_students(league, new)
    picks.follow_roster(league)
    teams = len({folded(details.team) for _, details in given.students} - {""})
    same = len(matched) - len(changed)
    sentences = [
        f"Added {len(new):,}: {listed(details.name for details in new)}." if new else "Added nobody.",
        f"Updated {len(changed):,}: {listed(changed)}." if changed else "",
        f"{same:,} {pluralize(same, 'was,were')} on the roster already." if same else "",
        f"The list has {teams:,} team{pluralize(teams)}." if teams else "",
    ]
    return " ".join(filter(None, [*sentences, *given.notes]))


def _distinct(students: Iterable[tuple[int, Details]]) -> list[tuple[int, Details]]:
    """Drop a row that repeats an earlier one, and refuse two that cannot be told apart."""
    seen: dict[tuple[str, str], tuple[int, Details]] = {}
    distinct = []
    for row, details in students:
        keys = _keys(details) or [("name", folded(details.name))]
        key = next((key for key in keys if key in seen), None)
        if key is None:
            seen |= dict.fromkeys(keys, (row, details))
            distinct.append((row, details))
            continue
        first, earlier = seen[key]
        if key[0] == "name":
            raise ValidationError(
                f"Rows {first} and {row} are both {details.name}. Delete one, or give each a number or an address."
            )
        if list(map(folded, earlier)) != list(map(folded, details)):
            raise ValidationError(f"Rows {first} and {row} differ, but have the same {key[0]}, {key[1]}.")
    return distinct


def _keys(details: Details) -> list[tuple[str, str]]:
    return [(kind, folded(value)) for kind, value in (("number", details.number), ("address", details.email)) if value]


def _words(name: str) -> frozenset[str]:
    """“Young, Cy” is Cy Young."""
    return frozenset(folded(name).replace(",", " ").split())


class _Roster:
    """Finds the student whom a row of a list means."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._by_key: dict[tuple[str, str], Student] = {}
        self._by_name: defaultdict[frozenset[str], list[Student]] = defaultdict(list)
        for student in students:
            if not student.self_made:
                self._by_key |= dict.fromkeys(_keys(Details.of(student)), student)
                self._by_name[_words(student.name)].append(student)
            elif student.hands_in and student.user and student.user.email:
                self._by_key.setdefault(("address", folded(student.user.email)), student)

    def find(self, details: Details) -> Student | None:
        found = [(key, self._by_key[key]) for key in _keys(details) if key in self._by_key]
        if len({student for _, student in found}) > 1:
            raise ValidationError(f"its number is that of {found[0][1]}, but its address is that of {found[1][1]}.")
        if found:
            (kind, _), student = found[-1]
            if kind == "number" and not _words(student.name) & _words(details.name):
                raise ValidationError(f"{details.name} has the number of {student}, who is on the roster.")
            return student
        namesakes = self._by_name[_words(details.name)]
        if details.number:
            namesakes = [student for student in namesakes if not student.number]
        if details.email:
            namesakes = [student for student in namesakes if not student.email]
        if len(namesakes) > 1:
            raise ValidationError(f"several students are called {details.name}. Give this one's number or address.")
        return namesakes[0] if namesakes else None
