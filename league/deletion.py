"""Delete fixtures in bulk, with their matches and history, and count what a deletion takes with it.

The caller holds the league's lock.
"""

from typing import Any

from django.db.models import DO_NOTHING, ManyToOneRel, Model, QuerySet, Sum

from games.bulk import erase, erase_rows
from games.models import Game, Hand, Match
from league.models import Entry, Event, Fixture, League, Player, Round

_BATCH = 2000
_STEP_FIXTURES, _STEP_ROWS = 500, 20_000


def erase_fixtures(fixtures: QuerySet[Fixture]) -> None:
    """The matches go first, so `fixtures` must not be chosen by anything about them."""
    ids, match_ids = fixtures.values("pk"), fixtures.exclude(match=None).values("match")
    _release(Fixture, ids)
    _release(Match, match_ids)
    erase(Game.objects.filter(match__in=match_ids).order_by().values_list("match", flat=True).distinct())
    erase_rows(Match.history.filter(id__in=match_ids))
    erase_rows(Match.objects.filter(pk__in=match_ids))
    erase_rows(Fixture.history.filter(id__in=ids))
    erase_rows(fixtures)


def erase_some(fixtures: QuerySet[Fixture]) -> bool:
    """One step for `in_batches`, which is short however long the matches are. False once none is left."""
    some = Fixture.objects.filter(pk__in=list(fixtures.order_by().values_list("pk", flat=True)[:_STEP_FIXTURES]))
    games = Game.objects.filter(match__in=some.values("match"))
    for rows in (Hand.history.filter(game_id__in=games.values("pk")), Hand.objects.filter(game__in=games)):
        if erase_a_step_of(rows):
            return True
    left = some.exists()
    erase_fixtures(some)
    return left


def erase_a_step_of(rows: QuerySet[Any]) -> bool:
    """Delete some rows that nothing points at, if there are any."""
    if not rows.exists():
        return False
    erase_rows(rows.model._base_manager.filter(pk__in=rows.order_by().values("pk")[:_STEP_ROWS]))
    return True


def release(match_ids: list[int]) -> None:
    """Delete what other apps have hung on these matches, so that they can be erased in bulk."""
    for start in range(0, len(match_ids), _BATCH):
        _release(Match, match_ids[start : start + _BATCH])


def _release(target: type[Model], ids: list[int] | QuerySet[Any, Any]) -> None:
    for relation in target._meta.get_fields(include_hidden=True):
        if not isinstance(relation, ManyToOneRel) or relation.on_delete is DO_NOTHING:  # History outlives its rows.
            continue
        model = relation.related_model
        if not isinstance(model, str) and model not in (Fixture, Game):
            model._default_manager.filter(**{f"{relation.field.name}__in": ids}).delete()


def summary(row: Model) -> list[str]:
    """What goes with a row that is deleted, such as “12 entries” and “30 matches, with 214 hands”."""
    match row:
        case League():
            events = Event.objects.filter(season__league=row)
            return _listed(row.seasons.all(), row.players.all(), events, Fixture.objects.filter(event__in=events))
        case Event():
            return _listed(row.entries.all(), row.rounds.all(), row.fixtures.all())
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
