from datetime import timedelta

import pytest
from django.utils import timezone

from tests.league import nights
from tests.support.timers import fire_timers


@pytest.fixture
def wait(time_machine):
    """Let so many minutes pass, firing the timers that were due before and those that are due after."""
    time_machine.move_to(timezone.now(), tick=False)

    def wait(minutes=0):
        fire_timers()
        time_machine.shift(timedelta(minutes=minutes))
        fire_timers()

    return wait


@pytest.fixture
def announce(league, wait):
    """Make an event that runs itself, and starts in ten minutes."""

    def announce(size=4, **settings):
        usual = {"runs_itself": True, "starts_at": timezone.now() + timedelta(minutes=10)}
        return nights.night(league, size, **usual | settings)

    return announce


@pytest.fixture
def started(announce, wait):
    def started(size=4, **settings):
        event = announce(size, **settings)
        wait(10)
        event.refresh_from_db()
        return event

    return started
