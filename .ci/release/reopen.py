"""Run by today's code, on what use.py left: all that its users were shown is still so, and they can go on."""

import json
import re
from pathlib import Path

from django.contrib.auth import authenticate
from django.test import Client, RequestFactory

from backups import league_files
from bots.models import Duel, Fault
from games.models import Hand
from league.models import Event, Fixture, League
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
    else:
        assert new == old, f"{where} was {old!r} and is {new!r}."


def record(league):
    events = Event.objects.filter(season__league=league).order_by("pk")
    fixtures = Fixture.objects.filter(event__in=events).exclude(match=None).order_by("pk")
    hands = Hand.objects.filter(game__match__fixture__in=fixtures).order_by("pk")
    return (
        [[(row.rank, row.player.name, row.points, row.record) for row in tables.event_table(each)] for each in events],
        [(hand.facts, hand.moves and bytes(hand.moves)) for hand in hands],
        [(fixture.match.refereed, corrections.history(fixture)) for fixture in fixtures],
    )


user = authenticate(RequestFactory().post("/"), username="Émile", password="a sample password")
author = Client(SERVER_NAME="localhost", HTTP_AUTHORIZATION=f"Bearer {shown['token']}")
for path, answer in shown["answers"].items():
    still_says(author.get(f"/api/v1/{path}").json(), answer, path)
author.force_login(user)
assert "It was" in author.get(f"/matches/{shown['corrected']}/corrections/").text
lines = b"".join(author.get(f"/duels/{shown['duel']}/match.jsonl")).splitlines()
still_says(list(map(json.loads, lines)), list(map(json.loads, Path("match.jsonl").read_bytes().splitlines())), "match")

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

for slug in ("sample-card-club", "sample-class"):
    with Path(f"{slug}.upcard").open("rb") as file:
        still_says(list(record(league_files.load_league(file))), list(record(League.objects.get(slug=slug))), slug)

work()
match = Duel.objects.get(pk=shown["waiting"]).match
assert (match.over, match.game_count, match.hand_count > 0, Fault.objects.count()) == (True, 2, True, 0)
