"""A real `upcard worker`, stopped and frozen."""

import os
import signal
import subprocess
from contextlib import suppress

import pytest
from celery import current_app
from django.db import connection, transaction

from bots.competitions import tournaments
from bots.courses import contests
from bots.models import Block, Duel
from jobs import scheduler, tasks
from league.models import Event
from tests.bots.leagues import bot_league
from tests.support.site import CHECKOUT, UPCARD, wait_until


@pytest.fixture
def start_worker(site_environment, tmp_path):
    workers = []

    def start(method="fork", **variables):
        (tmp_path / "pooled.py").write_text(
            f"from tests.support.served_settings import *\nCELERY_WORKER_POOL_START_METHOD = {method!r}\n"
        )
        paths = os.pathsep.join([str(tmp_path), str(CHECKOUT)])
        env = site_environment | {"DJANGO_SETTINGS_MODULE": "pooled", "PYTHONPATH": paths} | variables
        workers.append(subprocess.Popen([*UPCARD, "worker", "matches"], env=env, cwd=CHECKOUT, start_new_session=True))
        tasks.take_jobs.apply_async(queue="matches")
        return workers[-1]

    yield start
    for worker in workers:
        with suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)
        worker.wait()


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.slow
def test_a_worker_that_is_stopped_hands_back_its_block_however_its_pool_was_started(start_worker, method):
    league = bot_league("shark", "patient")
    contests.change(league, block_games=1000)
    tournaments.launch(league, "Cup", format="round_robin", length_count=1000)
    worker = start_worker(method, UPCARD_BLOCK_SECONDS="600")
    wait_until(Block.objects.running().exists)
    worker.terminate()
    assert worker.wait(60) == 0
    assert set(Block.objects.values_list("lease", "attempts")) == {(None, 0)}
    assert Duel.objects.get().match.game_count == 0


@pytest.mark.slow
def test_a_worker_goes_on_after_its_idle_processes_are_killed(start_worker):
    league = bot_league("random", "simple")
    tournaments.launch(league, "Cup", format="round_robin", length_count=2)
    worker = start_worker()
    wait_until(lambda: Event.objects.get().finished, what="the first event")
    for pid in subprocess.check_output(["pgrep", "-P", str(worker.pid)]).split():
        os.kill(int(pid), signal.SIGKILL)
    second = tournaments.launch(league, "Plate", format="round_robin", length_count=2)

    def replacement_plays():
        scheduler.wake_for_jobs()
        return Event.objects.get(pk=second.pk).finished

    wait_until(replacement_plays)


@pytest.mark.needs("postgres")
def test_postgresql_unlocks_the_league_of_a_worker_that_froze_while_storing(start_worker):
    def someone_waits_for_us():
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))")
            return cursor.fetchone()

    league = tournaments.launch(bot_league("random", "simple"), "Cup", format="round_robin").league
    with transaction.atomic():
        league.lock()
        worker = start_worker(UPCARD_LEASE_SECONDS="3")
        wait_until(someone_waits_for_us)
        os.killpg(worker.pid, signal.SIGSTOP)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL lock_timeout = '60s'")
        league.lock()
    os.killpg(worker.pid, signal.SIGCONT)
    wait_until(lambda: Duel.objects.get().match.over, what="the worker to store its block after all")
    assert Block.objects.get().attempts == 1


@pytest.mark.slow
def test_a_message_for_a_task_that_no_longer_exists_is_dropped(start_worker):
    tournaments.launch(bot_league("random", "simple"), "Cup", format="round_robin")
    current_app.send_task("bots.tasks.play", queue="matches", expires=60)
    worker = start_worker()
    wait_until(lambda: Duel.objects.get().match.over, what="the match to be played")
    worker.terminate()
    assert worker.wait(60) == 0
    with current_app.connection_for_write() as broker:
        assert not broker.default_channel.queue_purge("matches")
