"""What a teacher does to an assignment: set, change and delete it, give extensions and override grades.

Each takes the league's lock, after which the sweep has `marker` do whatever follows.
"""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from bots.competitions import duels, entries, quotas
from bots.courses import notices
from bots.courses.marksheets import Marksheet
from bots.models import Assignment, Duel, Mark, Override, Student, Version
from bots.models.events import new_secret
from core.text import folded, tidy
from league.models import League
from league.quotas import quota_error
from league.validators import save_checked

SETTINGS = ("name", "deadline", "games", "tournament")
MARK = ("opponent", "win_rate", "points")
MAX_ASSIGNMENTS, MAX_MARKS = 50, 20

MarkValues = Mapping[str, Any]
"""An `opponent`, a `win_rate` from 0 to 1, and `points`."""


def yardsticks(user: User, league: League) -> QuerySet[Version]:
    """What a teacher can choose: house bots, their own, and those that the contest's assignments have already."""
    own = Version.objects.filter(bot__owner=user, bot__retired=False, status=Version.Status.READY)
    house = Version.objects.filter(bot__in=entries.house_bots())
    used = Version.objects.filter(pk__in=Mark.objects.filter(assignment__league=league).values("opponent"))
    return (house | own | used).select_related("bot").order_by("-bot__house", "bot__name__plain", "-number")


@transaction.atomic
def create(league: League, *, marks: Sequence[MarkValues], **values: Any) -> Assignment:
    if not league.of_bots:
        raise ValidationError(f"{league} is a league of people.")
    league.lock()
    if league.assignments.count() >= MAX_ASSIGNMENTS:
        raise ValidationError(f"A contest has at most {MAX_ASSIGNMENTS} assignments.")
    save_checked(assignment := Assignment(league=league), values, SETTINGS)
    _set_marks(assignment, marks)
    _check(assignment)
    sheet = Marksheet(assignment)
    notices.tell_deadline(sheet, sheet.course.students)
    return assignment


@transaction.atomic
def change(assignment: Assignment, *, marks: Sequence[MarkValues] | None = None, **changes: Any) -> Assignment:
    """New points need no games. New yardsticks, win rates or games have everyone marked again, on the same deals."""
    _lock(assignment)
    deadline, tournament, terms = assignment.deadline, assignment.tournament, _terms(assignment)
    points = _points(assignment)
    save_checked(assignment, changes, SETTINGS)
    if assignment.tournament_started and assignment.tournament != tournament:
        raise ValidationError(f"The tournament of {assignment} has been started, so its format cannot change.")
    if marks is not None:
        _set_marks(assignment, marks)
    _check(assignment)
    if _terms(assignment) != terms:
        _discard_duels(assignment)
    if _terms(assignment) != terms or _points(assignment) != points:
        assignment.grades.exclude(submission=None).update(points=None)
    if assignment.deadline != deadline:
        sheet = Marksheet(assignment)
        _follow_deadlines(sheet, sheet.course.students)
    return assignment


@transaction.atomic
def set_mark(mark: Mark, values: MarkValues | None) -> Mark:
    """Add or change one mark, or with None remove it."""
    _lock(assignment := mark.assignment)
    marks: dict[int, MarkValues | None] = {
        each.pk: {name: getattr(each, name) for name in MARK} for each in assignment.marks.all()
    }
    change(assignment, marks=list(filter(None, (marks | {mark.pk: values}).values())))
    return mark if mark.pk else assignment.marks.latest("pk")


@transaction.atomic
def delete(assignment: Assignment) -> None:
    _lock(assignment)
    _discard_duels(assignment)
    assignment.delete()


@transaction.atomic
def extend(assignment: Assignment, student: Student, until: datetime | None) -> None:
    """Give a student and their team a later deadline, or with None take it back."""
    _lock(assignment, student)
    before = Marksheet(assignment)
    if until and until <= assignment.deadline:
        deadline = before.course.contest.local(assignment.deadline)
        raise ValidationError(f"An extension ends after the deadline, which is {deadline}.")
    team = before.course.team(student)
    assignment.extensions.filter(student__in=[each for each in team if each != student or not until]).delete()
    if until:
        assignment.extensions.update_or_create(student=student, defaults={"until": until})
    sheet = Marksheet(assignment, before.course)
    if sheet.deadline(student) != before.deadline(student):
        _follow_deadlines(sheet, team)


@transaction.atomic
def postpone(assignment: Assignment, since: datetime, until: datetime) -> None:
    """Move its deadline, and each extension, to `until` if it falls between the two times."""
    _lock(assignment)
    before = Marksheet(assignment)
    deadlines = {student: before.deadline(student) for student in before.course.students}
    assignment.extensions.filter(until__range=(since, until)).update(until=until)
    if since <= assignment.deadline <= until:
        assignment.deadline = until
        assignment.save(update_fields=["deadline"])
    sheet = Marksheet(assignment, before.course)
    _follow_deadlines(sheet, [student for student, old in deadlines.items() if sheet.deadline(student) != old])


@transaction.atomic
def override(assignment: Assignment, student: Student, points: Decimal | None, reason: str, *, by: User) -> Override:
    """Replace a student's points, or with None go back to what the games earned."""
    _lock(assignment, student)
    if not (reason := tidy(reason)):
        raise ValidationError("Give a reason for the override. It is kept with the grade.")
    last = assignment.overrides.filter(student=student).last()
    if last and (last.points, last.reason) == (points, reason):
        return last
    if points is None and (last is None or last.points is None):
        raise ValidationError(f"{student} has no override to take back. Give the points.")
    new = Override(assignment=assignment, student=student, by=by.username)
    save_checked(new, {"points": points, "reason": reason}, ["points", "reason"])
    notices.tell_override(new)
    return new


def _lock(assignment: Assignment, student: Student | None = None) -> None:
    assignment.league.lock()
    try:
        assignment.refresh_from_db()
    except Assignment.DoesNotExist:
        raise ValidationError(f"{assignment} has just been deleted.", code="deleted") from None
    if student and not Student.objects.enrolled().filter(pk=student.pk, league=assignment.league_id).exists():
        raise ValidationError(f"{student} is not on the roster of {assignment.league}.")


def _set_marks(assignment: Assignment, marks: Sequence[MarkValues]) -> None:
    if len(marks) > MAX_MARKS:
        raise ValidationError(f"An assignment has at most {MAX_MARKS} marks.")
    stored = list(Mark.objects.filter(assignment=assignment))
    known = {mark.opponent_id for mark in stored}
    Mark.objects.filter(pk__in=[mark.pk for mark in stored[len(marks) :]]).delete()
    for mark, values in zip([*stored, *(Mark(assignment=assignment) for _ in marks)], marks, strict=False):
        if (opponent := values["opponent"]).pk not in known:
            if not opponent.ready or not (opponent.bot.house or opponent.file_id):
                raise ValidationError(f"{opponent} is not ready to play, so it cannot be a yardstick.")
            if opponent.runtime == "eaai":
                entries.check_runtime(assignment.league, opponent.runtime)
        save_checked(mark, values, MARK)


def _check(assignment: Assignment) -> None:
    league, opponents = assignment.league, set(assignment.marks.values_list("opponent", flat=True))
    if not (opponents or assignment.tournament):
        raise ValidationError("Give at least one mark, such as 55% against simple for 70 points.")
    if folded(assignment.name) in (folded(each.name) for each in league.assignments.exclude(pk=assignment.pk)):
        raise ValidationError(f"{league} already has an assignment called “{assignment}”.")
    quotas.check_length(assignment.games)
    games = Student.objects.enrolled().filter(league=league).count() * len(opponents) * assignment.games
    if games > (most := settings.UPCARD_MAX_QUEUED_GAMES):
        problem = f"Marking it would take at least {games:,} games, and the most is {most:,}. Choose fewer games"
        raise quota_error(problem, "UPCARD_MAX_QUEUED_GAMES")


def _terms(assignment: Assignment) -> object:
    """All that decides which games are played."""
    return assignment.least_games, set(assignment.marks.values_list("opponent", "win_rate"))


def _points(assignment: Assignment) -> object:
    return list(assignment.marks.values_list("opponent", "win_rate", "points"))


def _discard_duels(assignment: Assignment) -> None:
    """The sweep deletes a duel that has lost its submission."""
    own = Duel.objects.filter(submission__assignment=assignment)
    for duel in own.in_play():
        duels.void(duel, by="The assignment was changed")
    own.update(submission=None)


def _follow_deadlines(sheet: Marksheet, students: Iterable[Student]) -> None:
    """Reopen the grades of those whose deadline has moved, and tell them."""
    assignment = sheet.assignment
    closed = dict(assignment.grades.filter(reopened=False).values_list("student", "deadline"))
    moved = [student for student in students if closed.get(student.pk) != sheet.deadline(student)]
    if moved:
        assignment.grades.filter(student__in=moved).update(reopened=True, points=None)
        if Assignment.objects.with_open_deals().filter(pk=assignment.pk).exists():
            assignment.secret = new_secret()
        assignment.marked_at = None
        assignment.save(update_fields=["secret", "marked_at"])
        notices.tell_deadline(sheet, moved)
