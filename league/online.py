"""Whether an event's matches may be played on the site, or must be. The card room says; the pad makes way for it."""

from collections.abc import Callable

from league.models import Event

ALLOWED, REQUIRED = "allowed", "required"

_sources: list[Callable[[Event], str]] = []


def told_by(source: Callable[[Event], str]) -> None:
    _sources.append(source)


def mode(event: Event) -> str:
    """`ALLOWED`, `REQUIRED`, or empty for an event that is played with real cards."""
    return max((source(event) for source in _sources), default="")
