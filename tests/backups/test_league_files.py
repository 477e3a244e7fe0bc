"""Exporting a league to a file, and loading one."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from backups import league_files
from backups.archives import BadArchive
from bots.competitions import tournaments
from bots.models import Duel
from league.models import League
from tests.bots.leagues import bot_league, ready, upload, work
from tests.kit.sources import zipped
from tests.sheets.exporting import round_trip, standings

STORED = Path(__file__).parents[1] / "sheets/stored"


@pytest.fixture
def league_file(league, players):
    file = io.BytesIO()
    league_files.export_league(league, file)
    return file.getvalue()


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


def test_a_league_file_written_in_format_1_still_loads(db):
    """The files are of a small sample club. They are never written again: that is the promise."""
    with (STORED / "league-1.upcard").open("rb") as file:
        [(rank, name, *_), _] = standings(league_files.load_league(file))[1][("2026", "Night")]
    assert (rank, name) == (1, "Ann")


def in_format(number, data, **added):
    """The file under another format's number, with columns added to its versions."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    columns, *rows = map(json.loads, files["bots.version.jsonl"].splitlines())
    lines = [[*columns, *added], *([*row, *added.values()] for row in rows)]
    files["bots.version.jsonl"] = "\n".join(map(json.dumps, lines))
    files["manifest.json"] = json.dumps(json.loads(files["manifest.json"]) | {"format": number})
    return io.BytesIO(zipped(files))


def test_a_league_file_of_format_2_loads_without_its_dropped_column(member):
    upload(member, league=(league := bot_league("simple")))
    league_files.export_league(league, file := io.BytesIO())
    copy = league_files.load_league(in_format(2, file.getvalue(), passed_over=""))
    assert copy.players.get(name="Mine").entrant.bot.versions.count() == 1


def test_a_league_file_of_a_later_format_asks_for_an_upgrade(league_file):
    with pytest.raises(BadArchive, match="written by a later Upcard"):
        league_files.load_league(in_format(league_files.FORMAT + 1, league_file))


def test_the_page_warns_before_loading_a_league_twice(admin_client, league_file):
    def load(**fields):
        return admin_client.post("/load/", {"file": SimpleUploadedFile("club.upcard", league_file), **fields})

    assert "This site already has" in load().text
    assert League.objects.count() == 1
    load(again="on")
    assert League.objects.count() == 2


def test_the_command_warns_before_loading_a_league_twice(league, league_file, tmp_path):
    (path := tmp_path / "club.upcard").write_bytes(league_file)
    with pytest.raises(CommandError, match=r"already has .* --again"):
        call_command("load_league", path)
    league.players.all().delete()  # Now it is another club of the same name.
    call_command("load_league", path, stdout=io.StringIO())
    call_command("load_league", path, "--again", stdout=io.StringIO())
    assert League.objects.count() == 3
