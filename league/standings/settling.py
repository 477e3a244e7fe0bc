"""What follows from a change to an event's fixtures. Call these under the league's lock."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, QuerySet

from league.models import Event, Fixture, League, Round
from league.standings import tallies


def settle(event: Event, players: Collection[int] | None = None) -> None:
    """Bring the rounds, places, ratings and the tallies of these players (or of all) in line with the fixtures."""
    _settle(event, players, Round.objects.filter(event=event))
    event.system.keep_places(event)


def settle_result(fixture: Fixture) -> None:
    """The same after one result has changed, at a cost that does not grow with the event."""
    players = [player.pk for player in fixture.players]
    if fixture.round_id:  # Whether a bye counts depends on the round's matches.
        players += Fixture.objects.filter(round=fixture.round_id, away=None).values_list("home", flat=True)
    _settle(fixture.event, players, Round.objects.filter(pk=fixture.round_id or 0))
    fixture.event.system.keep_places(fixture.event, fixture)


def _settle(event: Event, players: Collection[int] | None, rounds: QuerySet[Round]) -> None:
    tallies.refresh(event, players)
    in_play = Exists(Fixture.objects.filter(round=OuterRef("pk"), match__over=False))
    rounds.filter(~in_play, status=Round.Status.OPEN).update(status=Round.Status.FINISHED)
    rounds.filter(in_play, status=Round.Status.FINISHED).update(status=Round.Status.OPEN)
    outdate_ratings(event.season.league_id)


def outdate_ratings(league: int) -> None:
    League.objects.filter(pk=league, kind=League.Kind.PEOPLE).update(ratings_stale=True)
