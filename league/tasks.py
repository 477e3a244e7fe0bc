from datetime import datetime

from league import events, notices, signals
from league.models import League
from league.standings import ratings


def after_change(league: int) -> datetime | None:
    """Bring up to date what follows from a league's rows. Taking the league's lock sets this timer."""
    signals.league_changed.send(League, league=league)
    ratings.refresh_stale(League.objects.filter(pk=league))
    return League.objects.filter(pk=league).values_list("ratings_leased_until", flat=True).first()


def refresh_ratings() -> None:
    """Rate the leagues that a migration has left out of date."""
    ratings.refresh_stale()


def start_due_events() -> None:
    events.start_due_events()


def forget_old_notices() -> None:
    notices.forget_old()
