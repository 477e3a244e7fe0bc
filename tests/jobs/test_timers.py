from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from bots.competitions import tournaments
from bots.models import Block
from jobs import scheduler, tasks, timers, uptime
from jobs.models import Heartbeat, Outage, Timer
from jobs.timers import Kind, set_timer
from league.models import Rating
from league.results import writes
from tests.bots.leagues import bot_league
from tests.support.jobs import run_next_job
from tests.support.timers import fire_timers
from upcard import wiring

pytestmark = pytest.mark.django_db

MINUTE = timedelta(minutes=1)


@pytest.fixture
def kind(monkeypatch):
    return lambda run, **options: monkeypatch.setitem(wiring.TIMERS, "test", Kind(run, **options))


@pytest.fixture
def fired(kind):
    kind((keys := []).append)
    return keys


def test_a_timer_fires_once_at_its_time(fired, time_machine):
    set_timer("test", 7, timezone.now() + MINUTE)
    assert fire_timers() == 0
    time_machine.move_to(timezone.now() + MINUTE)
    fire_timers()
    assert fired == [7]


@pytest.mark.parametrize("minutes", [(1, 5), (5, 1)])
def test_the_earlier_of_two_times_stands(minutes):
    now = timezone.now()
    for each in minutes:
        set_timer("test", 7, now + each * MINUTE)
    assert Timer.objects.get().due_at == now + MINUTE


def test_a_timer_is_rolled_back_with_its_reason():
    with transaction.atomic():
        set_timer("test", 7)
        transaction.set_rollback(True)
    assert not Timer.objects.exists()


def test_a_function_says_when_to_look_again(kind):
    again = timezone.now() + MINUTE
    kind(lambda key: again)
    set_timer("test", 7)
    fire_timers()
    assert Timer.objects.get().due_at == again


def test_a_timer_that_is_set_while_it_runs_fires_afterwards(kind):
    taken_meanwhile = []

    def run(key):
        if not taken_meanwhile:
            set_timer("test", key)
            taken_meanwhile.append(timers.fire_next())

    kind(run)
    set_timer("test", 7)
    assert fire_timers() == 2
    assert taken_meanwhile == [False]


def test_a_dead_workers_timer_fires_when_its_lease_runs_out(fired, time_machine):
    set_timer("test", 7)
    timers._claim(timezone.now())
    tasks.tidy()
    assert fire_timers() == 0
    time_machine.move_to(timezone.now() + MINUTE)
    fire_timers()
    assert fired == [7]


def test_a_timer_that_fails_is_tried_again_and_holds_up_no_other(kind):
    kind(lambda key: 1 / (key - 1) and None)
    for key in (1, 2):
        set_timer("test", key)
    tasks.fire_timers()
    assert list(Timer.objects.exclude(due_at=None).values_list("key", "failures")) == [(1, 1)]


def test_the_scheduler_wakes_a_worker_until_the_timer_is_claimed(fired, monkeypatch):
    sent = []
    monkeypatch.setattr(scheduler, "send_on_commit", lambda task, **options: sent.append(task))
    set_timer("test", 7)
    for step in (scheduler.wake_for_timers, scheduler.wake_for_timers, fire_timers, scheduler.wake_for_timers):
        step()
    assert sent == [tasks.fire_timers] * 2


def test_every_periodic_timer_runs_and_is_set_again():
    timers.start_periodic()
    fire_timers()
    periodic = {name for name, kind in wiring.TIMERS.items() if kind.every}
    assert set(Timer.objects.exclude(due_at=None).values_list("kind", flat=True)) == periodic


def test_a_result_is_rated_by_its_leagues_timer(fixture):
    fire_timers()
    writes.record_all_totals(fixture, [(100, 50)], by="Ann")
    fire_timers()
    assert Rating.objects.count() == 2


@pytest.mark.parametrize("format", ["swiss", "ladder"])
def test_timers_alone_move_an_event_of_bots_on_and_then_rest(format):
    tournaments.launch(bot_league("random", "simple", "patient"), "Cup", format=format, length_count=2)
    fire_timers()
    first = Block.objects.count()
    for _ in range(first):
        run_next_job()
    fire_timers()
    assert Block.objects.count() > first > 0


def test_a_late_heartbeat_records_an_outage(time_machine):
    time_machine.move_to(began := timezone.now(), tick=False)
    uptime.beat()
    time_machine.shift(5 * MINUTE)
    assert uptime.downtime(began) == 5 * MINUTE
    uptime.beat()
    assert uptime.downtime(began) == 5 * MINUTE
    assert uptime.downtime(began + MINUTE) == 4 * MINUTE


def test_a_slow_heartbeat_is_no_outage(time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    uptime.beat(uptime.SLOW)
    time_machine.shift(uptime.SLOW)
    uptime.beat()
    assert not Outage.objects.exists()


def test_an_allowance_is_not_over_until_a_heartbeat_has_passed_its_end():
    now = timezone.now()
    Heartbeat.objects.create(at=now - 2 * uptime.QUICK, next_by=now + MINUTE)
    assert uptime.not_over_until(now - MINUTE, MINUTE - uptime.QUICK) > now
    uptime.beat()
    assert uptime.not_over_until(now - MINUTE, MINUTE - uptime.QUICK) is None


def test_slowing_the_heartbeat_is_no_outage(later):
    uptime.beat()
    later(seconds=1)
    uptime.beat(uptime.SLOW)
    later(seconds=10)
    uptime.beat(uptime.SLOW)
    assert not Outage.objects.exists()
