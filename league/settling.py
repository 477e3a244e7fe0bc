"""What follows from a change to an event's fixtures."""

from collections.abc import Collection

from league import tallies
from league.models import Event, Fixture, League, Round


def settle(event: Event, players: Collection[int] | None = None) -> None:
    """Bring the tallies of these players (or everyone's), the rounds and the ratings in line with the fixtures.

    Call it, under the league's lock, after changing fixtures or opening a round.
    """
    tallies.refresh(event, players)
    if event.has_rounds:
        rounds = Round.objects.filter(event=event)
        unfinished = Fixture.objects.filter(event=event, round__isnull=False, match__over=False).values(
            "round"
        )
        rounds.filter(status=Round.Status.OPEN).exclude(pk__in=unfinished).update(
            status=Round.Status.FINISHED
        )
        rounds.filter(status=Round.Status.FINISHED, pk__in=unfinished).update(status=Round.Status.OPEN)
    League.objects.filter(pk=event.season.league_id, kind=League.Kind.PEOPLE).update(ratings_stale=True)
