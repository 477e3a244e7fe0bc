"""What the requests of a club night cost. The counts include savepoints, and hold for a club of any size."""

import re
from urllib.parse import urlencode

import pytest

from league import events, links, tasks
from league.draw import entries, manual_pairings, rounds
from league.models import Forecast, League
from league.results import writes
from tests.league.factories import make_players, points
from tests.league.nights import play_out

pytestmark = pytest.mark.parametrize("size", [4, 16])
#: By the pad, by the API, and correcting.
QUERIES = {"swiss": (50, 38, 57), "challenge_ladder": (54, 42, 62), "double_knockout": (54, 42, 56)}
each_format = pytest.mark.parametrize("format", QUERIES)


@pytest.fixture
def format():
    return "swiss"


@pytest.fixture
def table(league, size, format):
    """A match with one hand, in an event that has results."""
    people = make_players(league, *(f"Player {number}" for number in range(size)))
    entries.seed(event := events.create_event(league, "Night", format=format), people)
    if event.has_rounds:
        play_out(rounds.open_next_round(event))
        fixture = rounds.open_next_round(event).fixtures.earliest("table")
    else:
        writes.record_totals(manual_pairings.start_match(event, *people[2:4]), (100, 50), by=None)
        fixture = manual_pairings.start_match(event, *people[:2])
    fixture.first_hand = writes.record_hand(fixture, points(0, 10), by=None).hand
    return fixture


@pytest.fixture
def send_from_pad(client, table):
    pad = client.get(links.link_of(table.home).get_absolute_url()).url
    ticket = re.search(r'name="ticket" value="(.+?)"', client.get(f"/matches/{table.match_id}/pad/").text)[1]
    assert pad.endswith("/pad/")

    def send(scored):
        hand = urlencode({"winner": 0, "points": scored, "key": "second", "seen": table.first_hand.pk})
        return client.post(pad, {"hand": hand, "ticket": ticket}, headers={"Accept": "application/json"}).json()

    return send


@each_format
def test_a_pads_last_hand(send_from_pad, format, django_assert_max_num_queries):
    with django_assert_max_num_queries(QUERIES[format][0]):
        assert send_from_pad(100)["over"]


@each_format
def test_a_last_hand_by_the_api(client, organiser, table, format, django_assert_max_num_queries):
    client.force_login(organiser)
    hand = {"winner": 0, "points": 100, "position": 2}
    with django_assert_max_num_queries(QUERIES[format][1]):
        assert client.post(f"/api/v1/matches/{table.match_id}/hands/", hand, "application/json").status_code == 201


@each_format
def test_a_correction(client, organiser, table, format, django_assert_max_num_queries):
    client.force_login(organiser)
    last = writes.record_hand(table, points(0, 100), by=None).hand
    address = f"/api/v1/matches/{table.match_id}/hands/{last.pk}/"
    with django_assert_max_num_queries(QUERIES[format][2]):
        assert client.put(address, {"winner": 1, "points": 100}, "application/json").status_code == 200


def test_a_players_page(client, table, django_assert_max_num_queries):
    client.get(address := table.home.get_absolute_url())
    with django_assert_max_num_queries(10):
        assert client.get(address).status_code == 200


def test_a_members_page(client, table, django_assert_max_num_queries):
    client.get(links.link_of(table.home).get_absolute_url())
    client.get(address := f"/players/{table.home_id}/next/")
    with django_assert_max_num_queries(28):
        assert "Your standing" in client.get(address, headers={"Upcard-Seen": ""}).text


def test_a_pads_hand_that_ends_no_match_needs_no_new_forecast(send_from_pad):
    tasks.refresh_ratings()
    assert not send_from_pad(20)["over"]
    assert Forecast.objects.get().revision == League.objects.get().revision
