"""Take an import back, leaving whatever has been scored since and whatever the league has come to use."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from operator import itemgetter

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Exists, OuterRef
from django.utils import timezone

from accounts.models import User
from games.models import Hand, Match
from jobs.timers import set_timer
from league import deletion, seasons
from league.draw import rounds
from league.models import Entry, Event, Fixture, League, Round
from league.models.fixtures import FixtureQuerySet
from league.results import scopes, writes
from league.results.previews import Change
from sheets.importer import removal, storage
from sheets.importer.batches import LEASE, Steps, TakenOver, batches, under_lease
from sheets.importer.fingerprints import address_hash
from sheets.models import ImportedFixture, SheetImport

_BATCH = 200


def undoing(record: SheetImport, *, by: User | None) -> Change:
    """Prepare the undoing of an import for its preview."""
    deleted = "Its games are deleted, with the players, events and seasons that nothing else uses."
    staying = kept(record).for_display().order_by("pk")[:_BATCH]
    warnings = [f"It added {record.summary}. {deleted}"]
    if record.removed.exists():
        warnings.append("The games that it corrected or deleted come back as they were.")
    warnings += [f"{fixture} has been scored or corrected since, so it stays whole." for fixture in staying]
    scope = scopes.of_deletion(record.league, Fixture.objects.filter(pk__in=record.fixtures.values("fixture")))
    scope |= scopes.of_tables(record.league, Event.objects.filter(pk__in=record.removed.values("event")))
    return Change(partial(undo_import, record, by=by), scope, warnings)


def undo_import(record: SheetImport, *, by: User | None) -> None:
    """Delete the import's matches, except those `kept`, and whatever only they needed. Put back those it removed."""
    clear_abandoned(record.league)
    with transaction.atomic():
        record.league.lock()
        record.refresh_from_db()
        if record.undone:
            raise ValidationError(f"The import of {record} has already been undone.")
        if record.league.sheet_imports.exclude(working_until=None).exists():
            raise ValidationError("An import is still at work in this league. Try again when it has ended.")
        if later := removal.later_correction(record):
            raise ValidationError(f"The later import of {later} changed the same sheet again. Undo that one first.")
        _claim(record)
    with suppress(TakenOver):  # Whoever took it over will finish it.
        under_lease(record, _undo(record, by))


def take_back(record: SheetImport) -> None:
    """Undo an import that did not reach its end, or go on with an undoing that did not."""
    if record.working_until and _claim(record):
        with suppress(TakenOver):
            under_lease(record, _undo(record, None))


def clear_abandoned(league: League | None = None) -> None:
    records = league.sheet_imports.all() if league else SheetImport.objects.all()
    for record in records.filter(working_until__lt=timezone.now()):
        take_back(record)


def kept(record: SheetImport) -> FixtureQuerySet:
    """The import's matches that somebody has scored or corrected since. Undoing leaves them whole."""
    return removal.touched(
        Fixture.objects.filter(pk__in=record.fixtures.filter(added_hands__isnull=True).values("fixture"))
    )


def reveal(record: SheetImport) -> None:
    for ids in batches(record.created.pop("hidden", []), 500):
        Event.objects.filter(pk__in=ids).update(hidden=False)
    League.objects.filter(pk=record.league_id).update(ratings_stale=True)


def _claim(record: SheetImport) -> bool:
    lease = timezone.now() + LEASE
    own = SheetImport.objects.filter(pk=record.pk, working_until=record.working_until)
    if claimed := own.update(undone=True, working_until=lease):
        set_timer("imports", at=lease)
        record.refresh_from_db()
    return bool(claimed)


