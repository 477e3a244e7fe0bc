"""A contest's roster: joining by a code, extensions, corrections and removals."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts import invitations
from accounts.models import User
from bots.competitions import enrolment, picks
from bots.models import Contest, Student
from league import members
from league.models import Event, League
from league.validators import save_checked


@transaction.atomic
def correct(student: Student, details: enrolment.Details) -> None:
    _lock(student)
    enrolment.set_details(student, details)
    picks.follow_roster(student.league)


@transaction.atomic
def extend(student: Student, until: datetime | None) -> None:
    student.league.lock()
    contest = Contest.of(student.league)
    if until and not contest.deadline:
        raise ValidationError(f"{student.league} has no deadline to extend. Set one first.")
    if until and contest.deadline and until <= contest.deadline:
        raise ValidationError(f"An extension ends after the deadline, which is {contest.local(contest.deadline)}.")
    save_checked(student, {"extension": until}, ["extension"])


@transaction.atomic
def reissue(student: Student) -> None:
    """Give a place a new code, and take it from the account that holds it."""
    _lock(student)
    student.code = invitations.new_code()
    enrolment.set_account(student, None)


@transaction.atomic
def remove(student: Student) -> None:
    """Take a student off the roster and their bots out of the league. Events that they were in keep their grades."""
    _lock(student)
    if student.user:
        for player in student.league.players.filter(user=student.user, active=True):
            members.change_player(player, active=False)
    _take_off_roster(student)


def _lock(student: Student) -> None:
    student.league.lock()
    try:
        student.refresh_from_db(from_queryset=Student.objects.enrolled())
    except Student.DoesNotExist:
        raise ValidationError(f"{student} has just been taken off the roster.") from None


def _take_off_roster(student: Student) -> None:
    finished = Event.objects.finished().filter(season__league=student.league)
    student.graded_in.set(finished.exclude(pk__in=student.missed.all()))
    graded = (student.picks, student.team_picks, student.graded_in, student.grades, student.overrides)
    if any(rows.exists() for rows in graded):
        Student.objects.filter(pk=student.pk).update(removed=True, user=None, extension=None)
    else:
        student.delete()


def is_code(code: str, **details: object) -> bool:
    return league_of(code) is not None


def league_of(code: str) -> League | None:
    """The league that a student's own code, or a contest's, leads to."""
    code = invitations.tidy(code)
    shared = Contest.objects.filter(code=code).exclude(admission=Contest.Admission.ROSTER)
    found = Student.objects.unclaimed().filter(code=code).first() or shared.first()
    return found.league if found else None


@transaction.atomic
def join(user: User, code: str) -> Student:
    """Take the place that a code leads to. Another that the account held on the roster is free again."""
    code = invitations.tidy(code)
    if mine := Student.objects.filter(code=code, user=user).first():
        league = mine.league
    elif found := league_of(code):
        league = found
    else:
        raise ValidationError("That code is mistyped or has been used. Ask your teacher for yours.")
    league.lock()
    held = league.students.filter(user=user).first()
    place = league.students.filter(code=code).first()
    if place != held and league_of(code) is None:
        raise ValidationError("That code has just been used.")
    if place and held and place != held:
        _change_place(held, place)
    student = place or held or enrolment.enrol(league, user)
    student.hands_in = True
    enrolment.set_account(student, user)
    if not held:  # They may have been taken off the roster before.
        for player in league.players.filter(user=user, active=False, entrant__bot__retired=False):
            members.change_player(player, active=True)
    return student


def _change_place(held: Student, place: Student) -> None:
    self_made = held.self_made
    enrolment.set_account(held, None)
    if self_made:
        place.extension = place.extension or held.extension
        _take_off_roster(held)


def forget_account(user: User) -> None:
    """Keep a deleted account's places for their grades. Only those who joined by a code agreed to stay named."""
    for student in user.studies.select_related("league").order_by("league_id"):
        student.league.lock()
        if student.self_made and not student.hands_in:
            if not student.picks.exists():
                student.delete()
                continue
            student.name = f"Deleted account {student.pk}"
            for pick in student.picks.select_related("version__bot"):
                pick.name = pick.version.bot.name
                pick.save(update_fields=["name"])
        student.account_deleted = True
        student.save()
