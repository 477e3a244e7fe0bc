import pytest

from league import events, leagues, members, tasks
from league.draw import rounds
from league.models import Fixture, Forecast, Rating
from league.results import endings, writes
from league.standings import forecasts
from tests.league import nights
from tests.league.factories import knock, make_event, make_fixture, play


def chances(league):
    tasks.refresh_ratings()
    forecast = forecasts.stored(league.current_season())
    found = forecast.chances if forecast else {}
    return {player.name: found[str(player.pk)] for player in league.players.all() if str(player.pk) in found}


@pytest.fixture
def decider(league, event, players):
    """Two seats. Ann has one, Di is out, and Bob and Cy have their match to play."""
    ann, bob, cy, di = players
    leagues.change_season(league.current_season(), playoff_seats=2)
    for winner, loser in [(ann, bob), (ann, cy), (ann, di), (bob, di), (cy, di)]:
        play(event, winner, loser)
    return make_fixture(event, bob, cy)


@pytest.mark.parametrize("method", ["all", "best", "average"])
@pytest.mark.parametrize("net", [False, True])
def test_one_match_for_the_last_seat(league, decider, method, net):
    leagues.change_season(league.current_season(), method=method, minimum_matches=3, net_points=net)
    found = chances(league)
    assert found == pytest.approx({"Ann": 1, "Bob": 0.5, "Cy": 0.5, "Di": 0}, abs=0.04)
    assert sum(found.values()) == pytest.approx(2, abs=0.001)


def test_the_pages_show_the_chances_until_the_match_begins_and_the_race_ends(league, decider, client):
    chances(league)
    Rating.objects.update(value=1500, deviation=1)
    Rating.objects.filter(player=decider.home).update(value=1600)
    assert "64%&nbsp;·&nbsp;36%" in client.get(decider.event.get_absolute_url()).text
    assert "Bob wins 64% of the time, and Cy 36%" in client.get(decider.get_absolute_url()).text
    page = client.get(league.current_season().get_absolute_url()).text
    assert all(words in page for words in ("&gt;99%", "&lt;1%", "the top 2, with 1 event left"))
    writes.record_hand(decider, knock(0, 4, 18), by=None)
    assert forecasts.pairing_chances(Fixture.objects.for_display().get(pk=decider.pk)) is None
    writes.stop_match(decider, by=None)
    assert chances(league) == {}


def test_planned_events_open_the_race_and_only_the_best_of_them_count(league, decider):
    events.finish_event(decider.event, unfinished=endings.Unfinished.VOID)
    assert chances(league) == {}
    season = league.current_season()
    leagues.change_season(season, planned_events=10)
    found = chances(league)
    assert 0.05 < found["Di"] < found["Bob"] < found["Ann"] < 0.95
    leagues.change_season(season, method="best", best_events=1)
    assert chances(league)["Ann"] == 1  # The usual night is two matches, and she has won three in one.


def test_guests_leavers_and_hidden_events_take_no_seat(league, decider, players):
    for _ in range(3):
        play(make_event(league, hidden=True), players[3], players[1])
    assert chances(league)["Di"] == 0
    members.change_player(players[0], guest=True)
    assert chances(league) == {"Bob": 1, "Cy": 1, "Di": 0}
    members.change_player(players[3], active=False)
    assert chances(league) == {}


@pytest.mark.parametrize("format", ["swiss", "round_robin"])
def test_rounds_to_come_are_played_out(league, format):
    event = nights.night(league, 5, format)
    leagues.change_season(league.current_season(), playoff_seats=2)
    assert chances(league) == pytest.approx(dict.fromkeys(nights.NAMES[:5], 0.4), abs=0.04)
    nights.play_out(rounds.open_next_round(event))
    found = chances(league)
    assert 0.02 < min(found.values()) < 0.3 < 0.5 < max(found.values()) < 0.9


def test_an_unchanged_league_is_not_forecast_again(league, decider, django_assert_num_queries):
    chances(league)
    with django_assert_num_queries(1):
        tasks.refresh_ratings()


def test_a_hand_that_ends_no_match_needs_no_new_forecast_and_hides_no_other_change(league, decider):
    before = chances(league)
    made = Forecast.objects.get().pk
    writes.record_hand(decider, knock(0, 2, 9), by=None)
    assert (chances(league), Forecast.objects.get().pk) == (before, made)
    members.change_player(decider.home, guest=True)
    writes.record_hand(decider, knock(0, 2, 9), by=None)
    assert chances(league) != before


def test_a_bye_that_waits_for_its_round_is_expected_to_score(league):
    leagues.change_season(league.current_season(), playoff_seats=2)
    rounds.open_next_round(nights.night(league, 3, planned_rounds=1))
    assert chances(league)["Cy"] == 1
