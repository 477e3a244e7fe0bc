"""Count each entry's wins, losses, byes and game points, and recompute them after an event's fixtures change.

Call the functions that write under the league's lock.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from games.models import Game, Match
from league.models import Entry, Event, Fixture, League, Player, Round
from league.models.events import TALLY_FIELDS
from league.models.fixtures import FixtureQuerySet
from league.tiebreaks import Record


def count(fixtures: FixtureQuerySet, players: Collection[int] | None = None) -> defaultdict[int, Record]:
    """Count the players' records in these fixtures, by player's id."""
    records: defaultdict[int, Record] = defaultdict(Record)
    for seat, side in enumerate(("home", "away")):
        mine = fixtures if players is None else fixtures.filter(**{f"{side}__in": players})
        played, both_lost = Q(double_forfeit=False), Q(double_forfeit=True)
        rows = (
            mine.filter(both_lost | ~Q(match__ending=Match.Ending.VOID), match__over=True)
            .values_list(side, "match__refereed")
            .annotate(
                won=Count("pk", filter=Q(match__winner=seat)),
                drawn=Count("pk", filter=played & Q(match__winner=None)),
                matches=Count("pk"),
                scored=Sum(f"match__points_{seat}", filter=played, default=0),
                conceded=Sum(f"match__points_{1 - seat}", filter=played, default=0),
            )
        )
        for player, _, won, drawn, matches, scored, conceded in rows:
            records[player] = records[player].plus(Record(won, drawn, matches - won - drawn, 0, scored, conceded))
        if not any(refereed for _, refereed, *_ in rows):
            continue
        # A match of bots has so many games that a walkover's points would decide every tie.
        of_bots = mine.decided().filter(match__refereed=True, event__season__league__kind=League.Kind.BOTS)
        given = Game.objects.unplayed().filter(match__in=of_bots.values("match"))
        for player, points in given.values_list(f"match__fixture__{side}").annotate(Sum(f"points_{seat}")).order_by():
            records[player] = records[player].plus(Record(points_for=-points))
    byes = fixtures.filter(away=None) if players is None else fixtures.filter(away=None, home__in=players)
    if byes.exists():  # Asking which of them count takes ten times as long, even if there is none.
        for player in byes.counted_byes().values_list("home", flat=True):
            records[player] = records[player].plus(Record(byes=1))
    return records


def shared_out(records: Mapping[int, Record]) -> defaultdict[int, Record]:
    """Turn pairs' records into individual ones: each partner gets the sum of all their pairs' records."""
    own: defaultdict[int, Record] = defaultdict(Record)
    for side in Player.objects.filter(pk__in=list(records)).order_by():
        for person in side.people_ids:
            own[person] = own[person].plus(records[side.pk])
    return own


def refresh(event: Event, players: Collection[int] | None = None) -> None:
    """Recount the tallies of these players, or of all the event's."""
    sides = players
    if event.shares_results and players:  # It is the partners who have tallies, from all their pairs.
        players = [pk for side in Player.objects.filter(pk__in=players).order_by() for pk in side.people_ids]
        sides = [*players, *Player.objects.pairs_of(players).order_by().values_list("pk", flat=True)]
    records = count(Fixture.objects.filter(event=event), sides)
    if event.shares_results:
        records = shared_out(records)
    entries = Entry.objects.filter(event=event)
    if players is not None:
        entries = entries.filter(player__in=players)
    for pk, player, *stored in entries.values_list("pk", "player", *TALLY_FIELDS):
        if records[player] != tuple(stored):
            Entry.objects.filter(pk=pk).update(**records[player]._asdict())


def recompute(event: Event, players: Collection[int] | None = None, rounds: QuerySet[Round] | None = None) -> None:
    """Recount the tallies, set each round's status and mark the ratings stale. None means all players, or all rounds.

    A format may store an order as well, so code outside the formats calls `league.draw.rounds.update_standings`.
    """
    refresh(event, players)
    if rounds is None:
        rounds = Round.objects.filter(event=event)
    in_play = Exists(Fixture.objects.filter(round=OuterRef("pk"), match__over=False))
    rounds.filter(~in_play, status=Round.Status.OPEN).update(status=Round.Status.FINISHED, finished_at=timezone.now())
    rounds.filter(in_play, status=Round.Status.FINISHED).update(status=Round.Status.OPEN, finished_at=None)
    outdate_ratings(event.season.league_id)


def outdate_ratings(league: int) -> None:
    League.objects.filter(pk=league, kind=League.Kind.PEOPLE).update(ratings_stale=True)
