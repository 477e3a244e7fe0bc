"""Worker processes that sleep where they would play, and then store a ready-made block. This runs by `Rig.run`."""

import multiprocessing
import random
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any
from unittest import mock

from django.db import connection, transaction

from accounts.models import User
from bots.competitions import tournaments
from bots.jobs import capabilities, scheduler
from bots.models import Block, Duel, Fingerprint
from jobs import tasks
from jobs.models import Worker
from league.models import Event, League
from tests.bots.classes import hand_in
from tests.bots.leagues import bot_league
from upcard_kit.arena import blocks
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

SECONDS_A_BLOCK = 12
"""Slow enough for two cores to do the storing of a hundred workers, so that a wait for a core is not timed."""


def enter(bots: int) -> None:
    league = bot_league()
    for number in range(bots):
        hand_in(User.objects.create(username=f"author{number}"), league, name=f"Bot {number}")


def play(workers: int, events: int, games: int) -> tuple[int, float, list[float]]:
    """Return how many blocks were stored, in how many seconds, and the milliseconds of each hold of the lock."""
    ready_made = blocks.play_block(Terms((Contestant("simple"),) * 2, Rules(), Seed.fresh()), range(1, 101))

    def pretend(terms: Terms, numbers: range, heartbeat: Callable[[], object], **options: object) -> Any:
        for _ in range(SECONDS_A_BLOCK):
            time.sleep(1)
            heartbeat()
        return replace(ready_made, games=[replace(ready_made.games[n % 100 - 1], number=n) for n in numbers])

    for number in range(events):
        tournaments.launch(League.objects.get(), f"Cup {number}", format="swiss", planned_rounds=1, length_count=games)
    scheduler.advance(Event.objects.latest("pk"))  # It asks for the bots' fingerprints, which would really be played.
    Fingerprint.objects.update(done=True)
    Worker.objects.all().delete()
    Worker.objects.create(name="simulated", queues="matches", slots=workers)
    capabilities.runnable()  # Once, and not in each process.
    before, started = Block.objects.filter(done=True).count(), time.perf_counter()
    connection.close()
    with mock.patch.object(blocks, "play_block", pretend), multiprocessing.get_context("fork").Pool(workers) as pool:
        held = [ms for own in pool.map(_work, range(workers), chunksize=1) for ms in own]
    seconds = time.perf_counter() - started
    assert not Duel.objects.in_play().exists()
    return Block.objects.count() - before, seconds, held


def _work(number: int) -> list[float]:
    """Take jobs as a real worker does, and time the league's lock from when it is granted to the commit."""
    held: list[float] = []
    since: list[float] = []

    def watch(execute: Callable[..., object], sql: str, *rest: object) -> object:
        result = execute(sql, *rest)
        if sql.startswith('UPDATE "league_league"') and not since:
            since.append(time.perf_counter())
            transaction.on_commit(lambda: held.append(1000 * (time.perf_counter() - since.pop())))
        return result

    time.sleep(random.Random(number).uniform(0, SECONDS_A_BLOCK))
    with connection.execute_wrapper(watch):
        tasks.take_jobs()
    connection.close()
    return held
