"""What the desk says and offers when a season has divisions."""

import pytest
from django.urls import reverse

from league import divisions, events, leagues, members
from league.draw import entries, rounds
from league.standings import tables
from tests.league.nights import NAMES, named, night, play_out, points, seating

IGNORED = "this event is not paired by them"


@pytest.fixture
def desk(client, organiser):
    client.force_login(organiser)
    return lambda event, **sent: client.post(reverse("desk:event", args=[event.pk]), sent, follow=True).text


def divide(league, count=2, **placed):
    members.add_players(league, NAMES)
    leagues.change_season(season := league.current_season(), divisions=count)
    divisions.place(season, {named(league, name): division for name, division in placed.items()})


def test_the_only_player_of_a_division_has_no_byes_and_the_desk_says_so(league, desk):
    divide(league, Ann=1)
    event = night(league, 3)
    assert seating(play_out(rounds.open_next_round(event))) == [("Bob", "Cy")]
    assert points(event)["Ann"] == 0
    page = desk(event)
    assert "<strong>Ann</strong> is the only player here from Division 1" in page
    assert "Seat them in Division 2" in page


@pytest.mark.parametrize("format", ["swiss", "round_robin"])
def test_they_play_in_the_next_division_and_stay_in_their_own_for_the_season(league, desk, format):
    divide(league, Ann=1)
    event = night(league, 4, format)
    assert "Ann will be paired in Division 2" in desk(event, action="next_section", player=named(league, "Ann").pk)
    assert [len(table) for table in seating(play_out(rounds.open_next_round(event)))] == [2, 2]
    first = tables.season_table(event.season)[:1][0]
    assert (first.player.name, first.part, first.points) == ("Ann", "Division 1", 2)


def test_they_are_seated_at_once_against_a_player_who_has_the_bye(league, desk):
    divide(league, Ann=1)
    round = rounds.open_next_round(event := night(league, 4))
    assert "Di v Ann is at table 2" in desk(event, action="next_section", player=named(league, "Ann").pk)
    assert seating(round) == [("Bob", "Cy"), ("Di", "Ann")]


def test_someone_whose_last_opponent_has_left_can_move_with_their_results(league, desk):
    divide(league, Ann=1, Bob=1)
    play_out(rounds.open_next_round(event := night(league, 5)))
    entries.withdraw(event, named(league, "Bob"))
    desk(event, action="next_section", player=named(league, "Ann").pk)
    assert points(play_out(rounds.open_next_round(event)).event)["Ann"] == 4


@pytest.mark.parametrize(
    ("placed", "offer"),
    [
        ({"Ann": 2, "Bob": 1, "Cy": 1}, "Division 3"),
        ({"Ann": 1}, "Division 3"),
        ({"Bob": 1, "Cy": 1, "Di": 2, "Ed": 2}, "Division 2"),
    ],
)
def test_the_offer_is_the_nearest_division_with_players_and_the_lower_of_two(league, desk, placed, offer):
    divide(league, 3, **placed)
    assert f"Seat them in {offer}" in desk(night(league, 5))


def test_someone_who_has_company_is_not_moved(league, desk):
    divide(league, Ann=1, Bob=1)
    assert "Ann is not waiting alone" in desk(night(league, 4), action="next_section", player=named(league, "Ann").pk)


@pytest.mark.parametrize("scheduled", [False, True])
def test_a_night_made_before_the_divisions_follows_them(league, desk, scheduled):
    event = night(league, 4, "round_robin")
    if scheduled:
        rounds.schedule(event)
    divide(league, Ann=1, Bob=1)
    assert IGNORED not in desk(event)
    assert [set(table) for table in seating(rounds.open_next_round(event))] == [{"Ann", "Bob"}, {"Cy", "Di"}]


def test_a_night_that_is_not_paired_follows_a_return_to_one_division(league):
    divide(league, Ann=1, Bob=1)
    event = night(league, 4)
    leagues.change_season(event.season, divisions=1)
    event.refresh_from_db()
    assert event.section_names == []


def test_the_desk_says_that_a_night_paired_before_the_divisions_ignores_them(league, desk):
    round = rounds.open_next_round(event := night(league, 4))
    divide(league, Ann=1, Bob=1)
    assert IGNORED in desk(event)
    assert "Pair it by division" in desk(event, action="unpair_round", round=round.pk)
    assert IGNORED not in desk(event, action="by_division")
    assert seating(rounds.open_next_round(event)) == [("Ann", "Bob"), ("Cy", "Di")]


def test_a_night_that_was_told_to_ignore_divisions_goes_on_doing_so(league):
    divide(league, Ann=1, Bob=1)
    events.change_event(event := night(league, 4), by_division=False, sections=1)
    divide(league, 3)
    event.refresh_from_db()
    assert event.section_names == []


def test_the_api_moves_someone_who_is_left_alone(league, admin_client):
    divide(league, Ann=1, Bob=1)
    play_out(rounds.open_next_round(event := night(league, 4)))
    entries.withdraw(event, named(league, "Bob"))
    moves = {"players": [{"player": named(league, "Ann").pk, "number": 2}]}
    assert admin_client.patch(f"/api/v1/sections/{event.pk}/", moves, "application/json").status_code == 200
    assert event.entries.get(player__name="Ann").section == 2
