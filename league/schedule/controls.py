"""What an organiser can do to an event's timing: pause it, resume it, and give a round more time."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from league import states
from league.models import Event, Round
from league.validators import lock_event, lock_unfinished

EXTRA_MINUTES = 5


@transaction.atomic
def pause(event: Event, *, paused: bool = True) -> None:
    """While it is paused nothing is paired and nobody is a no-show. Matches go on, and so do their clocks."""
    lock_unfinished(event)
    if paused and not event.runs_itself:
        raise ValidationError(f"{event} does not run itself, so there is nothing to pause.", code="not_running")
    states.set_paused(event, paused)


@transaction.atomic
def extend(round: Round, minutes: int = EXTRA_MINUTES) -> None:
    """Add to a round's time. If that is up already, the minutes count from now."""
    lock_event(round.event)
    if (stored := round.event.rounds.filter(pk=round.pk).first()) is None or stored.ends_at is None:
        raise ValidationError(f"{round} has no clock running.", code="no_clock")
    overdue = max(timezone.now() - stored.ends_at, timedelta())
    round.extra_seconds = stored.extra_seconds + int(overdue.total_seconds()) + 60 * minutes
    round.save(update_fields=["extra_seconds"])
