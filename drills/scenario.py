"""What a drill sets up and reads back. These run inside the installation, by `Rig.run`."""

from datetime import datetime

from django.core.management import call_command
from django.db import transaction
from django.db.models import Count
from django.test import Client

from accounts import tokens
from accounts.models import User
from bots.competitions import duels, enrolment, tournaments
from bots.courses import contests, roster
from bots.models import Block, Contest, Duel, Fault, Run, Version
from cardroom import clocks, seating
from games.models import Game, Hand
from league import events, leagues, links, members
from league.draw import entries, manual_pairings
from league.models import Event, League
from league.standings import tables
from tests.bots.leagues import bot_league, ready
from tests.kit.sources import source
from tests.support.site import wait_until
from upcard_kit.gin.rules import PRESETS


def prepare():
    """Sixteen uploaded bots with a round open, and two people with a match to score."""
    call_command("migrate", verbosity=0)
    user = User.objects.create_superuser("driller")
    arena = bot_league(length_count=10)
    contests.change(arena, cpu_seconds=1)
    for number in range(16):
        knock = f"def knock(self, view): return deadwood(view.hand) <= {number} or view.turn > {number}"
        assert ready(user, f"Bot {number}", source(more=knock), arena).ready
    cup = events.create_event(arena, "Cup", format="swiss")
    Run.objects.create(event=cup)
    entries.seed(cup, list(arena.players.all()))
    tournaments.start(cup)
    club = leagues.create_league("Club", roster=["Ann", "Bob"], house_rules={"target": 10_000})
    match = manual_pairings.add_match(events.create_event(club, "Night", format="open"), *club.players.all()).match
    card = links.link_of(club.players.first()).get_absolute_url()
    return {"cup": cup.pk, "match": match.pk, "card": card, "token": tokens.issue(user, "drills")}


def prepare_rivals():
    call_command("migrate", verbosity=0)
    user = User.objects.create_user("author")
    for name, limit in (("Hasty", 10), ("Careful", 7)):
        assert ready(user, name, source(more=f"def knock(self, view): return deadwood(view.hand) <= {limit}")).ready
    return tokens.issue(user, "drills")


def start_version_test():
    """A long match, in many blocks, that stops at a verdict. Its seed is the same in every drill."""
    first, second = Version.objects.filter(bot__house=False).order_by("pk")
    terms = {"kind": Duel.Kind.TEST, "challenger": first.bot.owner, "block_games": 20, "margin": 0.07}
    with transaction.atomic():
        duel = duels.create_unrated(first, second, PRESETS["classic"], 1000, Contest(), **terms)
        Duel.objects.filter(pk=duel.pk).update(seed="drills")
    return duel.pk


def stored_of(pk):
    duel = Duel.objects.get(pk=pk)
    hands = Hand.objects.filter(game__match=pk).order_by("pk").values_list("game__number", "number", "moves")
    return {
        "games": list(duel.match.games.order_by("pk").values_list("number", "winner", "points_0", "points_1")),
        "hands": [(game, number, bytes(moves).hex()) for game, number, moves in hands],
        "sums": duel.sums,
        "faults": duel.faults.count(),
        "unfinished blocks": duel.blocks.filter(done=False).count(),
    }


def wait_for_a_block_ahead():
    wait_until(Block.objects.running().filter(ahead=True).exists, 60, "a worker to play ahead")


def prepare_tables():
    """Two people, and a bot of the first, who is signed in to a browser too."""
    call_command("migrate", verbosity=0)
    people = [User.objects.create_user(name) for name in ("ann", "bob")]
    (browser := Client()).force_login(people[0])
    return {
        "tokens": [tokens.issue(user, "drills") for user in people],
        "cookie": f"sessionid={browser.session.session_key}",
        "version": ready(people[0], code=source("print('I am thinking')")).pk,
    }


def prepare_club(size):
    """A club whose members all have accounts. Return their tokens, by player."""
    call_command("migrate", verbosity=0)
    club = leagues.create_league("Evening Club", roster=[f"Player {number}" for number in range(size)])
    for player in club.players.all():
        members.change_player(player, user=User.objects.create_user(f"player{player.pk}"))
    return {player.pk: tokens.issue(player.user, "drills") for player in club.players.all()}


def announce_evening(start):
    """All that the organiser does."""
    timing = {"runs_itself": True, "planned_rounds": 3, "break_minutes": 0, "no_show_minutes": 1}
    event = events.create_event(League.objects.get(), "Evening", starts_at=datetime.fromisoformat(start), **timing)
    seating.set_terms(event, {**clocks.live(), "required": True})
    return event.pk


def prepare_course(size, team):
    """A contest whose students have all taken their places. Return everyone's tokens."""
    call_command("migrate", verbosity=0)
    teacher = User.objects.create_user("teacher")
    league = contests.create("Game AI", teacher, preset="classic", public=True, admission="roster", bots_per_author=1)
    details = [(f"Student {n:02}", f"2027{n:04}", f"s{n}@example.edu", f"Team {n // team}") for n in range(size)]
    students = []
    for place in enrolment.add_students(league, details):
        roster.join(user := User.objects.create_user(f"student{place.pk}"), place.code)
        students.append(tokens.issue(user, "drills"))
    return {
        "league": league.pk,
        "slug": league.slug,
        "teacher": tokens.issue(teacher, "drills"),
        "students": students,
    }


def outcome(cup, match):
    event, blocks = Event.objects.get(pk=cup), Block.objects.filter(duel__event=cup)
    return {
        "standings": [(row.player.name, *row.record) for row in tables.event_table(event)],
        "games a match": list(
            Game.objects.filter(match__fixture__event=cup)
            .values_list("match")
            .annotate(Count("pk"))
            .values_list("pk__count", flat=True)
            .order_by()
        ),
        "bots' hands": Hand.objects.filter(game__match__fixture__event=cup).count(),
        "faults": Fault.objects.count(),
        "people's points": list(Hand.objects.filter(game__match=match).values_list("points", flat=True)),
        "workers": len(set(blocks.values_list("worker", flat=True))),
        "retried": blocks.filter(attempts__gt=1).count(),
    }
