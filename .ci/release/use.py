"""Run by a release: use it as a club and a bot's author would, and write down what they were shown."""

import json
import os
import re
import sys
from pathlib import Path

from bots.work import playing, sweeping, validating
from django.db import connection
from django.test import Client

from accounts import tokens
from accounts.models import User
from bots import uploading
from bots.models import Duel
from games.models import Hand
from league import clubs, events, links, members, sample
from league.models import Event, Fixture

OLDEST = os.environ["RELEASE"] == "472c146"
if OLDEST:
    from bots.arena.packaging.packages import Upload
    from bots.contests import add_students
    from games.gin.scoring import HandFacts

    from bots import contests, duelling, entering, tournaments
    from league import pairings, results
else:
    from bots.competitions.roster import add_students
    from league.scoring import results

    from bots.competitions import contests, duelling, entering, tournaments
    from league.draw import by_hand as pairings
    from upcard_kit.arena.packaging.packages import Upload
    from upcard_kit.gin.scoring import HandFacts

assert Path(clubs.__file__).is_relative_to(sys.prefix), "This is not the release's code."

BOT = b"""
from bots.kit import Bot, deadwood
from games.gin.cards import Card

class Mine(Bot):
    def take_discard(self, view):
        assert isinstance(view.hand[0], Card)
        return deadwood([*view.hand, view.top_discard]) < deadwood(view.hand)

    def discard(self, view) -> Card:
        choices = [card for card in view.hand if card is not view.taken]
        return min(choices, key=lambda card: deadwood([other for other in view.hand if other != card]))

    def knock(self, view):
        return True
"""
if not OLDEST:  # Its sandbox let a bot read the house bots.
    BOT += b"import bots.house.simple\nassert issubclass(bots.house.simple.Simple, Bot)\n"


def work():
    sweeping.tend_all()
    while validating.validate_next() or playing.play_next():
        sweeping.tend_all()


user = User.objects.create_user("Émile", password="a sample password")
sample.NIGHTS_A_SEASON = 1
club = sample.create()
clubs.appoint(club, user)
played = Fixture.objects.filter(match__over=True, match__hand_count__gt=2, event__format="swiss").order_by("-pk")
corrected, shortened, voided = played[:3]
hands = Hand.objects.order_by("pk")
results.correct_hand(
    corrected, hands.filter(game__match=corrected.match).last(), HandFacts(winner=0, points=99), by=user
)
results.delete_hand(shortened, hands.filter(game__match=shortened.match).first(), by=user)
results.void(voided, by=user)
card = links.link_of(corrected.players[0])

arena = contests.create("Sample Class", user, preset="classic", public=True)
clubs.change_league(arena, length_count=2)
add_students(arena, [("Zoë", "s1")])
simple = entering.house_bots().get(name="simple")
entering.enter(simple, arena)
version = uploading.submit_bot(user, "Mine", Upload("bot.py", BOT), league=arena)
work()
version.refresh_from_db()
assert version.ready, version.validation.problem
duel = duelling.challenge(user, version, simple.versions.get(), "classic", 20)
Duel.objects.filter(pk=duel.pk).update(seed="5" * 64)  # Under which the two split some pairs of games.
tournaments.launch(arena, "Cup", format="round_robin")
work()
waiting = duelling.challenge(user, version, simple.versions.get(), "classic", 2)

if OLDEST and connection.vendor == "sqlite":  # What PostgreSQL would have refused.
    User.objects.create_user("émile")
    members.add_player(club, "Émile")
    events.create_event(clubs.create_league("Sample Marathon"), "Long", format="swiss", planned_rounds=40_000)

# The newest match is deleted, and only its history remembers its id.
mistake = pairings.add_match(events.create_event(club, "Make-ups", format="open"), *corrected.players)
last_match = mistake.match_id
pairings.unpair(mistake)

token = tokens.issue(user, "sample")
client = Client(SERVER_NAME="localhost", HTTP_AUTHORIZATION=f"Bearer {token}")
paths = [f"leagues/{league.slug}/" for league in (club, arena)]
paths += [f"events/{pk}/standings/" for pk in Event.objects.values_list("pk", flat=True)]
paths += [f"seasons/{season.pk}/standings/" for season in club.seasons.all()]
paths += [f"matches/{each.match_id}/{part}" for each in (corrected, shortened, voided) for part in ("", "hands/")]
paths += [f"versions/{version.pk}/", f"duels/{duel.pk}/", f"duels/{duel.pk}/replays/1/1/"]
answers = {path: client.get(f"/api/v1/{path}") for path in paths}
assert {answer.status_code for answer in answers.values()} == {200}, answers

client.force_login(user)
embeds = [
    re.search(r'iframe src="http://localhost(\S+)"', client.get(page, follow=True).text)[1]
    for page in (f"/leagues/{club.slug}/season/", f"/events/{corrected.event_id}/")
]
assert f"/p/{card.code}/" in client.get(f"/leagues/{club.slug}/manage/cards/").text
Path("match.jsonl").write_bytes(b"".join(client.get(f"/duels/{duel.pk}/match.jsonl")))
source = f"{version.get_absolute_url()}source/"
shown = {
    "token": token,
    "answers": {path: answer.json() for path, answer in answers.items()},
    "embeds": {path: re.findall(r'href="(/players/\d+/)"', client.get(path).text) for path in embeds},
    "card": [f"/p/{card.code}/", card.player.name],
    "corrected": corrected.match_id,
    "duel": duel.pk,
    "source": [source, client.get(source).getvalue().hex()],
    "waiting": waiting.pk,
    "last_match": last_match,
}
Path("shown.json").write_text(json.dumps(shown))
