"""No call passes over a filter, a parameter or a field."""

import re

import pytest
from django.urls import reverse

from accounts import tokens
from league import events, leagues
from league.draw import partnerships
from league.results import writes
from tests.league.factories import CANCELLED, knock, points
from tests.upcard.test_routes import API, world  # noqa: F401


def operations(schema):
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            names = {each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"}
            yield method, re.sub(r"{\w+}", "1", path), names


def faults(response):
    assert response.status_code == 400, (response.request["PATH_INFO"], response.content)
    return {name: " ".join(each) for name, each in response.json()["error"]["fields"].items()}


def test_every_operation_refuses_an_unknown_parameter_and_names_those_of_its_schema(api, schema):
    for method, path, names in operations(schema):
        words = faults(getattr(api, method)(f"{path}?leage=1"))["leage"]
        listed = re.fullmatch(
            r"There is no such filter or parameter\. (?:The parameters are (.+)|This call .+)\.", words
        )
        assert set(listed[1].split(", ") if listed[1] else ()) == names, (method, path)


def test_every_parameter_refuses_a_bad_or_empty_or_second_value(api, schema):
    for method, path, names in operations(schema):
        for name in names:
            bad = [] if name in ("name", "owner", "cursor", "page") else [f"{name}=maybe"]
            for query in (f"{name}=", f"{name}=1&{name}=2", *bad):
                assert name in faults(getattr(api, method)(f"{path}?{query}")), (path, query)


@pytest.mark.slow
@pytest.mark.needs("sandbox")
def test_every_write_refuses_an_unknown_field(client, schema, world):  # noqa: F811
    values, users = world
    tried = set()
    for name, (arguments, methods) in API.items():
        address = reverse(f"api:{name}", args=[values.get(word, word) for word in arguments.split()])
        for method, (who, body) in ((method, rule) for method, rule in methods.items() if method != "get"):
            client.force_login(users["O" if "O" in who else "M"])
            kind = {} if body is None else {"content_type": "application/json"}
            assert "There is no such field" in faults(getattr(client, method)(address, {"nmae": 1}, **kind))["nmae"]
            tried.add((method, name))
    assert len(tried) == sum(method != "get" for method, *_ in operations(schema))


def test_an_unknown_field_is_named_with_the_known_ones_and_nothing_is_made(api, league):
    response = api.post("/api/v1/players/", {"league": league.pk, "name": "Eve", "gest": True})
    assert faults(response) == {"gest": "There is no such field. The fields are league, name, email, guest, active."}
    assert not league.players.exists()


@pytest.mark.parametrize(
    ("path", "body", "field", "known"),
    [
        ("tables", {"clock": {"seconds": 30, "reserv": 5}}, "clock.reserv", "reserve"),
        ("tables", {"house_rules": {"tagret": 50}}, "house_rules.tagret", "target"),
        ("leagues", {"name": "New", "house_rules": {"tagret": 50}}, "house_rules.tagret", "target"),
        ("judge", {"question": {"crads": []}}, "question.crads", "cards"),
        ("judge", {"question": {"hands": [], "scorring": "hollywood"}}, "question.scorring", "scoring"),
        ("judge", {"question": {"hands": [{"winner": 0, "pionts": 5}]}}, "question.hands.0.pionts", "points"),
        ("judge", {"question": {"moves": [{"do": "knock", "meld": []}]}}, "question.moves.0.meld", "melds"),
    ],
)
def test_a_nested_field_is_named_by_its_path(api, path, body, field, known):
    assert known in faults(api.post(f"/api/v1/{path}/", body))[field]


def test_a_field_in_a_list_of_objects_is_named_by_its_place(api, event, players):
    body = {"players": [{"player": players[0].pk, "number": 1}, {"player": players[1].pk, "section": 2}]}
    assert list(faults(api.patch(f"/api/v1/sections/{event.pk}/", body))) == ["players.1.section"]


def test_a_filter_in_the_body_of_a_get_is_refused(api):
    assert "league" in faults(api.generic("GET", "/api/v1/events/", '{"league": 1}', "application/json"))


def test_format_is_no_filter_of_events(api):
    assert "format" in faults(api.get("/api/v1/events/?format=swiss"))
    assert api.get("/api/v1/events/?format=json").status_code == 200


@pytest.mark.parametrize(("value", "count"), [("1", 0), ("true", 0), ("0", 1), ("False", 1)])
def test_a_switch_filters_however_it_is_written(api, event, value, count):
    assert len(api.get(f"/api/v1/events/?finished={value}").json()["results"]) == count


def test_a_flood_of_unknown_fields_gets_a_short_answer(api):
    assert len(api.post("/api/v1/leagues/", {f"{n}{'x' * 500}": 1 for n in range(1000)}).content) < 20_000


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("events", {"name": "Night", "finished": True}, "finished"),
        ("seasons", {"name": "Next", "closed": True}, "closed"),
    ],
)
def test_a_new_row_cannot_be_over(api, league, path, body, field):
    assert field in faults(api.post(f"/api/v1/{path}/", body | {"league": league.pk}))


def test_a_league_match_takes_no_terms_of_its_own(api, fixture):
    assert "rules" in faults(api.post("/api/v1/tables/", {"match": fixture.match_id, "rules": "modern"}))


def test_an_event_with_no_rounds_has_no_table_after_one(api, event):
    assert "after_round" in faults(api.get(f"/api/v1/events/{event.pk}/standings/?after_round=1"))


@pytest.mark.slow
@pytest.mark.needs("sandbox")
def test_whatever_is_read_can_be_sent_back(api, world):  # noqa: F811
    values, users = world
    for name, (arguments, methods) in API.items():
        for method in methods.keys() & {"put", "patch"} if "get" in methods else ():
            allowed, _ = methods[method]
            api.credentials(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(users['O' if 'O' in allowed else 'M'], name)}")
            address = reverse(f"api:{name}", args=[values.get(word, word) for word in arguments.split()])
            read = api.get(address).json()
            assert getattr(api, method)(address, read).json() == read, name


def test_what_is_closed_and_a_pair_can_be_sent_back_too(api, league, players):
    event = events.create_event(league, "Doubles", partners="fixed")
    pair = partnerships.join(event, *players[:2])
    leagues.roll_over(league, "Next")
    for address in (
        f"events/{event.pk}",
        f"seasons/{event.season_id}",
        f"divisions/{event.season_id}",
        f"players/{pair.pk}",
    ):
        read = api.get(f"/api/v1/{address}/").json()
        assert api.patch(f"/api/v1/{address}/", read).json() == read


@pytest.mark.parametrize("facts", [knock(0, 4, 18), points(1, 12), CANCELLED])
def test_a_hand_that_is_read_can_be_sent_back(api, fixture, facts):
    hand = writes.record_hand(fixture, facts, by=None).hand
    address = f"/api/v1/matches/{fixture.match_id}/hands/"
    [read] = api.get(address).json()["results"]
    assert api.put(f"{address}{hand.pk}/", read).status_code == 200
    assert api.get(address).json()["results"] == [read]


def test_a_fixed_field_still_cannot_be_changed(api, league):
    assert "kind" in faults(api.patch(f"/api/v1/leagues/{league.slug}/", {"kind": "bots"}))
