"""A sample club as release 0.2.0 stored it, with byes and a draw that score nothing by today's rules.

That release wrote every file in stored/, the tables too. They are never written again.
"""

import json
from io import StringIO
from pathlib import Path

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command

from backups import league_files, site
from league import events, leagues
from league.draw import entries
from league.models import Entry, Event, Season
from league.standings import tables
from tests.league.nights import named, play_out, points
from tests.league.stages import through_a_sheet
from tests.sheets.exporting import round_trip
from tests.sheets.importing import take

STORED = Path(__file__).parent / "stored"
TABLES = json.loads((STORED / "byes-tables.json").read_text())
RUNNING_BYES = {
    ("Running played", "Cy"): 1,
    ("Running partners", "Ann"): 1,
    ("Running partners", "Bob"): 1,
}


def lines(table):
    return [f"{row.rank} {row.player} {row.points:.0f} {'-'.join(map(str, row.record))}" for row in table]


def closed_tables(league):
    finished = Event.objects.finished().filter(season__league=league)
    past = lines(tables.season_table(league.seasons.get(name="Past")))
    return {event.name: lines(tables.event_table(event)) for event in finished} | {"Past": past}


def running_byes():
    rows = Entry.objects.filter(event__state="under_way", byes__gt=0).values_list("event__name", "player__name", "byes")
    return {(event, player): byes for event, player, byes in rows}


def rebuild():
    call_command("rebuild", stdout=StringIO())


@pytest.fixture
def club(db):
    with (STORED / "byes.upcard").open("rb") as file:
        return league_files.load_league(file)


@pytest.mark.slow
def test_a_backup_is_migrated_with_its_closed_tables_and_without_unearned_byes_in_running_events(site_environment):
    with (STORED / "byes-backup.zip").open("rb") as file:
        site.restore(file)
    ContentType.objects.clear_cache()
    league = Season.objects.get(name="Past").league
    assert closed_tables(league) == TABLES
    assert running_byes() == RUNNING_BYES
    rebuild()
    assert closed_tables(league) == TABLES
    assert running_byes() == RUNNING_BYES
    assert Event.objects.get(fixtures__absent=True).name == "Running unticked"


def test_a_league_file_keeps_its_closed_tables_through_a_rebuild_and_another_export(club):
    assert closed_tables(club) == TABLES
    rebuild()
    assert closed_tables(club) == TABLES
    assert closed_tables(round_trip(club)[0]) == TABLES


def test_a_league_files_running_events_lose_their_unearned_byes(club):
    assert running_byes() == RUNNING_BYES
    event = Event.objects.get(name="Running unticked")
    play_out(event.rounds.get())
    assert points(event) == {"Ann": 2, "Bob": 0}


@pytest.mark.parametrize("sheet", ["byes-matches.csv", "byes-hands.csv"])
def test_an_exported_sheet_keeps_its_closed_tables(db, sheet):
    take(league := leagues.create_league("Copy"), (STORED / sheet).read_bytes())
    rebuild()
    assert closed_tables(league) == TABLES


def test_a_kept_table_is_kept_by_a_new_export(club):
    assert lines(tables.event_table(through_a_sheet(Event.objects.get(name="Alone")))) == TABLES["Alone"]


def test_a_reopened_event_goes_by_todays_rules(club):
    events.reopen_event(event := Event.objects.get(name="Nobody began"))
    assert points(event)["Cy"] == 0
    entries.withdraw(event, named(club, "Cy"))
    play_out(event.rounds.get())
    assert "Cy" not in points(event)
