"""Why a student has no bot in an event. The reasons are stored when it ends, since the roster goes on changing."""

from collections import defaultdict

from bots.competitions.entries import Lineup
from bots.models import Absence, Contest, Run, Student, Version
from league.models import Event

UNKNOWN = "Had no bot in this event."


def reasons(event: Event) -> dict[int, str]:
    """By the student's id. Ask only about students who have no bot in the event."""
    if event.finished:
        return dict(event.absences.values_list("student", "reason"))
    return _work_out(event)


def follow_event(event: Event, **details: object) -> None:
    """Store the reasons as an event ends, and forget how it ended if it is reopened. The caller holds the lock."""
    if not event.league.of_bots:
        return
    event.absences.all().delete()
    if not event.finished:
        Run.objects.filter(event=event).update(cancelled=False)
        return
    played = {student for pair in event.picks.values_list("student", "teammates") for student in pair}
    Absence.objects.bulk_create(
        Absence(event=event, student_id=student, reason=reason)
        for student, reason in _work_out(event).items()
        if student not in played
    )


def _work_out(event: Event) -> dict[int, str]:
    league = event.league
    contest, students = Contest.of(league), Student.objects.enrolled().filter(league=league)
    teams, counting = students.teams(), Lineup(league).by_student()
    uploads = defaultdict(list)
    entered = Version.objects.filter(bot__entrants__player__league=league, bot__owner__in=teams)
    for version in entered.select_related("bot").order_by("pk"):
        for student in teams[version.bot.owner_id or 0]:
            uploads[student.pk].append(version)
    extensions = {
        student.pk: max((member.extension for member in team if member.extension), default=None)
        for team in teams.values()
        for student in team
    }

    def reason(student: Student) -> str:
        if counting[student.pk]:
            return "Did not qualify for this play-off." if event.fed_by_id else "Had no bot ready when the event began."
        if not uploads[student.pk]:
            if student.account_deleted:
                return "Deleted their account."
            return "Joined, but entered no bot." if student.user_id else "Had not joined the contest."
        last, deadline = uploads[student.pk][-1], contest.deadline_with(extensions[student.pk])
        if last.bot.retired:
            return "Retired their bot before the event."
        if deadline and last.uploaded_at > deadline:
            return f"Their last upload was late, on {contest.local(last.uploaded_at)}, and no earlier one was valid."
        if not contest.allows(last.runtime):
            return f"Their bot is in {last.language}, which the contest does not take."
        if not contest.takes(last):
            return f"In their bot, {last.borrows}, which the contest does not allow."
        if last.pending:
            return "Their bot was still being checked."
        return "Their bot had left the contest." if last.ready else "Their bot failed its trial."

    return {student.pk: reason(student) for student in students}
