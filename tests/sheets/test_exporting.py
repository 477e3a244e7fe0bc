import zipfile
from pathlib import Path

import pytest

from backups import league_files
from bots.competitions import tournaments
from bots.models import Duel
from league import leagues, members, sample
from sheets.importer.undo import undo_import
from tests.bots.leagues import bot_league, ready, work
from tests.sheets.exporting import download, round_trip, standings
from tests.sheets.importing import FINALS, take
from tests.support.site import environment, upcard

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("names", [("Spring", "Autumn"), ("2025", None), (None, "Next")])
def test_two_seasons_import_to_their_own_tables(client, league, names):
    """None is the name that a new league's season has."""
    old, new = (name or league.current_season().name for name in names)
    leagues.change_season(league.current_season(), name=old)
    take(league, f"{FINALS}|Una,Vic,104,7|Wyn,Xan,150,0")
    members.change_player(league.players.get(name="Wyn"), guest=True)
    leagues.roll_over(league, new)
    members.change_player(league.players.get(name="Wyn"), guest=False)
    leagues.change_league(league, tiebreaks=[])
    take(league, f"{FINALS}|Vic,Una,100,50|Wyn,Xan,120,0")
    copy = leagues.create_league("Copy")
    first = copy.current_season()
    take(copy, download(client, league, "hands.json" if names[0] else "matches.csv"))
    assert (standings(copy), copy.current_season().name) == (standings(league), new)
    undo_import(copy.sheet_imports.get(), by=None)
    assert (list(copy.seasons.all()), copy.seasons.get().closed) == ([first], False)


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
@pytest.mark.slow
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
    assert leagues.create_league("Afterwards", roster=["Ann"]).pk > league.pk


def test_a_league_file_written_in_format_1_still_loads(db):
    """The files are of a small sample club. They are never written again: that is the promise."""
    with (STORED / "league-1.upcard").open("rb") as file:
        [(rank, name, *_), _] = standings(league_files.load_league(file))[1][("2026", "Night")]
    assert (rank, name) == (1, "Ann")


@pytest.mark.slow
def test_a_backup_written_in_format_1_still_restores(tmp_path):
    env = environment(tmp_path / "data")
    assert upcard("migrate", env=env).returncode == 0  # An empty site, further on than the backup.
    assert upcard("restore", STORED / "backup-1.zip", env=env).returncode == 0
    assert summary(env).startswith("[[('Ann', 1, 1, 0, 0, 0, 105, 27), ('Bob', 2, 0, 0, 1, 0, 27, 105)]")
