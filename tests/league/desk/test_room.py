"""Who is named on the room's screen and the printed pairings."""

import re

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from league import events, members
from league.draw import entries, partnerships, rounds
from tests.league.factories import make_event


def words(client, name, *arguments):
    return re.sub(r"\s+", " ", strip_tags(client.get(reverse(name, args=arguments)).text.replace("</t", " </t")))


@pytest.fixture
def partners(league, players):
    """Five people, so one has no partner."""
    event = events.create_event(league, "Pairs", partners="drawn")
    entries.change_field(event, arriving=[*players, *members.add_players(league, ["Eve"])])
    partnerships.draw(event)
    rounds.open_next_round(event)
    return event


def test_the_room_screen_gives_each_partner_a_table(partners, client):
    fixture = partners.fixtures.get()
    shown = words(client, "desk:room", partners.pk)
    assert "1A {} v {}".format(*fixture.partners_at(0, 1)) in shown
    assert "1B {} v {}".format(*fixture.partners_at(1, 1)) in shown


def test_the_room_screen_names_whoever_sits_out(partners, client):
    [odd_one] = partnerships.single(partners)
    assert f"Sitting out: {odd_one} Standings" in words(client, "desk:room", partners.pk)


def test_the_printed_pairings_name_whoever_sits_out(partners, admin_client):
    [odd_one] = partnerships.single(partners)
    assert f"{odd_one} sits out" in words(admin_client, "desk:print", partners.pk, "pairings")


def test_nobody_sits_out_when_all_have_a_table(league, players, client):
    rounds.open_next_round(event := make_event(league, players, format="swiss"))
    assert "Sitting out" not in words(client, "desk:room", event.pk)
