"""The players' clocks, which run only while the site is up.

A table stores the time at which the player to move loses. Each web process records a heartbeat every second. The first
to find a gap puts every such time back by the gap, and nobody loses on time until a heartbeat has passed theirs.
"""

import logging
import threading
import time
from datetime import datetime, timedelta

from django.db import Error, connection, transaction
from django.db.models import F
from django.utils import timezone

from cardroom.models import DAY, Heartbeat, Table

logger = logging.getLogger(__name__)

BEAT, OUTAGE = timedelta(seconds=1), timedelta(seconds=3)
SHOWDOWN_SECONDS = 20
"""Added to a hand's first move, to look at how the last one ended."""

Clock = dict[str, int]
"""The fields of `HasClock`."""


def live(seconds: int = 60, reserve: int = 300) -> Clock:
    return {"move_seconds": seconds, "reserve_seconds": reserve}


def slow(days: int = 3) -> Clock:
    return live(days * DAY, 0)


def last_up() -> datetime | None:
    return Heartbeat.objects.values_list("at", flat=True).first()


_last_beat: list[datetime] = []
"""When this process's own thread last recorded a heartbeat, which spares each request a query."""


def beat() -> datetime:
    """Record that the site is up, and return the time until which the clocks are right. Read a table after this."""
    now = timezone.now()
    return now if any(now - at < 2 * BEAT for at in _last_beat) else _record()


def _record() -> datetime:
    was, now = last_up(), timezone.now()
    if was is None:
        return Heartbeat.objects.get_or_create(pk=1, defaults={"at": now})[0].at
    if now - was < BEAT:
        return now
    with transaction.atomic():
        if Heartbeat.objects.filter(at=was).update(at=now) and now - was > OUTAGE:
            Table.objects.playing().update(due_at=F("due_at") + (now - was))
    return now


def start_heartbeat() -> None:
    """Start a thread that records a heartbeat every second while any clock is running."""

    def run() -> None:
        while True:
            time.sleep(BEAT.total_seconds())
            try:
                if Table.objects.playing().exists():
                    _last_beat[:] = [_record()]
            except Error as error:
                logger.debug("heartbeat.missed", extra={"error": str(error)})
                connection.close()
                if pool := getattr(connection, "pool", None):
                    pool.check()  # After a restart, a request would try the dead connections one by one, with pauses.

    threading.Thread(target=run, daemon=True, name="heartbeat").start()


def stop(table: Table, now: datetime) -> None:
    """Charge the player to move for what they took beyond the move's own time."""
    if table.turn is not None and table.due_at is not None and not is_bots_turn(table):
        table.reserves[table.turn] = round(
            max(0, min(table.reserves[table.turn], (table.due_at - now).total_seconds())), 1
        )


def start(table: Table, now: datetime, *, after_showdown: bool = False) -> None:
    seat = table.game.hand.to_move
    if seat != table.turn:
        table.turn, table.turn_began = seat, now
    # A bot has its CPU time instead. This is only how long a table waits for a worker.
    seconds = DAY if is_bots_turn(table) else table.move_seconds + table.reserves[seat]
    grace = min(SHOWDOWN_SECONDS, table.move_seconds) if after_showdown else 0
    table.due_at = now + timedelta(seconds=seconds + grace)


def is_bots_turn(table: Table) -> bool:
    return table.version_id is not None and table.turn == 1


def reading(table: Table, seat: int) -> dict[str, float | bool]:
    """The seconds that a seat has left for this move, and in reserve."""
    reserve = table.reserves[seat] if table.reserves else table.reserve_seconds
    if table.due_at is None or seat != table.turn or is_bots_turn(table):
        return {"running": False, "move": table.move_seconds, "reserve": reserve}
    left = max(0, (table.due_at - timezone.now()).total_seconds())
    return {"running": True, "move": round(max(0, left - reserve), 1), "reserve": round(min(left, reserve), 1)}
