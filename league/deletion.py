"""Delete fixtures in bulk or in short steps, and describe what a deletion will take with it.

Whoever deletes holds the league's lock.
"""

from typing import Any

from django.db.models import Model, QuerySet, Sum

from games.deletion import purge
from games.models import Game, Hand, Match
from league.models import Entry, Event, Fixture, League, Player, Round

_STEP_FIXTURES, _STEP_ROWS = 500, 5000


def purge_fixtures(fixtures: QuerySet[Fixture]) -> None:
    """Delete fixtures with their matches and history, all at once."""
    purge(Match.objects.filter(pk__in=fixtures.values("match")), fixtures.filter(match=None))


def purge_some_fixtures(fixtures: QuerySet[Fixture]) -> bool:
    """One step for `in_batches`, which is short however long the matches are. Returns False once none is left."""
    some = _first(fixtures, _STEP_FIXTURES)
    if not some.exists():
        return False
    games = Game.objects.filter(match__in=some.values("match"))
    largest_tables = Hand.history.filter(game__in=games), Hand.objects.filter(game__in=games), games
    if not any(map(purge_some, largest_tables)):
        purge_fixtures(some)
    return True


def purge_some(rows: QuerySet[Any]) -> bool:
    """Delete one step's worth of these rows, and return whether there were any."""
    if found := rows.exists():
        purge(_first(rows, _STEP_ROWS))
    return found


def _first(rows: QuerySet[Any], count: int) -> QuerySet[Any]:
    """Some of the rows, fixed by id so that each later query sees the same ones."""
    ids = list(rows.order_by().values_list("pk", flat=True)[:count])
    first: QuerySet[Any] = rows.model._base_manager.filter(pk__in=ids)
    return first


def summary(row: Model) -> list[str]:
    """List what is deleted along with a row, such as “12 entries” and “30 matches, with 214 hands”."""
    match row:
        case League():
            events = Event.objects.filter(season__league=row)
            return _listed(row.seasons.all(), row.players.all(), events, Fixture.objects.filter(event__in=events))
        case Event():
            return _listed(row.signups.filter(coming=True), row.entries.all(), row.rounds.all(), row.fixtures.all())
        case Round():
            scheduled = row.event.rounds.filter(status=Round.Status.SCHEDULED).count()
            return [*_listed(row.fixtures.all()), *([f"all {scheduled} scheduled rounds"] if scheduled else [])]
        case Fixture():
            return _listed(Fixture.objects.filter(pk=row.pk))
        case Player():
            return [*_listed(Entry.objects.filter(player=row)), "their card, if they have one"]
    return []


def _listed(*groups: QuerySet[Any]) -> list[str]:
    said = []
    for rows in groups:
        if rows.model is Fixture:
            hands = rows.aggregate(hands=Sum("match__hand_count"))["hands"]
            matches = _counted(rows.exclude(match=None).count(), "match", "matches")
            said += [f"{matches}, with {_counted(hands, 'hand', 'hands')}" if hands else matches]
            said += [_counted(rows.filter(match=None).count(), "bye", "byes")]
        else:
            said += [_counted(rows.count(), rows.model._meta.verbose_name, rows.model._meta.verbose_name_plural)]
    return list(filter(None, said))


def _counted(count: int, one: object, several: object) -> str:
    return f"{count:,} {one if count == 1 else several}" if count else ""
