"""Do whatever is due in a league's events. The league's timer calls this, so it runs after every change too.

Taking the league's lock sets that timer again. So each step looks first, and locks only when it has work to do.
"""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from jobs import uptime
from league import events, notices, online, playoffs, signals, states
from league.draw import entries, partnerships, rounds
from league.models import Event
from league.models.formats import TIMING
from league.schedule import agenda, no_shows, reminders
from league.validators import lock_event

logger = logging.getLogger(__name__)


def run_league(league: int) -> datetime | None:
    """Return when something is next due, if nothing changes meanwhile."""
    timed = Q(state=Event.State.UPCOMING) | Q(runs_itself=True, paused=False)
    times: list[datetime] = []
    for event in Event.objects.unfinished().filter(timed, season__league=league).select_related("season__league"):
        times += filter(None, [run(event)])
    return min(times, default=None)


def run(event: Event) -> datetime | None:
    try:
        return min(filter(None, _steps(event)), default=None)
    except (ValidationError, ObjectDoesNotExist) as error:
        with suppress(ValidationError, ObjectDoesNotExist):  # It has just been deleted, which needs no answer.
            _give_up(event, error)
    return None


def _steps(event: Event) -> Iterator[datetime | None]:
    yield reminders.send_due(event)
    if not event.has_rounds:
        yield _open_for_play(event)
    elif no_shows.enforced(event):
        if online.mode(event):
            yield _forfeit_no_shows(event)
        yield _take_step(event)


def _open_for_play(event: Event) -> datetime | None:
    if not event.due:
        return event.starts_at or datetime.combine(event.date, time.min, event.league.zone)
    with transaction.atomic():
        lock_event(event)
        if event.upcoming and event.due:
            events.move_event(event, Event.State.UNDER_WAY)
    return None


def _forfeit_no_shows(event: Event) -> datetime | None:
    no_shows.call(event)
    times = []
    for absence in no_shows.attendance(event):
        if _waits_until(absence) is None and absence.awaited:
            with transaction.atomic():
                lock_event(event)
                for now in no_shows.attendance(event, absence.fixture):  # Someone may just have sat down.
                    if now.awaited and _waits_until(now) is None:
                        no_shows.forfeit(now)
        elif absence.deadline:
            times.append(absence.deadline)
    return max(min(times), timezone.now() + uptime.QUICK) if times else None


def _waits_until(absence: no_shows.Attendance) -> datetime | None:
    if absence.since is None or absence.deadline is None or absence.deadline > timezone.now():
        return absence.deadline
    return uptime.not_over_until(absence.since, absence.allowed)


def _take_step(event: Event) -> datetime | None:
    if (step := agenda.next_step(event)) is None:
        return None
    if step.needs_organiser:
        _tell_organisers(
            event, f"{event} is waiting for you", step.waiting_for, key=f"{event.pk} before {step.action} {step.round}"
        )
    if not step.due:
        return step.at
    with transaction.atomic():
        lock_event(event)
        if (step := agenda.next_step(event)) and step.due:
            if step.action == agenda.Action.FINISH:
                _finish(event)
            else:
                _pair(event, step.round)
    return None


def _pair(event: Event, number: int) -> None:
    if agenda.needs_partners(event):
        partnerships.draw(event)
    while lone := agenda.next_to_move(event):
        entries.move(event, {lone.player: lone.nearest})
        subject = f"{event}: you now play in {lone.nearest_name}"
        text = f"You had nobody to play in {lone.section_name}. Any results of yours go with you."
        notices.notify(event.league, [lone.player], notices.Kind.ROUND, subject, text, event=event)
    if not rounds.why_no_more(event):
        rounds.open_next_round(event, number=number)


def _finish(event: Event) -> None:
    """Finish the event, and have its planned play-off follow after a break."""
    events.finish_event(event)
    if not event.qualifiers or event.playoffs.exists():
        return
    same = {name: getattr(event, name) for name in (*events.LENGTH, *events.OWN_RULES, *TIMING, "place")}
    start = timezone.now() + timedelta(minutes=event.break_minutes)
    try:
        with transaction.atomic():
            playoff = playoffs.create_planned(
                event, f"{event.name[:70]}: play-off", starts_at=start, quietly=True, **same
            )
            signals.event_copied.send(Event, original=event, event=playoff)
    except ValidationError as error:
        _tell_organisers(event, f"{event} has no play-off yet", " ".join(error.messages))


@transaction.atomic
def _give_up(event: Event, error: ValidationError | ObjectDoesNotExist) -> None:
    """Pause an event whose next step is refused, such as a round robin that has too many players."""
    if isinstance(error, ObjectDoesNotExist) or not event.runs_itself:
        raise error
    lock_event(event)
    logger.warning("event.paused", extra={"event": event.pk, "reason": error.messages})
    states.set_paused(event, True)
    _tell_organisers(event, f"{event} has been paused", " ".join([*error.messages, "Then press Resume on its desk."]))


def _tell_organisers(event: Event, subject: str, text: str, key: str = "") -> None:
    path = reverse("desk:event", args=[event.pk])
    notices.notify(
        event.league, event.league.organisers.all(), notices.Kind.REMINDER, subject, text, path=path, key=key
    )
