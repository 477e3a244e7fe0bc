"""Move the deadlines that fall in an outage or just after it, so that it costs no student an upload."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q

from bots.courses import assignments, notices
from bots.models import Assignment, Contest, Extension, Student
from jobs.models import Outage
from league.models import League

PAUSE = timedelta(seconds=10)
"""A busy site can miss its heartbeat for this long and still take uploads."""
RESTART = timedelta(minutes=1)
LEAST_NOTICE, MOST_NOTICE = timedelta(minutes=15), timedelta(days=1)


def postpone_deadlines(outage: Outage, **details: object) -> None:
    """After an outage, the site stays open for uploads for as long as it was down."""
    length = outage.ended_at - outage.began_at
    if length < PAUSE:
        return
    until = outage.ended_at + (length if length < RESTART else min(max(length, LEAST_NOTICE), MOST_NOTICE))
    until = until.replace(second=0, microsecond=0) + timedelta(minutes=1)  # Pages show no seconds.
    span = (outage.began_at, until - timedelta(microseconds=1))
    extended = Extension.objects.filter(until__range=span).values("assignment")
    due = Assignment.objects.filter(Q(deadline__range=span) | Q(pk__in=extended))
    leagues = League.objects.filter(
        Q(pk__in=due.values("league"))
        | Q(pk__in=Contest.objects.filter(deadline__range=span).values("league"))
        | Q(pk__in=Student.objects.filter(extension__range=span).values("league"))
    )
    for league in leagues.order_by("pk"):
        with transaction.atomic():
            league.lock()
            for assignment in due.filter(league=league):
                assignments.postpone(assignment, outage.began_at, until)
            _postpone_contest(league, outage.began_at, until)
            notices.tell_outage(league, outage, until)


def _postpone_contest(league: League, since: datetime, until: datetime) -> None:
    Contest.objects.filter(league=league, deadline__range=(since, until)).update(deadline=until)
    league.students.filter(extension__range=(since, until)).update(extension=until)
