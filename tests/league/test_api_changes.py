"""Seasons, swaps, merges and keeping apart, through the API."""

import pytest

from league.draw import lineup, rounds
from league.models import Player
from tests.league import nights
from tests.league.factories import make_fixture, play


@pytest.fixture
def api(client, organiser):
    client.force_login(organiser)

    def call(method, path, /, **body):
        response = getattr(client, method)(f"/api/v1/{path}/", body, content_type="application/json")
        return response.status_code, response.json()

    return call


def test_a_new_season_asks_before_it_ends_what_is_running_and_is_safe_to_repeat(api, league, event, players):
    old, fixture = league.current_season(), make_fixture(event, *players[:2])
    body = {"league": league.pk, "name": "Spring", "method": "best"}
    status, answer = api("post", "seasons", **body)
    assert (status, answer["error"]["code"]) == (409, "still_running")
    assert "1 unfinished match becomes void" in answer["error"]["message"]
    status, new = api("post", "seasons", **body, end_running=True)
    assert (status, new["method"], new["closed"]) == (201, "best", False)
    assert api("post", "seasons", **body, end_running=True) == (200, new)
    fixture.match.refresh_from_db()
    assert fixture.match.void
    assert api("get", f"seasons/{old.pk}")[1]["closed"]


def test_a_closed_season_changes_only_once_it_is_current_again(api, league):
    old = league.current_season()
    new = api("post", "seasons", league=league.pk, name="Spring")[1]
    assert api("patch", f"seasons/{old.pk}", net_points=True)[1]["error"]["code"] == "season_closed"
    assert api("patch", f"seasons/{new['id']}", closed=True)[0] == 409
    assert api("patch", f"seasons/{old.pk}", closed=False, name="Spring")[0] == 409
    assert league.current_season() != old
    assert api("patch", f"seasons/{old.pk}", closed=False, net_points=True)[1]["net_points"]
    assert league.current_season() == old


def test_a_swap_that_names_the_rounds_version_is_made_once(api, league):
    round = rounds.open_next_round(nights.night(league, 4))
    body = {"first": nights.named(league, "Cy").pk, "second": nights.named(league, "Di").pk}
    body["version"] = api("get", f"rounds/{round.pk}")[1]["version"]
    assert api("post", f"rounds/{round.pk}/swap", **body)[0] == 200
    assert api("post", f"rounds/{round.pk}/swap", **body)[1]["error"]["code"] == "repaired"
    assert nights.seating(round) == [("Ann", "Di"), ("Bob", "Cy")]


def test_a_merge_moves_the_results_unless_the_two_have_played_each_other(api, event, players):
    ann, bob, cy, _ = players
    play(event, bob, cy)
    assert "played each other" in api("post", f"players/{bob.pk}/merge", duplicate=cy.pk)[1]["error"]["message"]
    assert api("post", f"players/{ann.pk}/merge", duplicate=bob.pk)[0] == 200
    assert nights.points(event)["Ann"] == 2
    assert not Player.objects.filter(pk=bob.pk)


def test_keeping_apart_holds_both_ways(api, league, players):
    ann, bob = players[:2]
    assert api("put", f"players/{ann.pk}/apart", players=[bob.pk, bob.pk]) == (200, {"players": [bob.pk]})
    assert api("get", f"players/{bob.pk}/apart") == (200, {"players": [ann.pk]})
    assert api("put", f"players/{ann.pk}/apart", players=[ann.pk])[0] == 409
    assert api("put", f"players/{bob.pk}/apart", players=[])[0] == 200
    assert not lineup.kept_apart(league)
