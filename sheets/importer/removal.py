"""Remove the fixtures that a sheet has changed or lost, with whatever only they used, and put them back on undoing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

from django.db.models import Exists, Min, OuterRef, Q

from core.spreadsheets import write_csv
from games.deletion import purge
from games.models import Game, Hand, Match
from league import deletion
from league.models import Entry, Event, Fixture, Player, Round, Season
from league.models.fixtures import FixtureQuerySet
from sheets import export
from sheets.importer import storage
from sheets.importer.batches import LEAGUE_CHANGED, Steps, batches
from sheets.importer.destinations import BATCH_MATCHES, Destinations
from sheets.importer.index import FixtureValues, LeagueIndex
from sheets.importer.structure import StructureWriter
from sheets.models import ImportedFixture, RemovedFixtures, SheetImport
from sheets.reader.exceptions import SheetError
from sheets.reader.options import Options
from sheets.reader.records import SheetMatch
from sheets.reader.sheet import read_sheet
from sheets.reader.values import folded

#: Ids by the name of their model, as in `SheetImport.created`.
Ids = Mapping[str, Sequence[int]]


def touched(fixtures: FixtureQuerySet) -> FixtureQuerySet:
    """Those that somebody has scored or corrected. What an import stores has no history."""
    hands = Hand.objects.filter(Exists(Hand.history.filter(id=OuterRef("pk"))), game__match=OuterRef("match"))
    games = Game.objects.filter(Exists(Game.history.filter(id=OuterRef("pk"))), match=OuterRef("match"))
    return fixtures.filter(Exists(hands) | Exists(games) | Exists(Match.history.filter(id=OuterRef("match"))))


def remove(record: SheetImport, removed: Iterable[FixtureValues], destinations: Destinations) -> Steps:
    for pk, own in groupby(sorted(removed, key=attrgetter("event", "id")), key=attrgetter("event")):
        event = destinations.by_id[pk]
        for batch in batches(list(own), BATCH_MATCHES):
            fixtures = Fixture.objects.filter(pk__in=[values.id for values in batch])
            if FixtureValues.read(fixtures) != batch:
                raise SheetError(LEAGUE_CHANGED)
            links = ImportedFixture.objects.filter(fixture__in=fixtures).order_by("pk")
            last = {link[0]: link for link in links.values_list("fixture", "sheet_import", "fingerprint")}
            players = Player.objects.filter(Q(pk__in=fixtures.values("home")) | Q(pk__in=fixtures.values("away")))
            record.removed.create(
                event=event,
                sheet=b"".join(write_csv(export.HANDS, export.hands_of(event, destinations.labels[event], fixtures))),
                links=[last[values.id] for values in batch],
                players=dict(players.values_list("name", "pk")),
            )
            deletion.purge_fixtures(fixtures)
            yield


def ladder_order(removed: Sequence[FixtureValues]) -> dict[int, Fixture]:
    """Read, by id, those of these fixtures that have a place in the order of a challenge ladder's results."""
    numbered = Fixture.objects.numbered().select_related("match")
    return numbered.in_bulk([values.id for values in removed])


def keep_ladder_order(record: SheetImport, replaced: Mapping[int, Fixture]) -> Steps:
    """Give each correction the place of the result that it replaces, unless its event or its date has changed."""
    for pk, old in replaced.items():
        assert old.match
        new = Fixture.objects.filter(pk__in=record.fixtures.filter(replaces=pk).values("fixture"), event=old.event_id)
        same_day = new.filter(match__played_on=old.match.played_on, match__over=True)
        same_day.update(ended_on=old.ended_on, ended_number=old.ended_number)
        yield


def redate_events(record: SheetImport, events: Sequence[int], removed: Iterable[FixtureValues]) -> Steps:
    """Give each of these events the date of its first match again, if it had the date of one that was removed."""
    lost = {(values.event, values.date) for values in removed}
    dates = Event.objects.filter(pk__in=events).values_list("pk", "date").annotate(Min("fixtures__match__played_on"))
    for pk, date, first in list(dates):
        if (pk, date) in lost and first not in (None, date):
            record.created.setdefault("was_dated", []).append([pk, date.isoformat()])
            Event.objects.filter(pk=pk).update(date=first)
            yield


def later_correction(record: SheetImport) -> SheetImport | None:
    """A later import that removed this one's fixtures, if this one removed some too. Both would put back one game."""
    later = RemovedFixtures.objects.filter(sheet_import__league=record.league, sheet_import__gt=record)
    for removed in later.defer("sheet") if record.removed.exists() else ():
        if any(made == record.pk for _, made, _ in removed.links):
            return removed.sheet_import
    return None


