"""Run by today's code, on what a release left: all that its users were shown is still so, and they can go on."""

import json
import re
from pathlib import Path

from django.contrib.auth import authenticate
from django.core.management import call_command
from django.test import Client, RequestFactory

from backups import league_files
from bots.models import Duel, Fault
from cardroom.models import Table
from games.models import Game, Hand, Match
from league.draw import rounds
from league.models import Entry, Event, Fixture, League
from league.results import corrections
from league.standings import tables
from tests.bots.leagues import work
from tests.league.factories import make_event, make_fixture

shown = json.loads(Path("shown.json").read_text())


def still_says(new, old, where):
    """An answer may have gained fields."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where} has lost {key}."
            still_says(new[key], value, f"{where} {key}")
    elif isinstance(old, list):
        assert len(new) == len(old), f"{where} was {old} and is {new}."
        for place, pair in enumerate(zip(new, old, strict=True)):
            still_says(*pair, f"{where} {place}")
    elif where.endswith(" why"):  # A review's sentence is worded when it is read. Its numbers are stored.
        assert re.findall(r"\d+", new or "") == re.findall(r"\d+", old or ""), f"{where} was {old!r} and is {new!r}."
    elif where.endswith(" test") and old:  # A mistake's test accepts close calls besides the move that it demanded.
        position, _, move = old.rpartition(" == ")
        assert new.startswith(position), f"{where} was {old!r} and is {new!r}."
        assert move.strip() in new.removeprefix(position), f"{where} no longer accepts {move}."
    else:
        assert new == old, f"{where} was {old!r} and is {new!r}."


def record(league):
    """What a league's file must carry."""

    def rows(table):
        return [(row.rank, row.player.name, row.points, row.record) for row in table]

    events = Event.objects.filter(season__league=league).order_by("pk")
    fixtures = Fixture.objects.filter(event__in=events).exclude(match=None).order_by("pk")
    hands = Hand.objects.filter(game__match__fixture__in=fixtures).order_by("pk")
    card_tables = Table.objects.filter(match__fixture__in=fixtures).order_by("pk")
    return {
        "seasons": [(each.closed, rows(tables.season_table(each))) for each in league.seasons.order_by("pk")],
        "events": [rows(tables.event_table(each)) for each in events],
        "matches": [(each.match.score, each.match.refereed, corrections.history(each)) for each in fixtures],
        "hands": [(hand.facts, hand.moves and bytes(hand.moves)) for hand in hands],
        "card tables": [(each.results, [bytes(hand.moves) for hand in each.hands.all()]) for each in card_tables],
    }


def totals():
    return {model.__name__: list(model.objects.order_by("pk").values()) for model in (Duel, Match, Game, Entry)}


def json_lines(data):
    return [json.loads(line) for line in data.splitlines()]


user = authenticate(RequestFactory().post("/"), username="Émile", password="a sample password")
author = Client(SERVER_NAME="localhost", HTTP_AUTHORIZATION=f"Bearer {shown['token']}")
for path, answer in shown["answers"].items():
    still_says(author.get(f"/api/v1/{path}").json(), answer, path)
author.force_login(user)
assert "It was" in author.get(f"/matches/{shown['corrected']}/corrections/").text
match_file = author.get(f"/duels/{shown['duel']}/match.jsonl").getvalue()
still_says(json_lines(match_file), json_lines(Path("match.jsonl").read_bytes()), "The match file")
address, package = shown["source"]
assert author.get(address).getvalue().hex() == package

# The upgrade has left nothing for `rebuild` to do.
duel, migrated = Duel.objects.get(pk=shown["duel"]), totals()
assert duel.won_first_only + duel.won_second_only > 0
call_command("rebuild")
still_says(totals(), migrated, "After rebuilding,")

phone = Client(SERVER_NAME="localhost")
for path, players in shown["embeds"].items():
    table = phone.get(path)
    assert re.findall(r'href="(/players/\d+/)"', table.text) == players != []
    assert "X-Frame-Options" not in table
link, name = shown["card"]
page = phone.get(link, follow=True)
assert (page.status_code, name in page.text) == (200, True)
assert phone.get(f"/matches/{shown['corrected']}/pad/").status_code == 200

club = League.objects.get(slug="sample-card-club")
pair = list(club.players.all()[:2])
assert make_fixture(make_event(club, pair, hidden=True), *pair).match_id > shown["last_match"]
Event.objects.latest("pk").delete()

for path in Path().glob("*.upcard"):
    with path.open("rb") as file:
        still_says(record(league_files.load_league(file)), record(League.objects.get(slug=path.stem)), path.name)

work()
match = Duel.objects.get(pk=shown["waiting"]).match
assert match.over
assert match.game_count == 2
assert match.hand_count > 0
assert list(Fault.objects.values_list("reason")) == []

if "in_play" in shown:
    download = author.get(f"/api/v1/tables/{shown['ended']}/download/").getvalue()
    still_says(json_lines(download), json_lines(Path("table.jsonl").read_bytes()), "The card table's file")
    table = shown["answers"][f"tables/{shown['in_play']}/"]
    move = table["legal_moves"][0] | {"moment": table["moment"]}
    moved = author.post(f"/api/v1/tables/{shown['in_play']}/moves/", move, "application/json")
    assert moved.status_code == 200, moved.text
    assert moved.json()["moment"] > table["moment"]
    for bearer, then in shown["seats"].items():
        address, member = f"/api/v1/tables/{then['id']}/", Client(SERVER_NAME="localhost", HTTP_AUTHORIZATION=bearer)
        now = member.get(address).json()
        still_says(now, {name: then[name] for name in ("seat", "over", "view", "legal_moves")}, "A member's seat")
        assert author.get(address).json()["view"]["hand"] == [], "The organiser sees a member's cards."
        if now["legal_moves"]:
            mover, move = member, now["legal_moves"][0] | {"moment": now["moment"]}
    moved = mover.post(f"{address}moves/", move, "application/json")
    assert moved.status_code == 200, moved.text
    assert rounds.open_next_round(Event.objects.get(pk=shown["open_bracket"])).fixtures.in_play().count() == 2
