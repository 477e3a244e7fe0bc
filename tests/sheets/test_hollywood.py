import pytest

from games.models import Match
from league import leagues
from league.models import Fixture
from league.results import writes
from sheets.reader.exceptions import SheetError
from tests.sheets.importing import marks, take
from tests.sheets.test_exporting import download, standings
from tests.sheets.test_importing import command

WON = ["Una,Vic,30", "Vic,Una,20", "Una,Vic,40", "Una,Vic,35", "Vic,Una,45", "Una,Vic,28", "Vic,Una,60", "Vic,Una,42"]


def hands(count=8):
    return "|".join(["Winner,Loser,Points", *WON[:count]])


@pytest.mark.parametrize(
    ("name", "title", "flags", "length"),
    [
        ("hollywood.csv", "", [], "games"),
        ("scores.csv", "Hollywood night|", [], "games"),
        ("scores.csv", "", ["--scoring", "hollywood"], "games"),
        ("scores.csv", "", [], "hollywood"),
    ],
)
def test_hands_are_scored_as_hollywood_where_anything_says_so(db, tmp_path, name, title, flags, length):
    leagues.create_league("Club", length_kind=length)
    (path := tmp_path / name).write_text((title + hands()).replace("|", "\n"))
    assert [game["totals"] for game in command(path, *flags)["games"]] == [[105, 20], [103, 45], [63, 102]]
    assert (Match.objects.get().games_won, command(path, *flags)["new_games"]) == ((2, 1), 0)


def test_hands_that_come_out_only_as_hollywood_are_asked_about(league):
    with pytest.raises(SheetError, match=r"42–0 unfinished\).*as Hollywood: 105–20, 103–45 and 63–102"):
        take(league, hands())
    take(league, hands(), scoring="games")
    assert marks(league, hands(), scoring="hollywood") == "known known known"


def test_an_unfinished_sheet_is_carried_on(league):
    take(league, hands(5), scoring="hollywood")
    assert take(league, hands(), scoring="hollywood").summary == "1 correction"
    assert Match.objects.get().points == (271, 167)


@pytest.mark.parametrize("name", ["hands.csv", "matches.csv"])
def test_hollywood_matches_export_and_import_back(client, league, name):
    for day, count in enumerate((8, 5, 6, 4), start=1):
        take(league, hands(count).replace("Vic", f"Vic {day}"), scoring="hollywood", date=f"2026-03-0{day}")
    _, stopped, forfeited, _ = Fixture.objects.for_display().order_by("pk")
    writes.stop_match(stopped, by=None)
    writes.forfeit(forfeited, 0, by=None)
    data, copy = download(client, league, name), leagues.create_league("Copy")
    assert [bool(take(each, data).summary) for each in (copy, copy, league)] == [True, False, False]
    assert standings(copy) == standings(league)
