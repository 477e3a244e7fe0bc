"""Periodic timers: end tables that cannot go on, tell players whose move it is, and delete old tables."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import transaction
from django.db.models import Exists, F, Max, Min, OuterRef, Q
from django.utils import timezone

from cardroom import clocks, notices, play, presence
from cardroom.models import DAY, PRESENT_FOR, BotSeat, Seat, Table, TableQuerySet
from core.models import unsuspended
from games.models import Match
from jobs import uptime
from jobs.timers import set_timer
from league.models import Fixture

AT_ONCE = 200
WHILE_ATTENDED, QUIET_AFTER = timedelta(seconds=10), timedelta(minutes=15)
"""How often live games against bots are looked at, until no table has been heard from for a while."""
DESERTED_AFTER = timedelta(days=1)
"""For a casual table whose live clock has stopped. A league's is left to its organiser."""
BETWEEN_MAILS = timedelta(minutes=30)
KEPT_WAITING, KEPT_FOR_GUESTS, KEPT_FOR_ACCOUNTS = timedelta(days=7), timedelta(days=2), timedelta(days=90)
_MATCH_OVER = Exists(Match.objects.filter(pk=OuterRef("match"), over=True))
"""Given a join, SQLite would start from all the site's matches, and not from the few tables in play."""


def sweep() -> datetime | None:
    """Run the clocks that need no player to be there, and end the tables that cannot go on."""
    now, playing = timezone.now(), Table.objects.playing().filter(unsuspended("match__fixture__home__league"))
    slow, live = playing.filter(move_seconds__gte=DAY), playing.filter(move_seconds__lt=DAY)
    for table in _some(slow.filter(due_at__lte=now)):
        _settle(table, heard_at=now)
    for table in _some(playing.filter(Q(due_at__lte=F("heard_at")) | _MATCH_OVER)):
        _settle(table)
    _end_deserted(live.filter(match=None), now)
    for stuck in BotSeat.objects.stuck().select_related("table"):
        with suppress(play.Stale):
            play.end(stuck.table, Table.Ending.CALLED_OFF)
    if _hear_bots(live.filter(version__isnull=False, turn=0)):
        return now + presence.BETWEEN_WRITES
    attended = playing.filter(heard_at__gt=now - QUIET_AFTER)
    if playing.filter(_MATCH_OVER).exists() or (live.filter(version__isnull=False).exists() and attended.exists()):
        return now + WHILE_ATTENDED
    return slow.order_by("due_at").values_list("due_at", flat=True).first()


def after_league_change(league: int, **details: object) -> None:
    """End the tables of the matches that an organiser has ended, without waiting for a player to ask."""
    own = Exists(Fixture.objects.filter(match=OuterRef("match"), event__season__league=league))
    if Table.objects.playing().filter(_MATCH_OVER, own).exists():
        set_timer("tables")


def after_bots_job(**details: object) -> None:
    set_timer("tables")  # It may have been the bot's last attempt.


def _some(tables: TableQuerySet) -> list[Table]:
    return tables[:AT_ONCE].whole()


def _settle(table: Table, heard_at: datetime | None = None) -> None:
    with suppress(ObjectDoesNotExist, ValidationError):  # Its match has just been deleted or paired again.
        play.settled(presence.record(table, heard_at) if heard_at else table)


def _end_deserted(tables: TableQuerySet, now: datetime) -> None:
    """Whoever has left a bot loses, as they could otherwise keep their rating by leaving. The rest are called off."""
    long_ago = now - DESERTED_AFTER
    left_to_a_bot = Q(version__isnull=False, turn=0, changed_at__lt=long_ago) & ~Q(seen_at_0__gte=long_ago)
    for table in _some(tables.filter(left_to_a_bot | Q(heard_at__lt=long_ago))):
        left_at = max(filter(None, [table.changed_at, table.seen_at_0, table.seen_at_1]))
        if uptime.deadline(left_at, DESERTED_AFTER) > now:
            continue
        with suppress(play.Stale):
            if table.version_id and not clocks.is_bots_turn(table):
                play.end(table, Table.Ending.TIME, play.BOT)
            else:
                play.end(table, Table.Ending.CALLED_OFF)


def _hear_bots(tables: TableQuerySet) -> bool:
    """A bot never leaves, so it is heard whenever a player at any table is. Say whether that is happening now."""
    if not tables.exists():
        return False
    latest: dict[str, datetime | None] = Table.objects.playing().aggregate(Max("seen_at_0"), Max("seen_at_1"))
    if (heard_at := max(filter(None, latest.values()), default=None)) is None:
        return False
    for table in _some(tables.filter(heard_at__lt=heard_at - presence.BETWEEN_WRITES)):
        _settle(table, heard_at)
    return timezone.now() - heard_at < PRESENT_FOR


def tell_whose_move() -> datetime | None:
    """One notice for a turn on a slow clock, and fewer to two people who are both at the table."""
    now = timezone.now()
    slow = Table.objects.playing().filter(move_seconds__gte=DAY, version=None)
    to_move = Seat.objects.filter(table__in=slow, number=F("table__turn"))
    untold = to_move.filter(Q(mailed_at=None) | Q(mailed_at__lt=F("table__turn_began")))
    for seat in untold.exclude(mailed_at__gt=now - BETWEEN_MAILS)[:AT_ONCE]:
        with suppress(ObjectDoesNotExist), transaction.atomic():  # Unless its table has just been deleted.
            if seat.table.match:
                seat.table.match.fixture.league.lock()
            claimed = Seat.objects.filter(pk=seat.pk, mailed_at=seat.mailed_at).update(mailed_at=now)
            if claimed and seat.table.due_at:
                notices.move_is_due(seat, seat.table.due_at)
    if untold.filter(mailed_at=None).exists():  # There were more than it takes at once.
        return now
    last_told = untold.aggregate(first=Min("mailed_at"))["first"]
    return last_told + BETWEEN_MAILS if last_told else None


def prune() -> None:
    """Delete casual tables that nobody joined, or that ended a while ago. `sweep` ends one left in play."""
    now = timezone.now()
    idle = Table.objects.filter(match=None, due_at=None)
    of_accounts = Q(pk__in=Seat.objects.exclude(user=None).values("table"))
    old = idle.filter(
        Q(changed_at__lt=now - KEPT_FOR_ACCOUNTS)
        | Q(changed_at__lt=now - KEPT_WAITING, stored_game__isnull=True)
        | (Q(changed_at__lt=now - KEPT_FOR_GUESTS) & ~Q(ending="") & ~of_accounts)
    )
    while some := list(old.values_list("pk", flat=True)[:AT_ONCE]):
        old.filter(pk__in=some).delete()
