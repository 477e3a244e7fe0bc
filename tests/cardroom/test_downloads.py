"""`upcard download` for a league of people."""

import pytest

from accounts import tokens
from tests.cardroom.callers import play_online
from tests.support.commands import kit_command
from upcard_kit import read_hands


@pytest.fixture
def download(live_server, fixture, member, monkeypatch, tmp_path):
    monkeypatch.setenv("UPCARD_TOKEN", tokens.issue(member, "script"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.chdir(tmp_path)
    return lambda: kit_command("download", f"--server={live_server.url}", f"--league={fixture.league.slug}")


def test_an_online_match_is_fetched_once_and_names_its_players(download, fixture):
    play_online(fixture)
    assert download().out == "Fetched 1 match into matches.\n"
    assert [hand.game_winner for hand in read_hands("matches")] == [fixture.home.name]
    assert "1 had been fetched before" in download().out


def test_a_league_that_has_played_only_on_paper_is_explained(download):
    assert "no finished match that was played online" in download().err
