"""Mark a contest's assignments: provisionally after each upload, and finally at each student's deadline.

The sweep calls `advance` after every change in the league. Taking the league's lock is such a change, so it looks
first, and locks only when there is a step to take.
"""

from collections.abc import Callable, Iterator
from datetime import timedelta
from decimal import Decimal
from functools import partial

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from bots.competitions import duels, thresholds, tournaments
from bots.courses import integrity, notices
from bots.courses.marksheets import Course, Marksheet, Row, Score
from bots.models import Assignment, Duel, Grade, Submission, Version
from core.db import in_batches
from games import actions, summaries
from games.lengths import Length
from games.models import Match
from jobs import uptime
from jobs.timers import set_timer
from league.models import League
from upcard_kit.gin.seeds import Seed

REMINDER = timedelta(days=1)
PROVISIONAL_GAMES, PROVISIONAL_CPU_SECONDS = 400, 600
"""The most for one upload against one yardstick."""
_STEPS_AT_ONCE = 30

Step = Callable[[], object]


def advance(league: League) -> None:
    """Take every step that is due, and set the timer for the next."""
    began, course = uptime.last_up(), Course(league)
    for assignment in league.assignments.all():
        sheet = Marksheet(assignment, course)
        if next(_steps(sheet), None):
            in_batches(league.lock, partial(_take_steps, assignment.pk))
        deadlines = {assignment.deadline, *sheet.extensions.values()}
        if ahead := [at for deadline in deadlines for at in (deadline - REMINDER, deadline) if at >= began]:
            set_timer("bots", league.pk, max(min(ahead), timezone.now() + uptime.QUICK))


def _take_steps(pk: int) -> bool:
    if (assignment := Assignment.objects.filter(pk=pk).first()) is None:
        return False
    taken = 0
    for taken, step in enumerate(_steps(Marksheet(assignment)), start=1):
        step()
        if taken == _STEPS_AT_ONCE:
            break
    return taken > 0


def _steps(sheet: Marksheet) -> Iterator[Step]:
    # A deadline does not pass while the site is down, because `outages` will move it.
    assignment, now = sheet.assignment, uptime.last_up()
    reminded = notices.reminded(assignment)
    for row in sheet.rows:
        if row.deadline >= now:
            if row.version and row.version.ready and (row.provisional is None or row.provisional.unplayed):
                yield partial(_play, sheet, row.version, final=False)
            if assignment.created_at < row.deadline - REMINDER <= now and notices.lacks_reminder(row, reminded):
                yield partial(notices.remind, sheet, row)
        elif step := _after_deadline(sheet, row):
            yield step
    counting = {row.version for row in sheet.rows if row.version and not row.grade}
    outdated = assignment.submissions.filter(final=False, duels__match__over=False).exclude(version__in=counting)
    for submission in outdated.distinct():
        yield partial(_abandon, submission)
    if assignment.deadline < now and all(row.grade for row in sheet.rows):
        if assignment.tournament and not assignment.tournament_started:
            yield partial(_start_tournament, sheet)
        if not assignment.marked_at and all(row.marked for row in sheet.rows):
            yield partial(_finish, sheet)


def _after_deadline(sheet: Marksheet, row: Row) -> Step | None:
    if row.version and row.version.pending:
        return None
    if row.grade is None or (row.version and not row.grade.submission_id):
        return partial(_close, sheet, row)
    if row.marking and row.marking.unplayed:
        return partial(_play, sheet, row.marking.submission.version, final=True)
    points = row.marking.points if row.marking else Decimal(0)
    return partial(_record, sheet, row, points) if points != row.grade.points else None


def _close(sheet: Marksheet, row: Row) -> None:
    submission = row.version and _play(sheet, row.version, final=True)
    values = {"deadline": row.deadline, "submission": submission, "points": None, "reopened": False}
    Grade.objects.update_or_create(assignment=sheet.assignment, student=row.student, defaults=values)
    if row.version:
        integrity.queue_fingerprints(sheet.course.league, [row.version.pk])


def _record(sheet: Marksheet, row: Row, points: Decimal | None) -> None:
    sheet.assignment.grades.filter(student=row.student).update(points=points)
    if points is not None and not row.override:
        notices.tell_grade(sheet, row, points)


def _finish(sheet: Marksheet) -> None:
    Assignment.objects.filter(pk=sheet.assignment.pk).update(marked_at=timezone.now())


def _play(sheet: Marksheet, version: Version, *, final: bool) -> Submission:
    """Queue the duels that a version lacks. An administrator who voids one has it played again."""
    assignment, contest = sheet.assignment, sheet.course.contest
    submission, _ = assignment.submissions.get_or_create(version=version, final=final)
    marks, played = list(assignment.marks.select_related("opponent")), submission.duels.counted()
    rules, terms = assignment.league.rules, {}
    finals = Duel.objects.filter(submission__assignment=assignment, submission__final=True)
    if final and (first := finals.order_by("pk").first()):
        # The contest's settings may change before an extension ends.
        rules, terms = first.match.rules, {"cpu_seconds": first.cpu_seconds, "memory_mb": first.memory_mb}
    for yardstick in Score(submission, marks, {duel.away_id: duel for duel in played}).unplayed:
        games, deals = assignment.least_games, f"final {yardstick.pk}"
        if not final:
            games = duels.games_within(PROVISIONAL_CPU_SECONDS, min(games, PROVISIONAL_GAMES), version, yardstick)
            deals = f"provisional {yardstick.pk} {version.pk}"
        match = actions.new_match(rules, Length(count=games), refereed=True)
        match.save()
        seed = Seed.from_text(assignment.secret).derived(deals)
        fields = {"kind": Duel.Kind.MARKING, "submission": submission, "independent_deals": True, **terms}
        duels.create(match, version, yardstick, contest, seed, **fields)
    return submission


def _abandon(submission: Submission) -> None:
    """Stop scoring a version that no longer counts. The sweep deletes its duels."""
    for duel in submission.duels.in_play():
        duels.void(duel, by="A later version counts")
    submission.delete()


def play_on(duel: Duel) -> None:
    """Lengthen a final duel that has ended too near a threshold. The caller holds the duel's lock."""
    if duel.submission and duel.submission.final:
        marks = duel.submission.assignment.marks.filter(opponent=duel.away_id)
        if more := thresholds.games_to_add(duel.tally, [mark.win_rate for mark in marks]):
            match = duel.match
            match.length_count += more
            Match.objects.filter(pk=match.pk).update(length_count=match.length_count)
            summaries.refresh_match(match)


def _start_tournament(sheet: Marksheet) -> None:
    assignment = sheet.assignment
    versions = {row.version for row in sheet.rows if row.version}
    try:
        with transaction.atomic():
            assignment.event = tournaments.launch_with(
                assignment.league,
                assignment.name,
                versions,
                format=assignment.tournament,
                length_count=assignment.least_games,
            )
    except ValidationError as error:
        notices.tell_no_tournament(assignment, " ".join(error.messages))
    assignment.tournament_started = True
    assignment.save(update_fields=["event", "tournament_started"])