def _undo(record: SheetImport, by: User | None) -> Steps:
    """It can begin again from any step, since it reads what is left to do from the database."""
    # An event that is emptied in several transactions leaves the tables at once, and what is left of it comes back.
    links = record.fixtures.filter(added_hands__isnull=True)
    sizes = dict(links.values_list("fixture__event").annotate(Count("pk")))
    shown = Event.objects.filter(season__league=record.league, hidden=False).values_list("pk", flat=True)
    made = set(record.created.get("event", []))
    large = sum(sizes.values()) > _BATCH
    hiding = [pk for pk in shown if large and sizes.get(pk, 0) > (0 if pk in made else 10 * _BATCH)]
    Event.objects.filter(pk__in=hiding).update(hidden=True)
    hidden = record.created["hidden"] = [*record.created.get("hidden", []), *hiding]
    for link in list(record.fixtures.filter(added_hands__isnull=False)):
        _unamend(link, by)
        yield
    last = 0
    while batch := list(
        links.filter(pk__gt=last).order_by("pk").values_list("pk", "fixture__event", "fixture")[:_BATCH]
    ):
        last = batch[-1][0]
        for event, rows in groupby(batch, key=itemgetter(1)):
            _erase([fixture for *_, fixture in rows])
            if event not in hidden:
                rounds.update_standings(Event.objects.get(pk=event))
            yield
    yield from removal.restore(record)
    yield from _delete_unused(record)
    yield from _take_back_addresses(record)
    for pk, date in record.created.get("was_dated", []):
        Event.objects.filter(pk=pk).update(date=date)
    for left in list(Event.objects.filter(pk__in=[*hidden, *record.created.get("restored", [])])):
        yield from storage.update_standings(left)
    copies = record.created.get("copy_of", [])  # Several sheets fall apart into the imports that made them.
    record.held.update(held_by=copies[0] if len(copies) == 1 else None)
    reveal(record)


def _take_back_addresses(record: SheetImport) -> Steps:
    for batch in batches(record.created.get("addressed", []), 500):
        given = dict(batch)
        players = record.league.players.filter(pk__in=given)
        players.filter(pk__in=[each.pk for each in players if address_hash(each) == given[each.pk]]).update(email="")
        yield


def _unamend(link: ImportedFixture, by: User | None) -> None:
    """Take back the date or the further hands that an import by Upcard 0.1 or 0.2 gave a match in place."""
    if link.was_dated:
        Match.objects.filter(fixture=link.fixture).update(played_on=link.was_dated)
        rounds.update_standings(link.fixture.event, [])
    added = list(Hand.objects.filter(pk__in=link.added_hands or []).order_by("-number"))
    if added:
        since = Hand.objects.filter(game__match__fixture=link.fixture, pk__gt=max(hand.pk for hand in added))
        if since.exists() or Hand.history.filter(id__in=link.added_hands, history_type="~").exists():
            return  # The later hands would be left in a game with a gap.
    for hand in added:
        writes.delete_hand(link.fixture, hand, by=by)
    link.delete()
    # If the import that made the match has been undone, the match stayed only for these hands.
    orphans = ImportedFixture.objects.filter(fixture=link.fixture, sheet_import__undone=True)
    orphans.filter(added_hands__isnull=True).update(sheet_import=link.sheet_import_id)


def _erase(ids: Sequence[int]) -> None:
    fixtures = Fixture.objects.filter(pk__in=ids)
    deletion.purge_fixtures(fixtures.exclude(pk__in=list(removal.touched(fixtures).values_list("pk", flat=True))))


def _delete_unused(record: SheetImport) -> Steps:
    """A later import may have kept what an earlier one made, so this looks at every undone import."""
    made = removal.made_by(record.league.sheet_imports.filter(undone=True))
    untouched = Entry.objects.filter(~Exists(Entry.history.filter(id=OuterRef("pk"))))
    for events in batches(made["event"], 10):
        made["entry"] += untouched.filter(event__in=events).values_list("pk", flat=True)
        made["round"] += Round.objects.filter(event__in=events).values_list("pk", flat=True)
        yield
    yield from removal.delete_unused(made)
    if not Event.objects.filter(season__league=record.league).exists():
        for season in record.league.seasons.filter(pk__in=record.created.get("was_current", [])):
            seasons.make_current(season)
        yield from removal.delete_unused({"season": made["season"]})
