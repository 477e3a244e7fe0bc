"""Real answers have the types that the schema gives them, and no field that it lacks."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
from django.urls import resolve, reverse

from tests.cardroom.callers import Caller
from tests.upcard.test_routes import API, ONLY_OURS, world  # noqa: F401

CASES = Path(__file__).parents[1] / "kit/gin/cases"
WIN = {"winner": 0, "points": 60}


def strict(node):
    """Turn an OpenAPI 3.0 schema into a JSON schema that allows no field besides those it names."""
    if isinstance(node, list):
        return list(map(strict, node))
    if not isinstance(node, dict):
        return node
    made = {key: strict(value) for key, value in node.items()}
    if node.get("type") == "object" and "properties" in node:
        made["additionalProperties"] = False
    return {"anyOf": [made, {"type": "null"}]} if node.get("nullable") is True else made


@pytest.fixture(scope="module")
def check(schema):
    """A function that checks a response against its operation's schema, and returns its JSON."""
    components = strict(schema["components"])
    views = {resolve(re.sub(r"{\w+}", "1", path)).view_name: methods for path, methods in schema["paths"].items()}

    def check(response):
        operation = views[response.resolver_match.view_name][response.request["REQUEST_METHOD"].lower()]
        typed = operation["responses"][str(response.status_code)]["content"]["application/json"]["schema"]
        jsonschema.validate(response.json(), strict(typed) | {"components": components}, jsonschema.Draft4Validator)
        return response.json()

    return check


def test_no_answer_is_an_object_of_unknown_fields(schema):
    answers = [
        content["schema"]
        for methods in schema["paths"].values()
        for operation in methods.values()
        for response in operation["responses"].values()
        for kind, content in response.get("content", {}).items()
        if kind == "application/json"
    ]
    assert [each for each in answers if "$ref" not in each.get("items", each)] == []


@pytest.mark.slow
@pytest.mark.needs("sandbox")
def test_every_read_has_its_type(admin_client, check, world):  # noqa: F811
    values, _ = world
    answers = {}
    for name, (arguments, methods) in API.items():
        if "get" in methods and name not in ("api-root", "tables-events", "tables-download", "duels-download"):
            address = reverse(f"api:{name}", args=[values.get(word, word) for word in arguments.split()])
            answers[name] = check(admin_client.get(address))
    assert answers["review"]["players"]
    assert answers["duels-replay"]["moves"]
    assert answers["events-standings"]["results"]


@pytest.mark.parametrize("rules", ["classic", "oklahoma"])
def test_a_card_table_has_its_type_from_its_opening_to_its_end(db, client, check, rules):
    host, friend = Caller(), Caller()

    def look():
        check(client.get(f"/api/v1/tables/{host.id}/"))
        return check(host.client.get(f"/api/v1/tables/{host.id}/"))

    code = host.open(rules=rules, house_rules={"target": 1}, clock={"seconds": 60})["code"]
    assert look()["view"] is None
    friend.join(code)
    while not (table := look())["over"]:
        (friend if table["to_move"] else host).move()
    assert table["last_hand"]["you"]


def test_a_review_has_its_type_before_it_is_made(db, check):
    (host := Caller()).open(opponent="simple", house_rules={"target": 1})
    while not host.look()["over"]:
        host.move()
    address = f"/api/v1/reviews/{host.id}/1/"
    assert check(host.client.get(address))["state"] == "unasked"
    assert check(host.client.post(address))["state"] == "waiting"


def first_cases(name):
    return list(map(json.loads, (CASES / name).read_text().splitlines()[:8]))


@pytest.mark.parametrize(
    ("rules", "questions"),
    [
        ("classic", first_cases("deadwood.jsonl")),
        ("classic", first_cases("showdowns.jsonl")),
        ("eaai", first_cases("hands.jsonl")),
        ("modern", [{"hands": [WIN, {"cancelled": True}]}, {"hands": [WIN, WIN]}]),
        ("classic", [{"hands": [WIN, WIN], "scoring": "hollywood"}, {"hands": [[WIN, WIN]], "scoring": "partnership"}]),
    ],
    ids=["cards", "showdowns", "hands", "games", "variants"],
)
def test_a_judgement_has_its_type(api, check, rules, questions):
    for question in questions:
        check(api.post("/api/v1/judge/", {"question": question, "rules": rules}))


@pytest.mark.slow
@pytest.mark.needs("sandbox")
def test_the_judge_reads_a_replay_and_each_line_of_a_match_file(admin_client, check, world):  # noqa: F811
    values, _ = world
    replay = admin_client.get(f"/api/v1/duels/{values['duel']}/replays/1/1/").json()
    _, *lines = admin_client.get(f"/api/v1/tables/{values['card_table']}/download/").text.splitlines()
    for question in (replay, *map(json.loads, lines)):
        answer = check(admin_client.post("/api/v1/judge/", {"question": question}, "application/json"))
        assert answer["winner"] == question["winner"]
