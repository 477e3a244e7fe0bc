"""Remind members of an event a day ahead, and remind those who are coming shortly before it starts."""

from datetime import datetime, time, timedelta

from django.utils import timezone

from league import notices, signups
from league.models import Event, Notice, Player

AHEAD, SHORTLY_BEFORE = timedelta(days=1), timedelta(minutes=15)
NOON = time(12)


def send_due(event: Event) -> datetime | None:
    """Send an upcoming event's reminder if one is due, and return when the next is."""
    if not event.upcoming or event.due or event.hidden or event.league.of_bots:
        return None
    start, now = event.starts_at or datetime.combine(event.date, NOON, event.league.zone), timezone.now()
    if now < start - AHEAD:
        return start - AHEAD
    key = f"{event.pk} {start.timestamp():.0f}"  # A new time has new reminders.
    if event.starts_at and now >= start - SHORTLY_BEFORE:
        if not _sent(f"{key} soon"):
            _remind(event, _coming(event), f"{event} starts soon", f"{key} soon", start)
        return None
    just_announced = event.notices.filter(kind=notices.Kind.ANNOUNCEMENT, created_at__gt=start - 1.5 * AHEAD)
    if not (_sent(key) or just_announced.exists()):
        answered = set(event.signups.values_list("player", flat=True))
        undecided = [member for member in notices.members(event.league) if member.pk not in answered]
        _remind(event, [*_coming(event), *undecided], f"Reminder: {event}", key, start)
    return event.starts_at and start - SHORTLY_BEFORE


def _sent(key: str) -> bool:
    return Notice.objects.filter(kind=notices.Kind.REMINDER, key=key).exists()


def _coming(event: Event) -> list[Player]:
    checked_in = Player.objects.filter(entries__event=event, entries__withdrawn=False)
    return [*checked_in, *signups.with_a_place(event)]


def _remind(event: Event, players: list[Player], subject: str, key: str, start: datetime) -> None:
    lines = [f"When: {event.when}", f"Where: {event.place}" if event.place else ""]
    if event.runs_itself and event.starts_at:
        lines.append("Round 1 is paired on time, among those who have checked in by then.")
    text, path = "\n".join(filter(None, lines)), event.get_absolute_url()
    notices.notify(
        event.league, players, notices.Kind.REMINDER, subject, text, path=path, event=event, key=key, expires_at=start
    )
