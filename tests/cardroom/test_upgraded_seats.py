"""A league's table that was in play before Upcard recorded who had sat down."""

from importlib import import_module

import pytest
from django.apps import apps

from cardroom.models import Interruption, Seat
from league.models import League
from tests.cardroom.callers import Caller, play_until, sit, to_move
from tests.cardroom.test_seats import with_link

migration = import_module("cardroom.migrations.0008_find_who_sat_down")


@pytest.fixture
def table(pair, fixture):
    League.objects.update(public=True)
    sit(pair, fixture)
    return play_until(pair, lambda table: table.game.hand.turns == 2)


def upgrade():
    Seat.objects.update(key="", user=None, link=None)
    migration.find_who_sat_down(apps, None)


def test_the_only_account_or_browser_that_could_have_sat_down_plays_on(pair, table):
    before = [caller.look()["view"] for caller in pair]
    upgrade()
    assert [caller.look()["view"] for caller in pair] == before
    assert to_move(pair).move()["moment"] == table.moment + 1


@pytest.mark.parametrize("seat", [0, 1])
def test_a_browser_that_opens_the_link_afterwards_gets_no_seat(table, fixture, players, seat):
    upgrade()
    assert with_link(players[seat]).error_code("", match=fixture.match_id) == "seat_taken"


@pytest.mark.parametrize("seat", [0, 1])
def test_if_another_browser_had_the_link_it_sees_no_cards_and_both_are_told(pair, table, players, seat):
    other = with_link(players[seat])
    upgrade()
    assert other.look(table.key)["view"]["hand"] == []
    told = f"{players[seat]}'s seat was freed. Hand 1 of game 1 was cancelled and dealt afresh."
    assert [caller.look()["notices"] for caller in pair] == [[told], [told]]


def test_an_organisers_browser_gets_no_seat_though_it_alone_has_the_link(pair, table, players, organiser):
    pair[1].client.logout()
    other = with_link(players[1], organiser)
    upgrade()
    assert other.look(table.key)["seat"] is None


def test_freed_seats_are_dealt_one_new_hand_and_the_match_verifies(pair, table, fixture, players, tmp_path):
    first_hash = pair[0].look()["seed_hash"]
    for player in players[:2]:
        with_link(player)
    upgrade()
    assert pair[0].table.due_at is None
    assert pair[0].table.game.hand.deal != table.game.hand.deal
    sit(pair, fixture)
    assert to_move(pair).look()["clocks"][0]["running"]
    play_until(pair)
    assert pair[0].verified(tmp_path, hash=first_hash)


def test_a_doubtful_seat_at_a_table_that_waits_is_just_vacant(pair, fixture, players):
    pair[1].open(match=fixture.match_id)
    with_link(players[1])
    upgrade()
    assert not Seat.objects.exists()
    assert not Interruption.objects.exists()


def test_the_players_sit_down_again_at_an_old_table_that_is_resumed(pair, table, fixture, players, organiser):
    pair[0].resign()
    upgrade()
    Caller(organiser).client.put(f"/api/v1/matches/{fixture.match_id}/ending/", {"ending": "none"}, "application/json")
    assert with_link(players[1]).look(table.key)["seat"] is None
    assert [state["seat"] for state in sit(pair, fixture)] == [0, 1]
