import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pytest

from bots.competitions import tournaments
from bots.models import Duel
from games.models import Hand
from league import clubs, events, members, sample
from league.draw import by_hand, entries, rounds
from league.models import Event, Fixture
from league.scoring import corrections, results
from league.standings import tables
from sheets import league_files
from sheets.archives import BadArchive
from sheets.importing.storing import import_sheet
from sheets.importing.undoing import undo_import
from sheets.reading.options import Options
from sheets.reading.sheet import read_sheet
from tests.bots.leagues import bot_league, ready, work
from tests.league.factories import CANCELLED, knock, points
from tests.sheets.importing import FINALS, take
from tests.support.site import environment, upcard

STORED = Path(__file__).with_name("stored")


def standings(league):
    def rows(table):
        return [(row.rank, row.player.name, row.points, row.record, row.note) for row in table]

    seasons = {
        season.name: rows(tables.season_table(season)) for season in league.seasons.all() if season.events.exists()
    }
    events = Event.objects.filter(season__league=league)
    return seasons, {(event.season.name, event.name): rows(tables.event_table(event)) for event in events}


@pytest.fixture
def club(db):
    """The sample, with one of each awkward thing."""
    league = sample.create()
    clubs.change_league(league, preset="modern")
    odd = [members.add_player(league, name) for name in ("=1+1", "-Bob, Jr.", "@Zoë", "'Tim", "Idle")]
    event = events.create_event(
        league, "Odd night", format="round_robin", length_kind="best_of", length_count=3, win_points=3
    )
    entries.change_field(event, arriving=odd)
    first, second = rounds.open_next_round(event).fixtures.in_play().for_display()
    for facts in (knock(0, 0, 70, big_gin=True), CANCELLED, points(1, 30)):
        results.record_hand(first, facts, by=None)
    results.stop_match(first, by=None)
    results.record_totals(second, (210, 230), by=None, winner=0)
    results.forfeit(second, 1, by=None)
    make_up = by_hand.add_match(event, odd[0], league.players.get(name="Ann"))
    results.record_hand(make_up, points(0, 5), by=None)
    results.void(make_up, by=None)
    results.forfeit_both(by_hand.add_match(event, odd[1], league.players.get(name="Ann")), by=None)
    return league


def download(client, league, name):
    return b"".join(client.get(f"/leagues/{league.slug}/export/{name}"))


@pytest.mark.parametrize("name", ["hands.csv", "hands.xlsx", "matches.csv", "matches.xlsx"])
def test_an_exported_sheet_imports_back_to_the_same_standings(client, club, name):
    data, copy = download(client, club, name), clubs.create_league("Copy")
    for league, adds in ((copy, True), (copy, False), (club, False)):
        plan = import_sheet(league, read_sheet(data, league.rules, Options()), Options(), name=name, by=None)
        assert bool(plan.summary) == adds
    assert standings(copy) == standings(club)


@pytest.mark.parametrize("names", [("Spring", "Autumn"), ("2025", None), (None, "Next")])
def test_two_seasons_import_to_their_own_tables(client, league, names):
    """None is the name that a new league's season has."""
    old, new = (name or league.current_season().name for name in names)
    clubs.change_season(league.current_season(), name=old)
    take(league, f"{FINALS}|Una,Vic,104,7|Wyn,Xan,150,0")
    members.change_player(league.players.get(name="Wyn"), guest=True)
    clubs.roll_over(league, new)
    members.change_player(league.players.get(name="Wyn"), guest=False)
    clubs.change_league(league, tiebreaks=[])
    take(league, f"{FINALS}|Vic,Una,100,50|Wyn,Xan,120,0")
    copy = clubs.create_league("Copy")
    first = copy.current_season()
    take(copy, download(client, league, "hands.json" if names[0] else "matches.csv"))
    assert (standings(copy), copy.current_season().name) == (standings(league), new)
    undo_import(copy.sheet_imports.get(), by=None)
    assert (list(copy.seasons.all()), copy.seasons.get().closed) == ([first], False)


