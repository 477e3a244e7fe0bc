"""A teacher's contest: its settings, its roster, and a student's way in."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts import invitations
from accounts.models import User
from bots.models import Contest, Student
from league import clubs
from league.checking import save_checked, tidy
from league.models import League

SETTINGS = (
    *("admission", "deadline", "time_zone"),
    *("cpu_seconds", "memory_mb", "runtimes", "bots_per_author", "block_games"),
)
MAX_STUDENTS = 2000


@transaction.atomic
def create(name: str, organiser: User, *, preset: str, public: bool, **settings: Any) -> League:
    league = clubs.create_league(name, organiser=organiser, kind=League.Kind.BOTS, preset=preset, public=public)
    change(league, **settings)
    return league


@transaction.atomic
def change(league: League, **changes: Any) -> Contest:
    league.lock()
    if changes.get("block_games", 2) % 2:
        raise ValidationError("A block is an even number of games, because each deal is played twice.")
    save_checked(contest := Contest.of(league), changes, SETTINGS)
    return contest


@transaction.atomic
def add_students(league: League, roster: Iterable[tuple[str, str]]) -> list[Student]:
    """Add whichever of these names and references are new."""
    league.lock()
    known = {(student.name.casefold(), student.reference.casefold()) for student in league.students.all()}
    new = []
    for name, reference in ((tidy(name), tidy(reference)) for name, reference in roster):
        if (key := (name.casefold(), reference.casefold())) not in known:
            known.add(key)
            if len(known) > MAX_STUDENTS:
                raise ValidationError(f"A contest holds at most {MAX_STUDENTS:,} students.")
            new.append(Student(league=league))
            save_checked(new[-1], {"name": name, "reference": reference}, ["name", "reference"])
    return new


@transaction.atomic
def extend(student: Student, until: datetime | None) -> None:
    student.league.lock()
    save_checked(student, {"extension": until}, ["extension"])


def is_code(code: str) -> bool:
    return league_of(code) is not None


def league_of(code: str) -> League | None:
    """The league that a student's own code, or a contest's, leads to."""
    code = invitations.tidy(code)
    shared = Contest.objects.filter(code=code).exclude(admission=Contest.Admission.ROSTER)
    found = Student.objects.filter(code=code, user=None).first() or shared.first()
    return found.league if found else None


@transaction.atomic
def join(user: User, code: str) -> League:
    if mine := Student.objects.filter(code=invitations.tidy(code), user=user).first():
        return mine.league
    if (league := league_of(code)) is None:
        raise ValidationError("That code is mistyped or has been used. Ask your teacher for yours.")
    league.lock()
    own_place = league.students.filter(code=invitations.tidy(code)).first()
    if own_place and own_place.user_id:
        raise ValidationError("That code has just been used.")
    student = league.students.filter(user=user).first()
    if own_place and student:
        student.delete()
    elif not (own_place or student) and league.students.count() >= MAX_STUDENTS:
        raise ValidationError(f"{league} is full.")
    student = own_place or student or Student(league=league, name=user.username)
    student.user, student.hands_in = user, True
    student.save()
    return league
