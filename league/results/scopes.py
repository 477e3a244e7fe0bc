"""Where in a league to look for the effects of a write."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Self

from django.db.models import Count, Q, Sum

from league.models import Event, Fixture, League, Player, Season
from league.models.events import OPEN_STATES
from league.models.fixtures import FixtureQuerySet

MOST_ENDED = 100
"""So many matches can be ended, one by one, in a transaction that is only a trial."""
MOST_DELETED = 20_000
"""So many fixtures and hands can be deleted, in bulk, in one."""


@dataclass(frozen=True)
class Scope:
    """The ids of all that a write can reach. Scopes are joined with `|`."""

    leagues: frozenset[int] = frozenset()
    #: Their tables are compared, and so are the play-offs that were seeded from them.
    seasons: frozenset[int] = frozenset()
    events: frozenset[int] = frozenset()
    #: Events in which it can end or delete any fixture that is in a round, in play or disputed.
    seated: frozenset[int] = frozenset()
    #: Brackets in which it can reseat any table that has no score.
    reseated: frozenset[int] = frozenset()
    #: Any other fixtures that it can change or delete.
    fixtures: frozenset[int] = frozenset()
    #: The write works in batches, because one transaction would hold the lock for too long. It cannot be tried first.
    long: bool = False

    def __or__(self, other: Self) -> Self:
        return replace(self, **{f.name: getattr(self, f.name) | getattr(other, f.name) for f in fields(self)})


def of_tables(league: League, events: Iterable[Event] = (), seasons: Iterable[Season] = ()) -> Scope:
    """For a write that changes no fixture. The events' own seasons are included."""
    events = list(events)
    season_ids = {season.pk for season in seasons} | {event.season_id for event in events}
    return Scope(frozenset([league.pk]), frozenset(season_ids), frozenset(event.pk for event in events))


def of_events(league: League, events: Iterable[Event]) -> Scope:
    scope = of_tables(league, events)
    return replace(scope, seated=scope.events)


def of_event(event: Event) -> Scope:
    return of_events(event.league, [event])


def of_season(season: Season) -> Scope:
    """For a change of its settings or its divisions."""
    return of_tables(season.league, seasons=[season])


def of_league(league: League) -> Scope:
    """For a change of its settings, which the open season and the unfinished events follow."""
    season = league.current_season()
    return of_tables(league, season.events.unfinished(), [season])


def of_fixture(fixture: Fixture) -> Scope:
    """For a change of its result, which in a bracket can reseat any later table."""
    event = fixture.event
    scope = of_event(event) if event.format_spec.has_bracket else of_tables(event.league, [event])
    return scope | Scope(fixtures=frozenset([fixture.pk]))


def of_correction(fixture: Fixture) -> Scope:
    """For a write that goes through `league.results.writes`, which changes no other match that has a score."""
    scope = of_fixture(fixture)
    return replace(scope, seated=frozenset(), reseated=scope.seated)


def of_player(player: Player) -> Scope:
    """For a change of their settings, such as leaving the club."""
    running = Event.objects.unfinished().filter(entries__player=player)
    return of_events(player.league, running) | of_season(player.league.current_season())


def of_deleted_player(player: Player) -> Scope:
    return of_player(player) | of_tables(player.league, Event.objects.filter(entries__player=player))


def of_ending(league: League, events: Iterable[Event]) -> Scope:
    """For a write that ends the matches in play in these events."""
    scope = of_events(league, events)
    return replace(scope, long=Fixture.objects.filter(event__in=scope.events).in_play().count() > MOST_ENDED)


def of_closing(league: League) -> Scope:
    """For closing the current season, which finishes its events."""
    season = league.current_season()
    running = season.events.filter(Q(state__in=OPEN_STATES) | Q(fixtures__match__over=False)).distinct()
    return of_ending(league, running) | of_season(season)


def of_reopening(season: Season) -> Scope:
    return of_closing(season.league) | of_season(season)


def of_deletion(league: League, fixtures: FixtureQuerySet) -> Scope:
    """For a write that deletes these fixtures in batches."""
    size = fixtures.aggregate(rows=Count("pk") + Sum("match__hand_count", default=0))["rows"]
    long = size > MOST_DELETED
    watched = fixtures.exclude(disputed_by=None) if long else fixtures
    scope = of_events(league, Event.objects.filter(pk__in=fixtures.values("event")))
    return scope | Scope(fixtures=frozenset(watched.values_list("pk", flat=True)), long=long)


def of_deleted_event(event: Event) -> Scope:
    return of_event(event) | of_deletion(event.league, Fixture.objects.filter(event=event))
