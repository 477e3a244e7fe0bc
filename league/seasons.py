"""Open and close seasons.

A league has one open season, its current one. A closed season has its own copy of the tiebreaks and of who was a guest,
and no match in play, so only a correction of one of its results changes its table.
"""

from collections import Counter, defaultdict
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.template.defaultfilters import pluralize
from django.utils import dateformat

from games.history import Recorder
from league import events
from league.models import Entry, Event, Fixture, League, Player, Round, Season
from league.models.events import OPEN_STATES
from league.results import endings
from league.validators import lock_season, save_checked

SETTINGS = (
    "name",
    "method",
    "best_events",
    "minimum_matches",
    "divisions",
    "promoted",
    "net_points",
    "playoff_seats",
    "planned_events",
)


@transaction.atomic
def add_past(league: League, name: str, **settings: Any) -> Season:
    """Create a closed season, for results from before the current one. Besides SETTINGS it takes `tiebreaks`."""
    league.lock()
    season = Season(league=league, closed=True, tiebreaks=league.tiebreaks)
    save_checked(season, {**settings, "name": name}, [*SETTINGS, "tiebreaks"])
    return season


def record_guests(season: Season) -> None:
    """Record who was a guest, in each entry of a closed season that does not say yet. The caller holds the lock."""
    entries = Entry.objects.filter(event__season=season, event__season__closed=True)
    recorded = entries.filter(player=OuterRef("player")).exclude(guest=None).values("guest")[:1]
    today = Player.objects.filter(pk=OuterRef("player")).values("guest")
    guests = entries.filter(guest=None).alias(was=Coalesce(Subquery(recorded), Subquery(today))).filter(was=True)
    guests.update(guest=True)
    entries.filter(guest=None).update(guest=False)


def make_current(season: Season, *, by: Recorder = None) -> None:
    """Close the current season and open this one, whose table then follows the league's tiebreaks and guests."""
    league = season.league
    with transaction.atomic():
        lock_season(season)  # Fails if it has been deleted, before any event is finished.
    if (current := league.current_season()) != season:
        finish_events(current, by=by)
    with transaction.atomic():
        lock_season(season)
        league.refresh_from_db()
        for other in league.seasons.filter(closed=False).exclude(pk=season.pk):
            finish_events(other, by=by)  # Whatever has been started meanwhile.
            save_checked(other, {"closed": True, "tiebreaks": league.tiebreaks}, ["closed", "tiebreaks"])
            record_guests(other)
        save_checked(season, {"closed": False, "tiebreaks": []}, ["closed", "tiebreaks"])
        Entry.objects.filter(event__season=season).exclude(guest=None).update(guest=None)


def finish_events(season: Season, *, by: Recorder) -> None:
    """Finish the season's events, and cancel those that lie ahead.

    A match that is not over is void, and keeps its hands for a correction.
    """
    for event in season.events.filter(_is_running()):
        if _is_ahead(event):
            events.move_event(event, Event.State.CANCELLED)
        events.finish_event(event, unfinished=endings.Unfinished.VOID, by=by)


def closing_effects(season: Season) -> list[str]:
    """Describe what closing the season would do to the events that are still running.

    Events that would read the same, such as the weeks of a repeated night, share a line that gives their dates.
    """
    alike: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in season.events.filter(_is_running()).order_by("date", "pk"):
        alike[event.name, _closing_effect(event)].append(event)
    names = Counter(name for name, _ in alike)
    lines = []
    for (name, effect), group in alike.items():
        first, last = (dateformat.format(each.date, "j F Y") for each in (group[0], group[-1]))
        if len(group) > 1:
            lines.append(f"{name}, each of {len(group)} from {first} to {last}: {effect}.")
        elif (names[name] > 1 or _is_ahead(group[0])) and dateformat.format(group[0].date, "j F") not in name:
            lines.append(f"{name}, on {first}: {effect}.")
        else:
            lines.append(f"{name}: {effect}.")
    return lines


def _is_running() -> Q:
    return Q(state__in=OPEN_STATES) | Q(Exists(Fixture.objects.filter(event=OuterRef("pk")).in_play()))


def _is_ahead(event: Event) -> bool:
    return event.upcoming and not event.due


def _closing_effect(event: Event) -> str:
    effects = [] if event.finished else ["it is cancelled" if _is_ahead(event) else "it finishes"]
    if scheduled := event.rounds.filter(status=Round.Status.SCHEDULED).count():
        effects.append(f"{scheduled} scheduled {pluralize(scheduled, 'round is,rounds are')} deleted")
    if playing := event.fixtures.in_play().count():
        effects.append(f"{playing} unfinished {pluralize(playing, 'match becomes,matches become')} void")
    return ", ".join(effects)
