"""What goes with a row that is deleted, counted for whoever is asked to confirm it."""

from typing import Any

from django.db.models import Model, QuerySet, Sum

from league.models import Entry, Event, Fixture, League, Player, Round


def of(row: Model) -> list[str]:
    """Such as “12 entries” and “30 matches, with 214 hands”."""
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
