"""Made-up leagues for the service's benchmarks. These run inside an installation, by `Rig.run`."""

from pathlib import Path

from django.core.management import call_command
from django.db import connection

from accounts import tokens
from accounts.models import User
from bots.competitions import tournaments
from league.models import League
from tests.bots.leagues import bot_league, ready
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
