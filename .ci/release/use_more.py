"""Run by 8d86ee3 after use.py: the kinds of event and the card tables that 472c146 did not have."""

import json
from pathlib import Path
from unittest import mock

from bots.work import leases
from django.test import Client
from league.scoring import results

from accounts import tokens
from accounts.models import User
from cardroom import clocks, dealing, seating
from cardroom.models import Table
from league import clubs, events
from league.draw import by_hand, entries, partnering, rounds
from league.models import Event, Fixture
from league.standings import ratings
from reviews import work
from reviews.models import Review
from upcard_kit.gin.scoring import HandFacts
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import next_move

shown = json.loads(Path("shown.json").read_text())
client = Client(SERVER_NAME="localhost", HTTP_AUTHORIZATION=f"Bearer {shown['token']}")
user = User.objects.get(username="Émile")
league = clubs.create_league("Sample Formats", organiser=user, roster=["Ann", "Bob", "Cy", "Di", "Ed"], sample=True)
ann, bob, cy, di, ed = people = list(league.players.order_by("name"))


def start(name, players, **settings):
    event = events.create_event(league, name, **settings)
    entries.seed(event, players)
    return event


def enter(fixture, *hands, **options):
    """Each hand is the seat that won it, and its points."""
    for seat, points in hands:
        results.record_hand(fixture, HandFacts(winner=seat, points=points), by=user, **options)


def play_round(event):
    for fixture in rounds.open_next_round(event).fixtures.in_play().for_display().order_by("table"):
        winner = (fixture.table + fixture.round.number) % 2
        enter(fixture, (1 - winner, 10 + fixture.table), (winner, 100 + fixture.round.number))


def finish(event):
    while not rounds.why_no_more(event):
        play_round(event)
    events.finish_event(event)


def play(table, until):
    while not (table.over or until(table)):
        dealing.play(table, [next_move("simple", table.game.hand)])
    return table


finish(round_robin := start("Round robin", people, format="round_robin"))
assert round_robin.fixtures.filter(away=None).count() == 5
finish(bracket := start("Bracket", people, format="double_knockout"))
play_round(deserted := start("Bracket with a leaver", people[:4], format="knockout", third_place=True))
entries.withdraw(deserted, deserted.fixtures.get(table=1).winner)
finish(deserted)
clubs.roll_over(league, "Next")
assert league.seasons.filter(closed=True).count() == 1

play_round(open_bracket := start("Bracket in play", people, format="knockout"))

ladder = start("Ladder", people, format="challenge_ladder")
for challenger, holder, winner in ((ed, ann, 0), (di, bob, 1), (cy, ann, 0)):
    enter(by_hand.start_match(ladder, challenger, holder), (winner, 100))

busy = start("Ladder with two tables", people, format="challenge_ladder")
for winner in (ann, bob, cy, ed):
    enter(by_hand.start_match(busy, winner, di), (0, 100))
enter(slow := by_hand.start_match(busy, bob, cy), (0, 10))
enter(by_hand.start_match(busy, cy, ann), (0, 100))
enter(slow, (0, 100))
enter(by_hand.start_match(busy, ed, ann), (0, 10))
entries.withdraw(busy, ann)
enter(by_hand.start_match(busy, di, cy), (0, 100))

hollywood = by_hand.add_match(start("Hollywood", [ann, bob], format="open", length_kind="hollywood"), ann, bob)
enter(hollywood, (0, 30), (1, 20), (0, 40), (0, 35), (1, 45), (0, 28), (1, 60), (1, 42))

partners = events.create_event(league, "Partners", partners="drawn")
entries.change_field(partners, arriving=people[:4])
entries.seed(partners, [partnering.join(partners, ann, bob), partnering.join(partners, cy, di)])
doubles = rounds.open_next_round(partners).fixtures.for_display().get()
enter(doubles, (0, 12), (0, 40), (1, 9), table=0)
enter(doubles, (1, 10), (0, 31), table=1)

# Fixed cards, as after some deals the release words a review in a way that its own numbers do not bear out.
mock.patch.object(Seed, "fresh", return_value=Seed(b"5" * 32)).start()
online = by_hand.add_match(start("Online", [cy, di], format="open", house_rules={"target": 25}), cy, di)
seating.set_terms(online.event, clocks.live())
seating.sit_at_match(online, 0)
ended = play(seating.sit_at_match(online, 1), lambda table: False)
review = f"reviews/{online.match_id}/1/"
assert client.post(f"/api/v1/{review}").status_code == 202
work.review(leases.claim(Review.objects.all()))  # Only this job, as a duel must be left waiting.

opened = client.post("/api/v1/tables/", {"opponent": "simple", "house_rules": {"target": 500}}, "application/json")
assert opened.status_code == 201, opened.text
in_play = play(Table.objects.get(key=opened.json()["id"]), lambda table: table.last_hand and table.turn == 0)
ratings.refresh(league)

# Two members in the middle of a hand. They have a league of their own, as a league's file cannot carry such a table.
away = clubs.create_league("Sample Online", organiser=user, roster=["Flo", "Gus"], sample=True)
members = list(away.players.order_by("name"))
for member in members:
    member.user = User.objects.create_user(member.name)
    member.save()
entries.seed(evening := events.create_event(away, "Evening", format="open"), members)
seating.set_terms(evening, clocks.live())
seating.sit_at_match(begun := by_hand.add_match(evening, *members), 0)
at_play = play(seating.sit_at_match(begun, 1), lambda table: table.last_hand and table.game.hand.turns == 2)
shown["seats"] = {}
for member in members:
    bearer = f"Bearer {tokens.issue(member.user, 'sample')}"
    shown["seats"][bearer] = client.get(f"/api/v1/tables/{at_play.key}/", HTTP_AUTHORIZATION=bearer).json()
    assert len(shown["seats"][bearer]["view"]["hand"]) >= 10

own = Event.objects.filter(season__league=league)
matches = Fixture.objects.filter(event__in=own).exclude(match=None).values_list("match", flat=True)
paths = [f"leagues/{league.slug}/", f"ratings/?league={league.pk}", review]
paths += [f"events/{event.pk}/{part}" for event in own for part in ("", "standings/")]
paths += [f"seasons/{season.pk}/{part}" for season in league.seasons.all() for part in ("", "standings/")]
paths += [f"matches/{match}/{part}" for match in matches for part in ("", "hands/")]
paths += [f"brackets/{event.pk}/" for event in (bracket, open_bracket)]
paths += [f"tables/{table.key}/" for table in (ended, in_play)]
for path in paths:
    answer = client.get(f"/api/v1/{path}")
    assert answer.status_code == 200, (path, answer.text)
    shown["answers"][path] = answer.json()
for table in (ended, in_play):
    del shown["answers"][f"tables/{table.key}/"]["clocks"]  # They run.
assert shown["answers"][review]["players"]
shown |= {"in_play": in_play.key, "ended": ended.key, "open_bracket": open_bracket.pk}
Path("table.jsonl").write_bytes(client.get(f"/api/v1/tables/{ended.key}/download/").getvalue())
Path("shown.json").write_text(json.dumps(shown))
