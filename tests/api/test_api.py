import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from accounts import tokens
from bots.competitions import enrolment, tournaments
from bots.jobs import scheduler
from core.api import guards
from core.ratelimit import RateLimit
from league import challenges, events, links, sample, signups
from league.draw import manual_pairings
from league.models import Fixture
from tests.bots.classes import set_assignment
from tests.bots.leagues import bot_league, work
from tests.cardroom.callers import play_online
from tests.league.factories import CANCELLED
from tests.league.pad.late import LatePhone
from upcard.api import router


def twice(api, address, body):
    """A write, and the retry that must change nothing."""
    first, second = (api.post(f"/api/v1/{address}/", body) for _ in range(2))
    assert (first.status_code, second.status_code, first.json()) == (201, 200, second.json())
    return first.json()


def test_a_script_runs_a_league_and_retries_its_writes(api):
    league = twice(api, "leagues", {"name": "Club", "house_rules": {"gin_bonus": 20}})
    event = twice(api, "events", {"league": league["id"], "name": "Night", "format": "round_robin"})
    for name in ("Ann", "Bob"):
        twice(
            api,
            "entries",
            {"event": event["id"], "player": twice(api, "players", {"league": league["id"], "name": name})["id"]},
        )
    twice(api, "rounds", {"event": event["id"], "number": 1})
    [match] = api.get("/api/v1/matches/", {"event": event["id"], "over": False}).json()["results"]
    gin = {"knocker": 0, "knocker_deadwood": 0, "defender_deadwood": 85, "position": 1}
    hand = twice(api, f"matches/{match['id']}/hands", gin)
    assert hand["score"] == {"outcome": "gin", "winner": 0, "points": 105, "arithmetic": "20 + 85"}

    def leader():
        return api.get(f"/api/v1/events/{event['id']}/standings/").json()["results"][0]["name"]

    address = f"/api/v1/matches/{match['id']}/hands/{hand['id']}/"
    assert "now won by" in " ".join(api.put(f"{address}?preview=true", hand | {"knocker": 1}).json()["notes"])
    assert leader() == match["names"][0]
    api.put(address, hand | {"knocker": 1})
    assert leader() == match["names"][1]


def test_a_new_key_makes_a_second_of_the_same_name(api, league):
    for key in "ab":
        body = {"league": league.pk, "name": "Night"}
        assert api.post("/api/v1/events/", body, headers={"Idempotency-Key": key}).status_code == 201


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ({"knocker": 0, "knocker_deadwood": 11, "defender_deadwood": 20, "position": 1}, 409, "impossible_hand"),
        ({"cancelled": True, "position": 5}, 409, "wrong_position"),
        ({"position": 1}, 400, "invalid"),
        ([], 400, "invalid"),
        ("[" * 100_000, 400, "parse_error"),
    ],
    ids=range(5),
)
def test_every_error_has_the_same_shape(api, fixture, body, status, code):
    raw = {"content_type": "application/json"} if isinstance(body, str) else {}
    response = api.post(f"/api/v1/matches/{fixture.match_id}/hands/", body, **raw)
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
    assert response.json()["error"]["message"]


def test_a_throttle_says_when_to_come_back(api, monkeypatch):
    monkeypatch.setattr(guards, "CALLS", RateLimit("calls", 1, 60))
    response = [api.get("/api/v1/leagues/") for _ in range(2)][1]
    assert (response.status_code, response.json()["error"]["code"]) == (429, "throttled")
    assert 0 < int(response["Retry-After"]) <= 60


def test_a_players_link_needs_the_csrf_token(fixture, players):
    phone = Client(enforce_csrf_checks=True)
    phone.get(links.link_of(players[0]).get_absolute_url())
    hand = {"cancelled": True, "position": 1}
    assert phone.post(f"/api/v1/matches/{fixture.match_id}/hands/", hand, "application/json").status_code == 403


@pytest.mark.slow
def test_no_list_asks_more_of_the_database_for_a_longer_page(api, organiser):
    sample.create()
    for closed in Fixture.objects.decided().filter(event__state="finished")[:2]:
        closed.league.organisers.add(organiser)
        LatePhone(closed.home, closed).enter(CANCELLED).send()
    online = events.create_event(closed.league, "Online", format="open")
    host, *guests = closed.league.players.people().filter(active=True)[:3]
    for guest in guests:
        play_online(manual_pairings.start_match(online, host, guest))
    ladder = events.create_event(closed.league, "Spring ladder", format="challenge_ladder")
    challenger, *others = closed.league.players.people().filter(active=True)[:3]
    signups.mark_paid(ladder, paid=others)
    for other in others:
        signups.sign_up(ladder, other)
        challenges.challenge(ladder, challenger, other)
        challenges.set_free(other, True)
    arena = bot_league("random", "simple", "patient")
    arena.organisers.add(organiser)
    enrolment.add_students(arena, [("Ann",), ("Bob",)])
    tournaments.launch(arena, "Cup", format="round_robin")
    work()
    tournaments.launch(arena, "Ladder", format="ladder")
    scheduler.sweep()
    for name in ("First", "Second"):
        set_assignment(arena, name=name)
    match = api.get("/api/v1/matches/").json()["results"][0]["id"]
    for address in [
        *(prefix for prefix, rows, _ in router.registry if hasattr(rows, "list")),
        f"matches/{match}/hands",
        "leagues/sample-card-club/standings",
    ]:
        counts = []
        for size in (1, 100):
            with CaptureQueriesContext(connection) as queries:
                page = api.get(f"/api/v1/{address}/", {"page_size": size}).json()
            counts.append(len(queries))
        assert len(page["results"]) > 1, address
        assert counts[1] <= counts[0] + ("standings" in address), address


def test_every_operation_in_the_schema_describes_its_errors(client, db):
    paths = client.get("/api/schema/", {"format": "json"}).json()["paths"]
    errors = [operation["responses"]["4XX"] for path in paths.values() for operation in path.values()]
    assert {error["content"]["application/json"]["schema"]["$ref"] for error in errors} == {
        "#/components/schemas/Error"
    }


def test_the_schema_has_no_warning(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yml")
    assert "/api/v1/matches/{id}/hands/" in (tmp_path / "schema.yml").read_text()


@pytest.mark.slow
def test_the_docs_page_needs_no_other_host(live_server, page):
    page.goto(f"{live_server.url}/api/docs/")
    expect(page.get_by_text("/api/v1/assignments/").first).to_be_visible()  # It draws only the part in view.


@pytest.mark.slow
def test_schemathesis_finds_no_crash_and_no_reply_outside_the_schema(live_server, admin_user, settings, tmp_path):
    settings.UPCARD_LIMIT_FACTOR = 100
    sample.create()
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{live_server.url}/api/schema/",
        "--seed=1",
        "--max-examples=8",
    ]
    command += ["--phases=fuzzing", "--checks=not_a_server_error,response_schema_conformance,status_code_conformance"]
    command += ["--suppress-health-check=all", "--header", f"Authorization: Bearer {tokens.issue(admin_user, 'fuzz')}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr
