"""Tell students of their deadlines and grades. The caller holds the league's lock."""

from collections.abc import Collection, Iterable
from datetime import datetime
from decimal import Decimal

from django.utils import timezone

from bots.courses.marksheets import Marksheet, Row
from bots.models import Assignment, Contest, Override, Student
from bots.models.assignments import plain
from jobs.models import Outage
from league import notices
from league.models import League
from league.notices import Kind

_REMINDER = "reminder "


def _tell(
    assignment: Assignment,
    students: Iterable[Student],
    kind: Kind,
    subject: str,
    text: str,
    key: str = "",
    expires_at: datetime | None = None,
) -> None:
    accounts, path = [student.user for student in students if student.user], assignment.get_absolute_url()
    notices.notify(assignment.league, accounts, kind, subject, text, path=path, key=key, expires_at=expires_at)


def tell_deadline(sheet: Marksheet, students: Iterable[Student]) -> None:
    """For a new assignment, a deadline that has moved, and an extension."""
    assignment = sheet.assignment
    text = "\n".join(["The last valid version uploaded by then is marked.", *map("{}.".format, assignment.marks.all())])
    deadlines = {student: sheet.deadline(student) for student in students}
    for deadline in set(deadlines.values()):
        if deadline > timezone.now():
            theirs = [student for student, own in deadlines.items() if own == deadline]
            subject = f"{assignment} is due {sheet.course.contest.local(deadline)}"
            _tell(assignment, theirs, Kind.DEADLINE, subject, text, expires_at=deadline)


def reminded(assignment: Assignment) -> set[tuple[int | None, str]]:
    """Each account that has been reminded, with the deadline as its notice's key gives it."""
    prefix = f"{_REMINDER}{assignment.pk} "
    sent = assignment.league.notices.filter(kind=Kind.DEADLINE, key__startswith=prefix)
    return {(user, key.removeprefix(prefix)) for user, key in sent.values_list("user", "key")}


def lacks_reminder(row: Row, sent: Collection[tuple[int | None, str]]) -> bool:
    return row.student.user_id is not None and (row.student.user_id, _stamp(row.deadline)) not in sent


def remind(sheet: Marksheet, row: Row) -> None:
    assignment = sheet.assignment
    subject = f"Reminder: {assignment} is due {sheet.course.contest.local(row.deadline)}"
    text = f"So far, {row.version} is what counts." if row.version else "You have no valid version yet."
    key = f"{_REMINDER}{assignment.pk} {_stamp(row.deadline)}"
    _tell(assignment, [row.student], Kind.DEADLINE, subject, text, key, row.deadline)


def _stamp(moment: datetime) -> str:
    return str(int(moment.timestamp()))


def tell_grade(sheet: Marksheet, row: Row, points: Decimal) -> None:
    assignment = sheet.assignment
    if results := row.marking.results if row.marking else []:
        lines = [f"{row.version} was marked."]
        for result in results:
            verdict, tally = "reached" if result.reached else "not reached", result.duel.tally
            lines.append(f"{result.mark}: {verdict}, with {tally.win_rate.value:.2%} of {tally.games:,} games.")
    elif assignment.marks.exists():
        lines = ["No valid version was handed in by the deadline."]
    else:
        return
    _tell(assignment, [row.student], Kind.GRADE, _out_of(assignment, points), "\n".join(lines))


def tell_override(override: Override) -> None:
    assignment, points = override.assignment, override.points
    subject = f"{assignment}: your grade is what the games earned" if points is None else _out_of(assignment, points)
    _tell(assignment, [override.student], Kind.GRADE, subject, f"{override.by} changed it: {override.reason}")


def _out_of(assignment: Assignment, points: Decimal) -> str:
    return f"{assignment}: {plain(points)} of {plain(assignment.points_possible)} points"


def tell_no_tournament(assignment: Assignment, reason: str) -> None:
    league, subject = assignment.league, f"The tournament of {assignment} could not start"
    text = f"{reason} You can still plan an event from the contest's page."
    notices.notify(league, league.organisers.all(), Kind.REMINDER, subject, text, path=assignment.get_absolute_url())


def tell_outage(league: League, outage: Outage, until: datetime) -> None:
    contest = Contest.of(league)
    subject = f"The site was down, so a deadline has moved to {contest.local(until)}"
    text = f"Nobody could upload from {contest.local(outage.began_at)} to {contest.local(outage.ended_at)}."
    notices.notify(league, league.organisers.all(), Kind.REMINDER, subject, text, path=contest.get_absolute_url())
