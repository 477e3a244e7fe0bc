import pytest

from league import leagues, members
from sheets.importer.undo import undo_import
from tests.sheets.exporting import download, standings
from tests.sheets.importing import FINALS, take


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
