"""A POST with no key gets the row of the same name only if it states nothing else that differs."""

import pytest

from league import leagues
from league.draw import rounds
from league.models import Event
from tests.league.nights import named, night, play_out


@pytest.fixture
def bodies(league):
    table = night(league, 4, "round_robin")
    play_out(rounds.open_next_round(table))
    own = {"league": league.pk, "name": "New"}
    return {
        "leagues": {"name": "New", "public": True, "house_rules": {"Gin bonus": "20", "target": 100}},
        "seasons": own | {"method": "best", "best_events": 3, "end_running": True},
        "players": own | {"guest": False},
        "events": own | {"format": "swiss", "win_points": 2.5, "by_division": True, "house_rules": {"target": "150"}},
        "playoffs": {"event": table.pk, "name": "New", "seats": 2, "format": "knockout"},
    }


@pytest.mark.parametrize("resource", ["leagues", "seasons", "players", "events", "playoffs"])
def test_a_true_repeat_gets_its_row(api, bodies, resource):
    first, second = (api.post(f"/api/v1/{resource}/", bodies[resource]) for _ in range(2))
    assert first.status_code == 201
    assert second.status_code == 200
    assert second.json() == first.json()


@pytest.mark.parametrize(
    ("resource", "change", "words"),
    [
        ("leagues", {"public": False}, "its public is true, not false"),
        ("leagues", {"kind": "bots"}, 'its kind is "people", not "bots"'),
        ("leagues", {"house_rules": {}}, "its house_rules.gin_bonus is 20, not 25"),
        ("seasons", {"best_events": 4}, "its best_events is 3, not 4"),
        ("players", {"guest": True}, "its guest is false, not true"),
        ("events", {"format": "knockout"}, 'its format is "swiss", not "knockout"'),
        ("events", {"win_points": 3, "hidden": True}, "its hidden is false, not true; its win_points is 2.5, not 3.0"),
        ("events", {"house_rules": {"target": 200}}, "its house_rules.target is 150, not 200"),
        ("events", {"finished": True}, "its finished is false, not true"),
        ("events", {"sections": 2}, "its sections is 1, not 2"),
        ("playoffs", {"format": "double_knockout"}, 'its format is "knockout", not "double_knockout"'),
        ("playoffs", {"seats": 4}, "its number of seats is 2, not 4"),
    ],
)
def test_a_namesake_that_differs_is_a_conflict_that_says_how(api, bodies, resource, change, words):
    made = api.post(f"/api/v1/{resource}/", bodies[resource]).json()
    response = api.post(f"/api/v1/{resource}/", bodies[resource] | change)
    assert response.status_code == 409
    assert response.json()["error"]["code"] == "differs"
    assert f"with the id {made['id']}, but {words}" in response.json()["error"]["message"]


def test_a_play_off_with_other_players_is_a_conflict(api, league, bodies):
    api.post("/api/v1/playoffs/", bodies["playoffs"])
    others = [named(league, name).pk for name in ("Cy", "Di")]
    response = api.post("/api/v1/playoffs/", bodies["playoffs"] | {"players": others})
    assert "its list of players is" in response.json()["error"]["message"]


def test_of_several_namesakes_the_one_that_is_the_same_is_the_answer(api, league):
    body = {"league": league.pk, "name": "Night"}
    for format in ("swiss", "knockout", "open"):
        api.post("/api/v1/events/", body | {"format": format}, headers={"Idempotency-Key": format})
    answer = api.post("/api/v1/events/", body | {"format": "knockout"}).json()
    assert answer["id"] == Event.objects.get(format="knockout").pk


def test_a_repeat_of_an_event_that_goes_by_division_gets_its_row(api, league):
    leagues.change_season(league.current_season(), divisions=3)
    body = {"league": league.pk, "name": "Night", "by_division": True, "sections": 1}
    assert [api.post("/api/v1/events/", body).status_code for _ in range(2)] == [201, 200]
