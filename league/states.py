"""The states of an event, and which may follow which.

People and timers ask `league.events.move_event`, which also does the work that a new state needs.
"""

from django.core.exceptions import ValidationError

from league import signals
from league.models import Event, Round

State = Event.State

_NEXT = {
    State.UPCOMING: {State.UNDER_WAY, State.FINISHED, State.CANCELLED},
    State.UNDER_WAY: {State.UPCOMING, State.FINISHED, State.CANCELLED},
    State.FINISHED: {State.UPCOMING, State.UNDER_WAY},
    State.CANCELLED: {State.UPCOMING, State.UNDER_WAY},
}


def move(event: Event, state: State) -> None:
    """Store an event's new state, and announce it. The caller holds the lock."""
    if state == (was := State(event.state)):
        return
    if state not in _NEXT[was]:
        raise ValidationError(f"{event} is {was.label}. Reopen it first.", code="event_finished")
    event.state = state
    event.save(update_fields=["state"])
    signals.event_moved.send(Event, event=event, was=was)


def begin(event: Event) -> None:
    """Put an upcoming event under way, because it has been paired. The caller holds the lock."""
    if event.state == State.UPCOMING:
        move(event, State.UNDER_WAY)


def while_open(event: Event) -> State:
    """The state that fits an event which is not over. One with rounds begins when it is paired, and others on time."""
    begun = event.fixtures.released().exists() or (event.due and not event.has_rounds)
    return State.UNDER_WAY if begun else State.UPCOMING


def catch_up(event: Event) -> None:
    """Put an upcoming event under way if that now fits it. The caller holds the lock."""
    if event.upcoming:
        move(event, while_open(event))


def postpone(event: Event) -> None:
    """Make an event upcoming again if its start is ahead and nothing is paired. The caller holds the lock."""
    if event.state == State.UNDER_WAY and not event.due and not event.rounds.exclude(status=Round.Status.SCHEDULED):
        move(event, while_open(event))


def set_paused(event: Event, paused: bool) -> None:
    """Stop or resume an event that runs itself. The caller holds the lock."""
    if (paused := paused and event.runs_itself) != event.paused:
        event.paused = paused
        event.save(update_fields=["paused"])
        call_again(event)


def call_again(event: Event) -> None:
    """Have the time to sit down begin afresh at every table. The caller holds the lock."""
    event.fixtures.exclude(called_at=None).update(called_at=None)
