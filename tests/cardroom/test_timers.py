"""What happens at a table when nobody asks for it. Only the timers that the product has set are fired."""

from datetime import timedelta

import pytest
from django.utils import timezone

from cardroom import clocks, seating
from cardroom.models import Table
from jobs import timers
from jobs.models import Timer
from league.models import Notice
from league.results import writes
from tests.cardroom.callers import play_until, sit
from tests.support.timers import fire_timers


@pytest.fixture
def slow_game(pair, fixture):
    seating.set_terms(fixture.event, clocks.slow(1))
    sit(pair, fixture)
    fire_timers()
    return pair


def test_a_slow_clock_runs_out_by_itself(slow_game, time_machine):
    time_machine.move_to(Table.objects.get().due_at + timedelta(seconds=1))
    fire_timers()
    assert Table.objects.get().ending == "time"


def test_a_move_that_is_due_again_is_told_after_a_pause(slow_game, time_machine):
    first = Table.objects.get().turn
    for seat in (1 - first, first):
        play_until(slow_game, lambda table: table.turn == seat)  # noqa: B023
        fire_timers()
    latest = Notice.objects.filter(kind="move").first()
    time_machine.move_to(timezone.now() + timedelta(minutes=31))
    fire_timers()
    assert Notice.objects.filter(kind="move").first().player != latest.player


def test_a_table_ends_when_an_organiser_ends_its_match(pair, fixture):
    sit(pair, fixture)
    fire_timers()
    writes.void(fixture, by=None)
    fire_timers()
    assert Table.objects.get().over


def test_games_that_are_left_lying_keep_no_timer_busy(slow_game, guest, time_machine):
    guest.open(opponent="simple", clock={"seconds": 600})
    time_machine.move_to(timezone.now() + timedelta(minutes=20))
    timers.start_periodic()
    fire_timers()
    assert not Timer.objects.due(timezone.now() + timedelta(minutes=10)).exists()