def restore(record: SheetImport) -> Steps:
    """Put back what the import removed, unless its own import is undone, its correction stays or its seat is taken."""
    standing = set(record.league.sheet_imports.filter(undone=False).values_list("pk", flat=True))
    corrected = set(record.fixtures.values_list("replaces", flat=True))
    structure = StructureWriter(record, Destinations(record.league))
    while removed := record.removed.order_by("pk").first():
        players = record.league.players.in_bulk(removed.players.values())
        renamed = {name: players[pk].name for name, pk in removed.players.items() if pk in players}
        sheet = read_sheet(bytes(removed.sheet), record.league.rules, Options(same=renamed))
        links = {
            match.first.row: {"sheet_import_id": made, "fingerprint": fingerprint, "held_by_id": record.pk}
            for match, (pk, made, fingerprint) in zip(sheet.matches, removed.links, strict=True)
            if made in standing and pk not in corrected
        }
        if matches := [match for match in sheet.matches if match.first.row in links]:
            list(_put_back(structure, removed.event, matches, links))  # In one transaction with the deletion below.
        removed.delete()
        yield


def _put_back(
    structure: StructureWriter, event: Event | None, matches: Sequence[SheetMatch], links: storage.Links
) -> Steps:
    record, lines = structure.record, [match.first for match in matches]
    event = event or structure.destinations.event(lines[0].place) or structure.add_event(lines)
    here = set(map(folded, record.league.players.values_list("name", flat=True)))
    named = dict.fromkeys(name for line in lines for name in line.players)
    yield from structure.add_players([name for name in named if folded(name) not in here], lines)
    yield from storage.store_matches(structure, event, storage.with_free_seats(event, matches), links)
    record.created.setdefault("restored", []).append(event.pk)


def made_by(records: Iterable[SheetImport]) -> defaultdict[str, list[int]]:
    made: defaultdict[str, list[int]] = defaultdict(list)
    for record in records:
        for kind, ids in record.created.items():
            made[kind] += ids
    return made


def left_unused(index: LeagueIndex, removed: Sequence[FixtureValues], matches: Iterable[SheetMatch]) -> Ids:
    """Find what imports made that may have no use once these fixtures are removed and the sheet's matches stored.

    The entries and the players are exactly those that go. A roster's players stay.
    """
    if not removed:
        return {}
    records = index.league.sheet_imports.all()
    made = {kind: set(ids) for kind, ids in made_by(records).items() if kind in ("season", "event", "round", "entry")}
    newcomers = set(made_by(each for each in records if each.created.keys() & {"event", "entry"})["player"])
    gone, named = {values.id for values in removed}, set()
    seats = {(values.event, folded(name)) for values in removed for name in values.players}
    for values in (stored.values for stored in index.fixtures if stored.values.id not in gone):
        seats -= {(values.event, folded(name)) for name in values.players}
    for line in (match.first for match in matches):
        named |= set(map(folded, line.players))
        if event := index.destinations.event(line.place):
            seats -= {(event.pk, folded(name)) for name in line.players}
    events = {values.event for values in removed}
    own_events, entries = events & made.get("event", set()), []
    leaves: dict[int, bool] = {}
    entered = Entry.objects.filter(event__season__league=index.league)
    for pk, event_id, player, name in entered.values_list("pk", "event", "player", "player__name").iterator():
        idle = (event_id, folded(name)) in seats and (event_id in own_events or pk in made.get("entry", ()))
        entries += [pk] * idle
        leaves[player] = leaves.get(player, folded(name) not in named) and idle
    unclaimed = index.league.players.filter(user=None, claimed_by=None, links=None).values_list("pk", flat=True)
    rounds = Round.objects.filter(event__in=events).values_list("pk", "event")
    return {
        "entry": entries,
        "round": [pk for pk, event_id in rounds if event_id in own_events or pk in made.get("round", ())],
        "event": list(own_events),
        "player": [pk for pk in unclaimed if pk in newcomers and leaves.get(pk)],
        "season": list({index.destinations.by_id[pk].season_id for pk in own_events} & made.get("season", set())),
    }


def delete_unused(made: Ids) -> Steps:
    """Delete those of these rows that nothing refers to."""
    fixtures = Fixture.objects.filter(event=OuterRef("event"))
    plays = Exists(fixtures.filter(home=OuterRef("player"))) | Exists(fixtures.filter(away=OuterRef("player")))
    plays |= Q(Exists(fixtures.with_partner(OuterRef("player"))))
    for ids in batches(made.get("entry", []), 10 * BATCH_MATCHES):
        idle = list(Entry.objects.filter(~plays, pk__in=ids).values_list("pk", flat=True))
        purge(Entry.objects.filter(pk__in=idle))
        yield
    unused = {
        Round: Q(fixtures=None),
        Event: Q(entries=None),
        Player: Q(entries=None, user=None),
        Season: Q(events=None, closed=True),
    }
    for model, condition in unused.items():
        for ids in batches(made.get(model.__name__.lower(), []), BATCH_MATCHES // 4):
            model._default_manager.filter(condition, pk__in=ids).delete()
            yield
