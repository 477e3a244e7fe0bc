"""Made-up leagues for the service's benchmarks. These run inside an installation, by `Rig.run`."""

import random
from datetime import date, timedelta
from pathlib import Path

from django.core.management import call_command
from django.db import connection, transaction

from accounts import tokens
from accounts.models import User
from bots.competitions import tournaments
from games import bulk
from games.lengths import Length
from games.models import Game
from games.writing import new_match
from league import clubs, events
from league.models import Entry, Fixture, League, Round
from league.standings import ratings
from league.standings.settling import settle
from tests.bots.leagues import bot_league, ready
from upcard_kit.gin.scoring import HandFacts
from upcard_kit.house import simple

EVENTS, ROUNDS = 10, 20
luck = random.Random(1)


def start() -> str:
    call_command("migrate", verbosity=0)
    return tokens.issue(User.objects.create_superuser("bencher"), "benchmarks")


def club(size: int) -> None:
    """A season of ten Swiss events of twenty rounds, with ten hands a match: 100 matches for each player."""
    league = clubs.create_league("Big", roster=[f"Player {number}" for number in range(size)])
    players, rules = list(league.players.values_list("pk", flat=True)), league.rules
    for month in range(EVENTS):
        with transaction.atomic():
            event = events.create_event(league, f"Event {month}", date=date.today() - timedelta(days=365 - 36 * month))
            Entry.objects.bulk_create(Entry(event=event, player_id=player) for player in players)
            for number in range(1, ROUNDS + 1):
                round = Round.objects.create(event=event, number=number, status=Round.Status.FINISHED)
                luck.shuffle(players)
                matches = [(new_match(rules, Length()), [_game()]) for _ in range(size // 2)]
                for match, _ in matches:
                    match.played_on = event.date + timedelta(days=number)
                    vars(match)["rules"] = rules
                bulk.create_matches(matches)
                Fixture.objects.bulk_create(
                    Fixture(event=event, round=round, table=table, home_id=home, away_id=away, match=match)
                    for table, (match, _), home, away in zip(
                        range(1, size), matches, players[::2], players[1::2], strict=False
                    )
                )
            settle(event)
    ratings.refresh(league)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE" if connection.vendor == "postgresql" else "PRAGMA optimize")


def _game() -> bulk.PlayedGame:
    hands = [HandFacts(luck.randrange(2), 5, luck.randint(6, 15)) for _ in range(9)]
    return bulk.PlayedGame(Game(number=1), [*hands, HandFacts(luck.randrange(2), 0, 80)])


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
