"""Add students to a league: from a teacher's list, or when an author enters a bot."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import User
from bots.competitions import picks
from bots.models import Student
from bots.models.contests import MAX_NAME
from core.text import tidy
from league.models import Event, League
from league.validators import save_checked

MAX_STUDENTS = 2000


@transaction.atomic
def add_students(league: League, roster: Iterable[tuple[str, str]]) -> list[Student]:
    """Add a student for each name and reference. Two may have the same name."""
    league.lock()
    roster = list(roster)
    if Student.objects.enrolled().filter(league=league).count() + len(roster) > MAX_STUDENTS:
        raise ValidationError(f"A contest holds at most {MAX_STUDENTS:,} students.")
    finished = list(Event.objects.finished().filter(season__league=league))
    new = [Student(league=league) for _ in roster]
    for student, (name, reference) in zip(new, roster, strict=True):
        set_name(student, name, reference)
        student.missed.add(*finished)
    return new


def enrol(league: League, user: User) -> Student:
    """Add an author who has no place on the roster, under their account's name."""
    [student] = add_students(league, [(user.username[:MAX_NAME], "")])
    set_account(student, user)
    return student


def set_name(student: Student, name: str, reference: str) -> None:
    save_checked(student, {"name": name, "reference": tidy(reference)}, ["name", "reference"])


def set_account(student: Student, user: User | None) -> None:
    student.user, student.account_deleted = user, False
    student.save()
    picks.follow_account(student)
