"""The writes that `locks` measures. These run inside an installation, by `Rig.run`."""

import time
from collections.abc import Callable
from typing import Any

from django.db import connection, transaction

from benchmarks import big_club
from league import events, leagues, members, merges
from league.draw import entries, manual_pairings, rounds
from league.models import Event, League, Player
from league.results import endings, writes
from league.standings import ratings
from upcard_kit.gin.scoring import HandFacts


class Holds(list[tuple[str, float, int]]):
    """Each piece of work, with the CPU time and the queries of its longest transaction."""

    def time(self, name: str, work: Callable[[], Any]) -> Any:
        holds, queries = [(0.0, 0)], [0]

        def watch(execute: Callable[..., Any], *query: Any) -> Any:
            if connection.in_atomic_block and not connection.run_on_commit:
                began, before = time.process_time(), queries[0]
                transaction.on_commit(lambda: holds.append((time.process_time() - began, queries[0] - before)))
            queries[0] += 1
            return execute(*query)

        with connection.execute_wrapper(watch):
            answer = work()
        self.append((name, *max(holds)))
        return answer


def _field(size: int, format: str) -> tuple[Event, list[Player]]:
    league = leagues.create_league("Big", roster=[f"Player {number}" for number in range(size)])
    event, players = events.create_event(league, "Event", format=format), list(league.players.all())
    entries.change_field(event, arriving=players)
    return event, players


def round_robin() -> Holds:
    held, (event, players) = Holds(), _field(128, "double_round_robin")
    round = held.time("scheduling a double round robin of 128", lambda: rounds.open_next_round(event))
    held.time("withdrawing from it", lambda: entries.withdraw(event, players[0]))
    held.time("swapping two of its players", lambda: manual_pairings.swap(round, players[1], players[2]))
    held.time("changing its rules", lambda: leagues.change_league(event.league, preset="modern", length_count=3))
    namesake = members.add_player(event.league, "Namesake")
    held.time("merging one of its players", lambda: merges.merge_players(namesake, players[3]))
    held.time("deleting it", lambda: events.delete_event(event))
    return held


def swiss() -> Holds:
    held, (event, _) = Holds(), _field(1024, "swiss")
    for fixture in rounds.open_next_round(event).fixtures.for_display():
        writes.record_hand(fixture, HandFacts(winner=0, points=10), by=None)
    held.time("calling time on 512 tables", lambda: endings.call_time(event))
    round = held.time("pairing a Swiss round of 1,024", lambda: rounds.open_next_round(event))
    held.time("unpairing it", lambda: manual_pairings.unpair_round(round))
    rounds.open_next_round(event)
    held.time("starting a new season over it", lambda: leagues.roll_over(event.league, "Next"))
    return held


def open_play() -> Holds:
    held, league = Holds(), leagues.create_league("Big")
    names = [f"Player {number}" for number in range(members.MAX_PLAYERS)]
    players = held.time("adding 10,000 members", lambda: members.add_players(league, names))
    event = events.create_event(league, "Event", format="open")
    held.time("entering them all", lambda: entries.change_field(event, arriving=players))
    held.time("withdrawing them all", lambda: entries.change_field(event, leaving=players))
    held.time("deleting their league", lambda: leagues.delete_league(league))
    return held


def large_league() -> Holds:
    big_club.fill(1000)
    held, league = Holds(), League.objects.get()
    held.time("storing the ratings of 1,000 players", lambda: ratings.refresh(league))
    namesake, player = members.add_player(league, "Namesake"), league.players.earliest("pk")
    held.time("merging a player with 200 matches", lambda: merges.merge_players(namesake, player))
    held.time("closing a season of 100,000 matches", lambda: leagues.roll_over(league, "Next"))
    held.time("deleting a league of a million hands", lambda: leagues.delete_league(league))
    return held
