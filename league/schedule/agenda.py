"""Work out what an event that runs itself does next, and when. Nothing here writes."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple

from django.db.models import Max
from django.utils import timezone

from league.draw import partnerships, rounds, sections
from league.models import Entry, Event, Round
from league.models.events import LATEST_START

LATE_ARRIVALS = timedelta(seconds=10)
"""A start that was waiting for players lets those who come together all check in."""


class Action(StrEnum):
    PAIR = "pair"
    FINISH = "finish"


class Step(NamedTuple):
    action: Action
    #: The number of the round to pair, or of the last one.
    round: int
    #: None while it waits for something other than the time.
    at: datetime | None = None
    waiting_for: str = ""
    #: It may wait for ever, unless an organiser acts.
    needs_organiser: bool = False

    @property
    def due(self) -> bool:
        return self.at is not None and self.at <= timezone.now()


def next_step(event: Event) -> Step | None:
    """None if the event does not run itself, is paused or is over."""
    if not event.runs_itself or event.paused or event.finished:
        return None
    last = rounds.latest(event)
    return _after(event, last) if last else _start(event)


def _start(event: Event) -> Step:
    step, now = Step(Action.PAIR, 1), timezone.now()
    if event.starts_at is None:
        return step._replace(waiting_for="It has no starting time. Give it one, or pair round 1 yourself.")
    if now < event.starts_at:
        return step._replace(at=event.starts_at)
    if now > event.starts_at + LATEST_START:
        return step._replace(waiting_for="It missed its start. Give it a new one, or pair round 1 yourself.")
    if (too_few := rounds.why_no_more(event)) and not (needs_partners(event) or next_to_move(event)):
        return step._replace(waiting_for=too_few, needs_organiser=True)
    arrival = Entry.history.filter(event_id=event.pk).aggregate(last=Max("history_date"))["last"]
    return step._replace(at=arrival + LATE_ARRIVALS if arrival and arrival > event.starts_at else event.starts_at)


def _after(event: Event, last: Round) -> Step:
    over = bool(rounds.why_no_more(event))
    step = Step(Action.FINISH, last.number) if over else Step(Action.PAIR, last.number + 1)
    if playing := event.rounds.filter(status=Round.Status.OPEN).first():
        return step._replace(waiting_for=f"{playing} is in play.")
    if disputed := event.fixtures.exclude(disputed_by=None).for_display().first():
        why = f"{disputed} is disputed, and the organiser has to settle it."
        return step._replace(waiting_for=why, needs_organiser=True)
    if (ended := event.rounds.aggregate(last=Max("finished_at"))["last"]) is None:  # Imported rounds have no times.
        return step._replace(at=timezone.now())
    rests = not over and last.fixtures.exclude(match=None).exists()  # Nobody needs a break after a round of walkovers.
    return step._replace(at=ended + timedelta(minutes=event.break_minutes if rests else 0))


def needs_partners(event: Event) -> bool:
    """Whether partners are drawn on the night, and a draw now would add a pair that has someone to play."""
    if not event.shares_results or (event.rounds.exists() and not event.format_spec.free_seating):
        return False
    new = len(partnerships.single(event)) // 2
    return new > 0 and new + len(rounds.field(event)) >= 2


def next_to_move(event: Event) -> sections.Alone | None:
    """Someone who is alone in their section. One who has thereby won a seat in the play-off stays, and keeps it."""
    alone = sections.alone(event)
    return next((each for each in alone if not (event.qualifiers and sections.has_played(event, each.player))), None)
