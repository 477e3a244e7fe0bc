"""Sheets are imported, and imports undone."""

from functools import partial

from league.models import Event, Fixture
from sheets.importer import undo
from sheets.models import ImportedFixture
from tests.league.machine.club import NAMES
from tests.league.machine.registry import Write, step
from tests.sheets.importing import take

PAST = "2019"


def _final_scores(club, first, second):
    return "Player 1,Player 2,Score 1,Score 2", [f"{first},{second},{'{},{}'.format(*club.totals())}"]


def _hands(club, first, second):
    """Always the start of one game, so that a later sheet can carry it on."""
    hands = [(first, 30), (second, 20), (first, 10), (first, 70)][: club.one_of([1, 2, 4])]
    return "Player 1,Player 2,Winner,Points", [f"{first},{second},{winner},{points}" for winner, points in hands]


def _in_a_round(club, first, second):
    headings, [line] = _final_scores(club, first, second)
    return f"{headings},Round", [f"{line},{club.one_of([1, 2, 3])}"]


@step(2)
def import_sheet(club):
    """Into an event of its own or one of the club's, in the current season or another."""
    shape = club.one_of([_final_scores, _hands, _in_a_round])
    headings, lines = shape(club, *club.some_of(NAMES[:2] if shape is _hands else NAMES, 2, 2))
    place = club.one_of([{}, {"season": PAST}, None])
    if place is None:
        event = club.one_of(club.events())
        place = {"season": event.season.name, "event": event.name}
    answers = club.one_of([{}, {"repeats": "add"}, {"changed": "replace"}])
    imported = club.fixtures().filter(pk__in=club.league().sheet_imports.values("fixtures__fixture"))
    replaceable = imported.filter(match__over=False)  # A game that is carried on is stored again.
    if "changed" in answers and (earlier := imported.first()):
        link = ImportedFixture.objects.get(fixture=earlier)
        answers["copy_of"], replaceable = str(link.held_by_id or link.sheet_import_id), imported
    call = partial(take, club.league(), "|".join([headings, *lines]), **place, **answers)
    # Evaluated after the write, as another may come first.
    own = club.fixtures().filter(pk__in=club.league().sheet_imports.order_by("-pk")[:1].values("fixtures__fixture"))
    events = Event.objects.filter(fixtures__in=own)
    seasons = club.league().seasons.filter(name=place.get("season"))
    return Write(
        call,
        corrects=list(replaceable),
        amends=events,
        amends_seasons=seasons,
        moves_season=not club.events(),
        idempotent="copy_of" not in answers,
    )


@step()
def undo_import(club):
    record = club.usually(club.league().sheet_imports.all(), undone=False)
    own = list(Fixture.objects.filter(pk__in=record.fixtures.values("fixture")))
    scored_since = list(undo.kept(record))
    refilled = [removed.event for removed in record.removed.all()]
    return Write(
        partial(undo.undo_import, record, by=club.organiser),
        corrects=[fixture for fixture in own if fixture not in scored_since],
        amends=list(filter(None, refilled)),
        amends_seasons=list(club.league().seasons.all()) if refilled else (),
        moves_season=not club.events().exclude(pk__in=record.created.get("event", [])),
    )
