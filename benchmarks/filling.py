"""Made-up leagues for the service's benchmarks. These run inside an installation, by `Rig.run`."""

import time
from pathlib import Path

from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from accounts import tokens
from accounts.models import User
from bots.competitions import duels, tournaments
from bots.models import Duel, Version
from games.models import Match
from jobs import timers
from jobs.models import Timer
from jobs.tasks import wake_workers
from league.models import League
from tests.bots.leagues import bot_league, ready
from tests.support.site import wait_until
from upcard_kit.house import simple


def start() -> str:
    call_command("migrate", verbosity=0)
    return tokens.issue(User.objects.create_superuser("bencher"), "benchmarks")


def arena(bots: int) -> None:
    league, user = bot_league(), User.objects.get()
    code = Path(simple.__file__).read_text()
    for number in range(bots):
        ready(user, f"Simple {number}", code, league)


def launch(format: str, games: int, bots: int) -> int:
    league = League.objects.get(slug="arena")
    for player in league.players.order_by("pk"):
        player.active, bots = bots > 0, bots - 1
        player.save()
    return tournaments.launch(league, "Cup", format=format, length_count=games).pk


def copy_of(name: str) -> int:
    """Upload a house bot, so that it plays in the sandbox, one game at a time."""
    code = f"from upcard_kit.house.{name} import {name.title()} as House\nclass Copy(House): tables = 1"
    return int(ready(User.objects.get(), name, code).pk)


def time_match(pk: int, games: int) -> float:
    """The seconds that the running workers take over a version's match with itself, on the same deals each time."""
    version = Version.objects.get(pk=pk)
    with transaction.atomic():
        duel = duels.challenge(User.objects.get(), version, version, "classic", games)
        Duel.objects.filter(pk=duel.pk).update(seed="the same")
        wake_workers()
    started = time.perf_counter()
    wait_until(Match.objects.filter(pk=duel.pk, over=True).exists, 600)
    return time.perf_counter() - started


def set_off_periodic_timers() -> None:
    """Make them all due, and wait until the site's worker has run them."""
    timers.start_periodic()
    left = Timer.objects.filter(Q(due_at__lte=timezone.now()) | Q(leased_until__isnull=False))
    wait_until(lambda: not left.exists())


def bytes_a_hand() -> float:
    tables = ("games_hand", "games_game")
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_total_relation_size(%s) + pg_total_relation_size(%s)", tables)
        else:
            cursor.execute(
                "SELECT SUM(pgsize) FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name IN (%s, %s)", tables
            )
        size = cursor.fetchone()[0]
        cursor.execute("SELECT COUNT(*) FROM games_hand")
        return float(size / cursor.fetchone()[0])
