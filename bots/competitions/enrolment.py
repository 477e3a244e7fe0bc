"""Add students to a league: from a teacher's list, or when an author enters a bot."""

from collections.abc import Iterable
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from bots.competitions import picks
from bots.models import Student
from bots.models.contests import MAX_NAME
from core.text import folded, tidy
from league.models import Event, League
from league.validators import save_checked

MAX_STUDENTS = 2000


class Details(NamedTuple):
    """What a teacher says of a student."""

    name: str
    number: str = ""
    email: str = ""
    team: str = ""

    @classmethod
    def of(cls, student: Student) -> "Details":
        return cls(student.name, student.number, student.email, student.team)


@transaction.atomic
def add_students(league: League, roster: Iterable[tuple[str, ...]]) -> list[Student]:
    """Add a student for each tuple of `Details`. Two may have the same name."""
    league.lock()
    roster = list(roster)
    if Student.objects.enrolled().filter(league=league).count() + len(roster) > MAX_STUDENTS:
        raise ValidationError(f"A contest holds at most {MAX_STUDENTS:,} students.")
    finished = list(Event.objects.finished().filter(season__league=league))
    new = [Student(league=league) for _ in roster]
    for student, details in zip(new, roster, strict=True):
        set_details(student, Details(*details))
        student.missed.add(*finished)
    picks.follow_roster(league)
    return new


def enrol(league: League, user: User) -> Student:
    """Add an author who has no place on the roster, under their account's name."""
    [student] = add_students(league, [Details(user.username[:MAX_NAME])])
    set_account(student, user)
    return student


def check_details(details: Details) -> None:
    try:
        Student(**details._asdict()).clean_fields(exclude=["league"])
    except ValidationError as error:
        raise ValidationError([f"{name}: {' '.join(words)}" for name, words in error.message_dict.items()]) from None


def set_details(student: Student, details: Details) -> None:
    """Save a student's details. A team keeps the spelling that it was first given."""
    values = {field: tidy(value) for field, value in details._asdict().items()}
    if team := folded(values["team"]):
        others = student.league.students.filter(removed=False).exclude(pk=student.pk or 0)
        teams = others.order_by().values_list("team", flat=True).distinct()
        values["team"] = next((known for known in teams if folded(known) == team), values["team"])
    save_checked(student, values, Details._fields)


def set_account(student: Student, user: User | None) -> None:
    student.user, student.account_deleted = user, False
    student.save()
    picks.follow_roster(student.league)
