"""The functions of a league's timers."""

from datetime import datetime, timedelta

from django.utils import timezone

from jobs.timers import set_timer
from league import challenges, notices, signals
from league.models import Event, League
from league.schedule import runner
from league.standings import ratings
from league.validators import is_suspended


def after_change(league: int) -> datetime | None:
    """Do what follows from a league's rows, and what is due in its events. Taking its lock sets this timer."""
    if is_suspended(league):  # Lifting that takes the lock.
        return None
    if League.objects.filter(pk=league, kind=League.Kind.PEOPLE).exists():
        set_timer("ratings", league)  # They can take seconds, which no round should wait for.
    signals.league_changed.send(League, league=league)
    return min(filter(None, [runner.run_league(league), challenges.lapse_due(league)]), default=None)


def refresh_ratings(league: int | None = None) -> datetime | None:
    """Rate a league, or all that are out of date. If it is still leased, look again when the lease runs out."""
    leagues = League.objects.filter(pk=league) if league else League.objects.all()
    leased = leagues.filter(ratings_leased_until__gte=timezone.now())
    ratings.refresh_stale(leagues)
    return leased.values_list("ratings_leased_until", flat=True).first() if league else None


def find_upcoming_events() -> None:
    """Set the timers of the leagues with an event at hand, which a migration may have left without one."""
    today, near = timezone.localdate(), timedelta(days=3)
    at_hand = Event.objects.filter(state=Event.State.UPCOMING, date__range=(today - near, today + near))
    for league in set(at_hand.values_list("season__league", flat=True)):
        set_timer("league", league)


def forget_old_notices() -> None:
    notices.forget_old()
