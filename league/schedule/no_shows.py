"""Who has yet to come to their card table, and the forfeit of those who do not."""

from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from django.utils import timezone

from jobs import uptime
from league import notices, online
from league.draw import entries
from league.models import Event, Fixture, Player
from league.models.fixtures import FixtureQuerySet
from league.results import writes

USUAL_TIME = timedelta(minutes=10)
BY = "Did not come to the table"


class Attendance(NamedTuple):
    """A match that is played online, or may yet be."""

    fixture: Fixture
    begun: bool
    #: Those who have sat down.
    seated: list[Player]
    #: Those who forfeit at the `deadline`, unless they come.
    awaited: list[Player]
    #: When their time began to run.
    since: datetime | None
    allowed: timedelta
    deadline: datetime | None


def enforced(event: Event) -> bool:
    return event.runs_itself and not (event.paused or event.finished)


def _playing(event: Event) -> FixtureQuerySet:
    return event.fixtures.in_play().exclude(round=None)


def attendance(event: Event, only: Fixture | None = None) -> list[Attendance]:
    """Say who has come to each match of the event's rounds that is not being played with real cards."""
    if event.partners or (tables := online.card_tables(event)) is None:
        return []
    allowed = timedelta(minutes=event.no_show_minutes) if event.no_show_minutes else tables.slow_move or USUAL_TIME
    found, downtime = [], cache(uptime.downtime)
    playing = _playing(event).filter(pk=only.pk) if only else _playing(event)
    for fixture in playing.for_display().order_by("round__number", "table"):
        match = fixture.match
        assert match is not None
        table = tables.open.get(match.pk)
        begun = bool(table and table.begun)
        if not begun and (match.refereed or match.hand_count or match.game_count):
            continue
        seated = [player for player, seen in zip(fixture.players, table.seen_at, strict=True) if seen] if table else []
        each = Attendance(fixture, begun, seated, [], None, allowed, None)
        if fixture.called_at and enforced(event) and (waiting := _awaited(fixture.called_at, table, tables)):
            seats, since = waiting
            lost = downtime(fixture.called_at) and downtime(since)  # A round's tables share the first question.
            awaited = [fixture.players[seat] for seat in seats]
            each = each._replace(awaited=awaited, since=since, deadline=since + allowed + lost)
        found.append(each)
    return found


def _awaited(
    called_at: datetime, table: online.CardTable | None, tables: online.CardTables
) -> tuple[list[int], datetime] | None:
    """The seats whose players are being waited for, and since when."""
    seen = {seat: at for seat, at in enumerate(table.seen_at) if at} if table else {}
    if table is None or not seen:  # If playing online is only allowed, these two may be using real cards.
        return ([0, 1], called_at) if tables.required else None
    if table.begun:  # Its own clock deals with one who leaves, but stops if both do.
        return None if tables.slow_move else ([0, 1], max(called_at, *seen.values()))
    if len(seen) == 1:
        return [1 - next(iter(seen))], called_at if tables.required else max(called_at, table.opened_at)
    gone = min(seen, key=seen.__getitem__)  # Both have sat down, but not at the same time.
    return [gone], max(called_at, seen[gone])


def call(event: Event) -> None:
    """Start the time to sit down at each table that is new, or in play again. It needs no lock."""
    if (new := _playing(event).filter(called_at=None)).exists():
        new.update(called_at=timezone.now())
    if (ended := event.fixtures.filter(called_at__isnull=False, match__over=True)).exists():
        ended.update(called_at=None)


def forfeit(absence: Attendance) -> None:
    """End the match against those who are awaited, withdraw them and tell them. The caller holds the lock."""
    fixture, event = absence.fixture, absence.fixture.event
    Fixture.objects.filter(pk=fixture.pk).update(called_at=None)
    fixture.called_at = None
    if len(absence.awaited) == 2:
        writes.forfeit_both(fixture, by=BY)
    else:
        writes.forfeit(fixture, fixture.seat_of(absence.awaited[0]), by=BY)
    entries.change_field(event, leaving=absence.awaited)
    notices.notify(
        event.league,
        absence.awaited,
        notices.Kind.TIME_LOSS,
        f"You forfeited your match in {event}",
        f"You were not at the table in time for {fixture}, so you lost the match and have been withdrawn. "
        "If you want to play on, ask the organiser to check you in again.",
        path=fixture.get_absolute_url(),
        event=event,
    )
