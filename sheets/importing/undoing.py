"""Take an import back, leaving whatever the league has come to use since."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import User
from games.bulk import erase, erase_rows
from games.models import Hand
from league.draw import seating
from league.models import Entry, Event, Fixture, League, Player, Round, Season
from league.scoring import results
from league.standings.settling import settle
from sheets.models import ImportedFixture, SheetImport

_BATCH = 2_000


@transaction.atomic
def undo_import(record: SheetImport, *, by: User | None) -> None:
    """Delete the import's matches, corrected or not, and the players and events that only it needed."""
    league = record.league
    league.lock()
    if not SheetImport.objects.filter(pk=record.pk, undone=False).update(undone=True):
        raise ValidationError(f"The import of {record} has already been undone.")
    for link in record.fixtures.filter(added_hands__isnull=False):
        for hand in Hand.objects.filter(pk__in=link.added_hands or []).order_by("-number"):
            results.delete_hand(link.fixture, hand, by=by)
        link.delete()
    events = list(Event.objects.filter(pk__in=record.fixtures.values("fixture__event")))
    while batch := list(record.fixtures.values_list("fixture", "fixture__match")[:_BATCH]):
        _erase([fixture for fixture, _ in batch], [match for _, match in batch if match])
    for event in events:
        settle(event)
    _delete_unused(league)


def _erase(fixture_ids: list[int], match_ids: list[int]) -> None:
    erase_rows(ImportedFixture.objects.filter(fixture__in=fixture_ids))
    for relation in Fixture._meta.related_objects:
        model: Any = relation.related_model
        model._default_manager.filter(**{f"{relation.field.name}__in": fixture_ids}).delete()
    erase_rows(Fixture.history.filter(id__in=fixture_ids))
    erase_rows(Fixture.objects.filter(pk__in=fixture_ids))
    seating.release(match_ids)
    erase(match_ids)


def _delete_unused(league: League) -> None:
    """A later import may have kept what an earlier one made, so this looks at every undone import."""
    created = list(league.sheet_imports.filter(undone=True).values_list("created", flat=True))

    def made(model: type[models.Model]) -> Iterator[QuerySet[Any]]:
        ids = [pk for rows in created for pk in rows.get(model.__name__.lower(), [])]
        for start in range(0, len(ids), _BATCH):
            yield model._default_manager.filter(pk__in=ids[start : start + _BATCH])

    player = OuterRef("player")
    plays = Exists(Fixture.objects.filter(Q(home=player) | Q(away=player), event=OuterRef("event")))
    for model, unused in (
        (Entry, Q(~plays)),
        (Round, Q(fixtures=None)),
        (Event, Q(entries=None)),
        (Season, Q(events=None) & ~Q(pk=league.seasons.earliest("pk").pk)),
        (Player, Q(entries=None, user=None)),
    ):
        for rows in made(model):
            rows.filter(unused).delete()
