"""The scheduler's loop. It only reads the database and wakes workers, so a second one does no harm."""

import logging
import time
from typing import NoReturn

from django.db import Error, connection
from django.utils import timezone

from jobs import queue, tasks, timers
from jobs.models import Timer
from jobs.wakeups import send_on_commit

logger = logging.getLogger(__name__)

TICK_SECONDS = 1
TICKS_BETWEEN_JOBS = 5
"""Whoever creates a job wakes a worker, so looking for jobs only makes up for lost messages and dead workers."""


def run() -> NoReturn:
    ticks = 0
    while True:
        try:
            if ticks == 0:
                timers.start_periodic()
            wake_for_timers()
            if ticks % TICKS_BETWEEN_JOBS == 0:
                wake_for_jobs()
            ticks += 1
        except Error as error:
            logger.warning("scheduler.cut_off", extra={"error": str(error)})
            connection.close()
        time.sleep(TICK_SECONDS)


def wake_for_timers() -> None:
    """A timer stays due until a worker claims it, so the next tick makes up for a lost message."""
    if Timer.objects.due(timezone.now()).exists():
        send_on_commit(tasks.fire_timers, expires=5 * TICK_SECONDS)


def wake_for_jobs() -> None:
    tasks.wake_workers(queue.wakeups_due())
