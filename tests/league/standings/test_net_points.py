import pytest
from django.core.exceptions import ValidationError

from league import events, leagues
from league.standings import tables
from tests.league.factories import make_event, make_fixture, play


@pytest.fixture
def night(event, players):
    """Ann wins twice by a little, and Cy once by a lot."""
    ann, bob, cy, di = players
    play(event, ann, bob, (100, 95))
    play(event, ann, cy, (100, 90))
    play(event, cy, bob, (200, 0))
    make_fixture(event, di, None)
    return event


def points(table):
    return [(row.player.name, row.points) for row in table if row.record.played]


def test_the_season_and_its_running_events_follow_the_league_to_net_points(league, night, client):
    leagues.change_league(league, net_points=True)
    night.refresh_from_db()
    for shown, table in ((night, tables.event_table), (league.current_season(), tables.season_table)):
        assert points(table(shown)) == [("Cy", 190), ("Ann", 15), ("Bob", -205)]
        page = client.get(shown.get_absolute_url()).text
        assert all(words in page for words in (">Net<", "<strong>+190<", "<strong>−205<", "ranked by net points"))
        assert "A win is worth" not in page


def test_one_event_by_net_points_still_gives_the_season_points_for_wins(league, night):
    events.change_event(night, net_points=True)
    assert points(tables.event_table(night))[0] == ("Cy", 190)
    assert points(tables.season_table(league.current_season())) == [("Ann", 4), ("Cy", 2), ("Bob", 0)]


@pytest.mark.parametrize(("method", "bob"), [("all", -235), ("best", -30), ("average", -78.333)])
def test_a_season_adds_up_net_points_by_its_method(league, night, players, method, bob):
    play(make_event(league), players[0], players[1], (100, 70))
    season = league.current_season()
    leagues.change_season(season, net_points=True, method=method, best_events=1, minimum_matches=1)
    assert float(dict(points(tables.season_table(season)))["Bob"]) == bob


def test_what_is_closed_keeps_its_ranking(league, night):
    old = league.current_season()
    leagues.roll_over(league, "Next")
    leagues.change_league(league, net_points=True)
    old.refresh_from_db()
    assert (old.net_points, league.current_season().net_points) == (False, True)
    with pytest.raises(ValidationError, match="keeps its points"):
        events.change_event(night, net_points=True)
