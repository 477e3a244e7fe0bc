"""What the drill of one heavy user sets up and reads back. These run inside the installation, by `Rig.run`."""

import random

from django.core.management import call_command
from django.test import Client

from accounts import tokens
from accounts.models import User
from bots.competitions import duels
from bots.models import Block, Bot, Duel
from core.models import RequestKey
from jobs import deferred
from jobs.models import Worker
from league import events, leagues, links
from league.draw import entries, manual_pairings
from league.models import Fixture, Round
from sheets.models import Upload
from tests.bots.leagues import ready
from tests.kit.sources import source
from tests.sheets.importing import FINALS, take
from tests.support.site import wait_until

# It is quick through its trial and its first games, so that the referee seats it at many tables.
SLEEPER = source(
    top="import itertools, time\ndraws = itertools.count()",
    first="time.sleep(0.5 * (next(draws) > 1000))",
    more="tables = 25",
)


def _sheet(rows):
    draw = random.Random(rows)
    games = ((*draw.sample(range(200), 2), draw.randint(100, 160), draw.randint(0, 99)) for _ in range(rows))
    return "\n".join([FINALS, *("Player {},Player {},{},{}".format(*game) for game in games)]).encode()


def prepare(stored_rows, sheet_rows):
    """An account with a large league, a large sheet, twelve large fields and two bots, and a club that has a match."""
    call_command("migrate", verbosity=0)
    heavy, ann, bob = (User.objects.create_user(name) for name in ("heavy", "ann", "bob"))
    take(large := leagues.create_league("Large", organiser=heavy), _sheet(stored_rows))
    upload = Upload.objects.create(league=large, user=heavy, name="large.csv", data=_sheet(sheet_rows))
    crowd = leagues.create_league("Crowd", organiser=heavy, roster=[f"Player {number}" for number in range(128)])
    fields = [events.create_event(crowd, f"Cup {number}", format="double_round_robin") for number in range(12)]
    for event in fields:
        entries.change_field(event, arriving=list(crowd.players.all()))
    for name in ("Doze", "Nap"):
        assert ready(heavy, name, f"{SLEEPER}# {name}\n").ready
    (browser := Client()).force_login(heavy)
    club = leagues.create_league("Club", organiser=ann, roster=["Ann", "Bob"], house_rules={"target": 10_000})
    manual_pairings.add_match(events.create_event(club, "Night", format="open"), *club.players.all())
    return {
        "cookie": f"sessionid={browser.session.session_key}",
        "heavy": [tokens.issue(heavy, "drills") for _ in range(tokens.MAX_TOKENS)],
        "upload": upload.pk,
        "fields": [event.pk for event in fields],
        "card": links.link_of(club.players.first()).get_absolute_url(),
        "tokens": [tokens.issue(user, "drills") for user in (ann, bob)],
    }


def hold_the_workers():
    """Challenge with both sleeping bots, and wait until they have every slot."""
    wait_until(deferred.available)
    doze, nap = (bot.versions.get() for bot in Bot.objects.filter(owner__username="heavy"))
    for mine, other in ((doze, nap), (nap, doze)):
        duels.challenge(mine.bot.owner, mine, other, "classic", 500)
    wait_until(lambda: Block.objects.running().count() == Worker.objects.slots("matches"), what="the sleepers")


def release_the_workers():
    for duel in Duel.objects.all():
        duels.void(duel, by=None)


def stored():
    return {
        "scheduled": Fixture.objects.filter(round__status=Round.Status.SCHEDULED).count(),
        "keys": RequestKey.objects.count(),
    }
