"""Undoing an import, and an import that dies. Each step is given a transaction of its own, as in a large one."""

from contextlib import contextmanager
from itertools import count

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from core import db
from games.models import Hand, Match
from league import leagues, seasons
from league.models import Entry, Event, Fixture, Round
from league.results import writes
from league.standings import tables
from sheets import tasks
from sheets.importer import undo, writer
from sheets.importer.undo import undo_import
from sheets.reader.exceptions import SheetError
from tests.league.confirming import go_on
from tests.league.factories import points
from tests.sheets.importing import FINALS, take

BEGUN = "Winner,Loser,Points|Wyn,Xan,100|Una,Vic,40"
NIGHTS = f"Season,Event,Round,{FINALS}|,A,1,Una,Vic,104,7|,B,1,Una,Wyn,100,3|2020,C,1,Vic,Wyn,100,3"


@pytest.fixture(autouse=True)
def _short_batches(monkeypatch):
    monkeypatch.setattr(db, "BATCH_SECONDS", -1)


def hands():
    return list(Hand.objects.order_by("pk").values_list("points", flat=True))


def test_a_match_that_was_scored_since_stays_whole(client, organiser, league):
    take(league, BEGUN)
    writes.record_hand(Fixture.objects.get(home__name="Una"), points(0, 70), by=organiser)
    client.force_login(organiser)
    address = f"/leagues/{league.slug}/imports/{league.sheet_imports.get().pk}/undo/"
    preview = client.get(address)
    assert "Una v Vic has been scored or corrected since" in preview.text
    assert "scored or corrected since: Una v Vic." in go_on(preview).text
    assert hands() == [40, 70]
    assert [(row.player.name, row.points) for row in tables.season_table(league.current_season())] == [
        ("Una", 2),
        ("Vic", 0),
    ]


@pytest.mark.parametrize(("since", "left"), [([], [100, 40]), ([9], [100, 40, 5, 9])])
def test_hands_that_carried_a_game_on_are_taken_out_unless_more_followed(league, since, left):
    take(league, BEGUN)
    take(league, f"{BEGUN}|Vic,Una,5")
    for scored in since:
        writes.record_hand(Fixture.objects.get(home__name="Una"), points(0, scored), by=None)
    undo_import(league.sheet_imports.first(), by=None)
    assert hands() == left


def test_two_imports_undone_in_the_order_they_were_made_leave_nothing(league):
    take(league, BEGUN)
    take(league, f"{BEGUN}|Vic,Una,5")
    for record in league.sheet_imports.order_by("pk"):
        undo_import(record, by=None)
    assert (hands(), Event.objects.count(), league.players.count()) == ([], 0, 0)


class Killed(BaseException):
    pass


@contextmanager
def killed_in(batch):
    """Stop the work in that batch, and let nothing tidy up, as kill -9 does."""
    in_batches, numbers = db.in_batches, count(1)

    def dying(lock, step):
        def counted():
            more = step()
            if next(numbers) == batch:
                raise Killed
            return more

        in_batches(lock, counted)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(db, "in_batches", dying)
        patch.setattr(undo, "take_back", lambda record: None)
        yield


def everything(league):
    counts = [model.objects.count() for model in (Match, Fixture, Entry, Round, Event)]
    return counts, league.players.count(), league.seasons.count(), shown(league)


def shown(league):
    rows = [(row.player.name, *row.record) for each in league.seasons.all() for row in tables.season_table(each)]
    return sorted(rows), list(Event.objects.filter(hidden=False).values_list("name", flat=True))


def lease_runs_out(league):
    league.sheet_imports.exclude(working_until=None).update(working_until=timezone.now())


@pytest.mark.parametrize("batch", [1, 4, 7, 12, 17])
def test_an_import_that_dies_shows_nothing_and_is_taken_back(league, batch):
    take(league, f"{FINALS}|Una,Vic,100,0")
    before = everything(league)
    with killed_in(batch):
        take(league, f"{NIGHTS}|,,,Una,Zed,100,1")
    assert shown(league) == before[-1]
    lease_runs_out(league)
    tasks.clear_abandoned_imports()
    assert everything(league) == before


@pytest.mark.parametrize("batch", [1, 3, 6])
def test_an_undoing_that_dies_is_finished_before_the_next_import(league, batch):
    take(league, NIGHTS)
    whole = everything(league)
    with killed_in(batch):
        undo_import(league.sheet_imports.get(), by=None)
    assert league.sheet_imports.get().working_until
    lease_runs_out(league)
    assert take(league, NIGHTS).new_games == 3
    assert everything(league) == whole


def test_an_import_that_fails_late_takes_itself_back(league):
    before = everything(league)
    setup = '"{""version"":1,""event"":{""win_points"":-1}}"'
    with pytest.raises(SheetError, match="Row 3: the Upcard setup is not valid"):
        take(league, f"Event,{FINALS},Upcard setup|A,Una,Vic,100,0,|B,Una,Wyn,100,0,{setup}")
    assert everything(league) == before


def test_two_imports_planned_at_once_add_a_game_once(league, monkeypatch):
    plan_import = writer.plan_import

    def overtaken(*arguments):
        plan = plan_import(*arguments)
        monkeypatch.undo()
        take(league, NIGHTS)
        return plan

    monkeypatch.setattr(writer, "plan_import", overtaken)
    assert (take(league, NIGHTS).summary, Match.objects.count()) == ("", 3)


@pytest.mark.parametrize("write", [leagues.change_season, leagues.reopen_season, seasons.make_current])
def test_a_season_that_an_undo_has_just_deleted_is_refused_and_nothing_ends(league, event, write):
    take(league, NIGHTS)
    season = league.seasons.get(name="2020")
    undo_import(league.sheet_imports.get(), by=None)
    with pytest.raises(ValidationError, match="Season 2020 has just been deleted"):
        write(season)
    assert not Event.objects.get().finished


@pytest.mark.parametrize("batch", [2, 4, 6, 9])
def test_a_large_correction_that_dies_is_taken_back(league, monkeypatch, batch):
    monkeypatch.setattr(writer, "BATCH_MATCHES", 1)
    take(league, NIGHTS)
    before = everything(league)
    with killed_in(batch):
        take(league, NIGHTS.replace("Wyn", "Wynn"), changed="replace")
    lease_runs_out(league)
    tasks.clear_abandoned_imports()
    assert everything(league) == before


def test_hands_and_a_date_that_an_earlier_release_gave_a_match_in_place_are_taken_back(league):
    take(league, BEGUN, date="2026-03-24")
    fixture = Fixture.objects.get(home__name="Una")
    hand = writes.record_hand(fixture, points(1, 5), by="sheet.csv").hand
    record = league.sheet_imports.create(name="sheet.csv")
    record.fixtures.create(fixture=fixture, added_hands=[hand.pk], was_dated="2026-03-17")
    undo_import(record, by=None)
    assert hands() == [100, 40]
    assert str(Match.objects.get(fixture=fixture).played_on) == "2026-03-17"