def test_a_name_like_a_formula_stays_text(client, club):
    assert b",'=1+1," in download(client, club, "standings.csv")
    assert "=1+1" in [row["name"] for row in json.loads(download(client, club, "standings.json"))]
    cells = openpyxl.load_workbook(io.BytesIO(download(client, club, "standings.xlsx"))).active["B"]
    assert {cell.data_type for cell in cells if cell.value == "=1+1"} == {"s"}


def round_trip(league):
    file = io.BytesIO()
    league_files.export_league(league, file)
    return league_files.load_league(file), file


def test_a_leagues_file_loads_whole_with_its_history(club):
    hands = Hand.objects.count()
    copy, _ = round_trip(club)
    assert (standings(copy), copy.rules, copy.slug, Hand.objects.count()) == (
        standings(club),
        club.rules,
        f"{club.slug}-2",
        2 * hands,
    )
    old, new = (
        [
            corrections.history(fixture)
            for fixture in Fixture.objects.filter(event__season__league=league).exclude(match=None).order_by("pk")
        ]
        for league in (club, copy)
    )
    assert new == old
    assert any("It was" in change.what for changes in new for change in changes)


@pytest.mark.needs("sandbox")
def test_a_league_of_bots_travels_without_its_sources_or_secrets(member):
    league = bot_league("simple")
    ready(member, league=league)
    tournaments.launch(league, "Cup", format="round_robin")
    work()
    tournaments.launch(league, "Next", format="round_robin")
    copy, file = round_trip(league)
    with zipfile.ZipFile(file) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert Duel.objects.in_play().get().seed.encode() not in content
    assert standings(copy) == standings(league)


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-200], lambda data: b"Name\nAnn", lambda data: data[:2000] + bytes(50) + data[2050:]]
)
def test_a_damaged_file_loads_nothing(club, damage):
    file, hands = io.BytesIO(), Hand.objects.count()
    league_files.export_league(club, file)
    with pytest.raises(BadArchive, match="not a whole Upcard league file"):
        league_files.load_league(io.BytesIO(damage(file.getvalue())))
    assert Hand.objects.count() == hands


SUMMARY = """
import hashlib
from bots.models import BotFile
from league.standings import tables
from league.models import Event
print([[(r.player.name, r.rank, *r.record) for r in tables.event_table(e)] for e in Event.objects.order_by("pk")])
print([hashlib.sha256(file.data).hexdigest() == file.sha256 for file in BotFile.objects.all()])
"""


def summary(env):
    return upcard("shell", "-v0", "-c", SUMMARY, env=env).stdout


@pytest.mark.needs("sandbox")
def test_a_backup_of_a_live_site_restores_into_sqlite_and_back_into_this_database(site_environment, member, tmp_path):
    """In the run on PostgreSQL, the last step is a club's move from SQLite."""
    sample.create()
    ready(member, league=(league := bot_league("simple")))
    tournaments.launch(league, "Cup", format="round_robin")
    work()
    before, small = summary(site_environment), environment(tmp_path / "small")
    assert "Ann" in before
    assert before.endswith("[True]\n")
    assert upcard("backup", tmp_path / "one", env=site_environment).returncode == 0
    assert "in use" in upcard("restore", tmp_path / "one", env=site_environment).stderr
    assert upcard("restore", tmp_path / "one", env=small).returncode == 0
    assert upcard("backup", tmp_path / "two", env=small).returncode == 0
    upcard("flush", "--no-input", env=site_environment)
    assert upcard("restore", tmp_path / "two", env=site_environment).returncode == 0
    assert summary(site_environment) == before
    assert clubs.create_league("Afterwards", roster=["Ann"]).pk > league.pk


def test_files_written_in_format_1_still_load(db, tmp_path):
    """The files are of a small sample club. They are never written again: that is the promise."""
    with (STORED / "league-1.upcard").open("rb") as file:
        [(rank, name, *_), _] = standings(league_files.load_league(file))[1][("2026", "Night")]
    assert (rank, name) == (1, "Ann")
    env = environment(tmp_path / "data")
    assert upcard("migrate", env=env).returncode == 0  # An empty site, further on than the backup.
    assert upcard("restore", STORED / "backup-1.zip", env=env).returncode == 0
    assert summary(env).startswith("[[('Ann', 1, 1, 0, 0, 0, 105, 27), ('Bob', 2, 0, 0, 1, 0, 27, 105)]")
