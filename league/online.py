"""Whether an event's matches may be played on the site, or must be. The card room holds that setting."""

from core.signals import answers
from league import signals
from league.models import Event

ALLOWED, REQUIRED = "allowed", "required"


def mode(event: Event) -> str:
    """`ALLOWED`, `REQUIRED`, or empty for an event that is played with real cards."""
    return next(filter(None, answers(signals.online_mode_wanted, Event, event=event)), "")
