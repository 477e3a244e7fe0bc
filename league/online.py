"""Whether an event's matches may be played on the site, or must be. The card room holds that setting."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from core.signals import answers
from league import signals
from league.models import Event

ALLOWED, REQUIRED = "allowed", "required"


def mode(event: Event) -> str:
    """`ALLOWED`, `REQUIRED`, or empty for an event that is played with real cards."""
    return next(filter(None, answers(signals.online_mode_wanted, Event, event=event)), "")


class CardTable(NamedTuple):
    """Who has come to a match's card table."""

    opened_at: datetime
    begun: bool
    #: By seat, when its player was last heard from. None if they have not sat down.
    seen_at: tuple[datetime | None, datetime | None]


class CardTables(NamedTuple):
    required: bool
    #: The time for a move, if that is days. Its players then need not be there together.
    slow_move: timedelta | None
    #: By the id of their match, the tables that are not over.
    open: Mapping[int, CardTable]


def card_tables(event: Event) -> CardTables | None:
    return next(filter(None, answers(signals.card_tables_wanted, Event, event=event)), None)
