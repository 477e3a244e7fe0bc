"""The players' clocks. A live one runs only while the site is hearing from the table, and a slow one while it is up.

A table stores when the player to move loses, `due_at`, and how far its clock has run, `heard_at`. A player's request
brings the clock up to the present, and shows that a move could have got through too. After a silence, a live clock gets
nearly all of it back. So an outage need not be noticed while it lasts, and nothing here runs by itself.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from cardroom.models import DAY, Table
from jobs import uptime

CHECK_IN_SECONDS = 2.4
"""After this long a silence a player is asked to be heard, to keep a live clock running."""
SILENCE = timedelta(seconds=3)
"""A longer gap than this stops a live clock."""
COST_OF_SILENCE = timedelta(seconds=1)
"""Not nothing, or an opponent who asks only now and then could never win on time."""
SHOWDOWN_SECONDS = 20
"""Added to a hand's first move, to look at how the last one ended."""

Clock = dict[str, int]
"""The fields of `HasClock`."""


def live(seconds: int = 60, reserve: int = 300) -> Clock:
    return {"move_seconds": seconds, "reserve_seconds": reserve}


def slow(days: int = 3) -> Clock:
    return live(days * DAY, 0)


def advance(table: Table, now: datetime) -> tuple[timedelta, timedelta]:
    """Run the clock up to `now`, without storing it. Return how much of that time was charged, and how much was not."""
    if not (table.due_at and table.heard_at and now > table.heard_at):
        return timedelta(), timedelta()
    passed, given_back = now - table.heard_at, now + _left(table, now) - table.due_at
    table.due_at, table.heard_at = table.due_at + given_back, now
    return passed - given_back, given_back


def has_run_out(table: Table) -> bool:
    return bool(table.due_at and table.heard_at and table.due_at <= table.heard_at)


def stop(table: Table, now: datetime) -> None:
    """Charge the player to move for what they took beyond the move's own time."""
    if table.turn is not None and table.due_at is not None and not is_bots_turn(table):
        left = _left(table, now).total_seconds()
        table.reserves[table.turn] = round(max(0, min(table.reserves[table.turn], left)), 1)


def start(table: Table, now: datetime, *, after_showdown: bool = False) -> None:
    """If storing this has to wait for the database, the wait is a silence like any other."""
    seat = table.game.hand.to_move
    if seat != table.turn:
        table.turn, table.turn_began = seat, now
    # A bot has its CPU time instead. This is only how long a table waits for a worker.
    seconds = DAY if is_bots_turn(table) else table.move_seconds + table.reserves[seat]
    grace = min(SHOWDOWN_SECONDS, table.move_seconds) if after_showdown else 0
    table.due_at, table.heard_at = now + timedelta(seconds=seconds + grace), now


def is_bots_turn(table: Table) -> bool:
    return table.version_id is not None and table.turn == 1


def reading(table: Table, seat: int) -> dict[str, float | bool]:
    """The seconds that a seat has left for this move, and in reserve."""
    reserve = table.reserves[seat] if table.reserves else table.reserve_seconds
    if table.due_at is None or seat != table.turn or is_bots_turn(table):
        return {"running": False, "move": table.move_seconds, "reserve": reserve}
    now = timezone.now()
    left = max(0, _left(table, now).total_seconds())
    return {
        "running": table.slow or not _is_silent(table, now),
        "move": round(max(0, left - reserve), 1),
        "reserve": round(min(left, reserve), 1),
    }


def _is_silent(table: Table, now: datetime) -> bool:
    assert table.heard_at is not None
    return now - table.heard_at > SILENCE


def _left(table: Table, now: datetime) -> timedelta:
    assert table.due_at is not None
    assert table.heard_at is not None
    if not _is_silent(table, now):
        return table.due_at - now
    if table.slow:
        return table.due_at - now + uptime.downtime(table.heard_at)
    return table.due_at - table.heard_at - COST_OF_SILENCE
