"""Sheets are imported, and imports undone."""

from functools import partial

from league.models import Event, Fixture
from sheets.importer import undo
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
    call = partial(take, club.league(), "|".join([headings, *lines]), **place)
    # Evaluated after the write, as another may come first.
    own = club.fixtures().filter(pk__in=club.league().sheet_imports.order_by("-pk")[:1].values("fixtures__fixture"))
    events = Event.objects.filter(fixtures__in=own)
    seasons = club.league().seasons.filter(name=place.get("season"))
    return Write(call, amends=events, amends_seasons=seasons, moves_season=not club.events(), idempotent=True)


@step()
def undo_import(club):
    record = club.usually(club.league().sheet_imports.all(), undone=False)
    own = list(Fixture.objects.filter(pk__in=record.fixtures.values("fixture")))
    carried_on = set(record.fixtures.filter(added_hands__isnull=False).values_list("fixture", flat=True))
    scored_since = [fixture for fixture in undo.kept(record) if fixture.pk not in carried_on]
    return Write(
        partial(undo.undo_import, record, by=club.organiser),
        corrects=[fixture for fixture in own if fixture not in scored_since],
        moves_season=not club.events().exclude(pk__in=record.created.get("event", [])),
    )
