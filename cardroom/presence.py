"""Hearing from the players, which keeps their clock running, begins their game and shows each that the other is there.

Only a request that has just arrived counts. An open connection does not, since a proxy or a network can fail and
leave it open.
"""

from contextlib import suppress
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone

from cardroom import clocks, play, seating
from cardroom.models import PRESENT_FOR, SEEN_AT, Table

UNHEARD = "upcard.unheard"
"""The web server sets this in the `META` of a request that has not just arrived, or that got past a queue."""
STAY_PRESENT_SECONDS = 4
"""How often a player checks in if no clock depends on it."""
SHORTEST_WAIT = 1
"""Seconds, so that someone whom a busy site cannot hear does not ask without a pause."""
BETWEEN_WRITES = timedelta(seconds=1)


def hear(request: HttpRequest, table: Table, seat: int | None, *, moving: bool = False) -> Table:
    """Note a request for a table, and return the table as that leaves it: perhaps begun, or lost on time.

    A player who is `moving` is stored with their move, which spares it a write.
    """
    if table.over or request.META.get(UNHEARD) or not _counts(table, seat):
        return table
    now = timezone.now()
    if moving and seat is not None:
        table.see(seat, now)
        clocks.advance(table, now)
    elif _is_news(table, seat, now):
        table = record(table, now, seat)
    if not (table.begun or moving or seat is None):
        with suppress(ValidationError):  # If the organiser has changed their mind, the page says so.
            return seating.begin_if_ready(table, seat)
    return play.settled(table)


def record(table: Table, now: datetime, seat: int | None = None) -> Table:
    """Store that the table, or the player in a seat, was heard from. Its moment does not change."""
    row, seen = Table.objects.filter(pk=table.pk), {} if seat is None else {SEEN_AT[seat]: now}
    same_move, heard_at, asked = row.filter(moment=table.moment), table.heard_at, timezone.now()
    charged, given_back = clocks.advance(table, now)
    ran = {"due_at": F("due_at") + given_back, "heard_at": table.heard_at}
    with transaction.atomic(savepoint=False):  # Or another request could find the time gone before it is given back.
        stored = same_move.filter(heard_at=heard_at).update(**ran, **seen)
        waited = timezone.now() - asked > clocks.SILENCE
        if not stored:  # Someone else has just run the clock.
            row.update(**seen)
        elif waited:  # The database was locked, so no move could have been stored either.
            same_move.update(due_at=F("due_at") + min(charged, clocks.SILENCE))
    if waited or not stored:
        return play.reread(table)
    if seat is not None:
        table.see(seat, now)
    return table


def depart(table: Table, seat: int) -> None:
    """The player's page says that it is closing, so they are away at once."""
    Table.objects.filter(pk=table.pk).update(**{SEEN_AT[seat]: timezone.now() - PRESENT_FOR})


def longest_wait(table: Table, seat: int | None) -> float | None:
    """For how many seconds a program may wait for a change before it must be heard again. None if it need not be."""
    if seat is None or table.over or table.slow:
        return None
    return _until_silence(table, timezone.now()) or STAY_PRESENT_SECONDS


def check_in_seconds(table: Table, seat: int | None) -> float | None:
    """In how many seconds a player's page must check in, unless it has news first.

    Either player's request keeps the clock running, so when nobody moves that is left to the one who waits.
    """
    if seat is None or table.over or (table.slow and table.version_id):
        return None
    now = timezone.now()
    seconds = STAY_PRESENT_SECONDS - (now - (table.seen_at(seat) or now)).total_seconds()
    if seat != table.turn or table.version_id or not table.is_present(1 - seat):
        seconds = min(seconds, _until_silence(table, now) or seconds)
    return round(max(seconds, SHORTEST_WAIT), 1)


def repeat_after(table: Table, seat: int | None) -> float | None:
    """How often a spectator's page, which does not check in, is shown who is at a live table and whose clock runs."""
    return STAY_PRESENT_SECONDS if seat is None and table.due_at and not table.slow else None


def _until_silence(table: Table, now: datetime) -> float | None:
    """The seconds within which somebody must be heard, if a live clock depends on it."""
    if table.slow or table.heard_at is None or clocks.is_bots_turn(table):
        return None
    return max(clocks.CHECK_IN_SECONDS - (now - table.heard_at).total_seconds(), SHORTEST_WAIT)


def _counts(table: Table, seat: int | None) -> bool:
    if seat is None:  # A bot never leaves, so anyone who gets through shows that its opponent could.
        return table.version_id is not None and not table.slow
    return table.begun or seat in table.sitters


def _is_news(table: Table, seat: int | None, now: datetime) -> bool:
    last = table.heard_at if seat is None else table.seen_at(seat)
    return last is None or now - last >= BETWEEN_WRITES or (table.due_at is not None and table.due_at <= now)
