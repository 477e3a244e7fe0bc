"""A task carries no work. It is told to look, and finds the work in the database.

Whatever runs a bot is on the queue of matches, so that no bot can hold up a sweep or the ratings.
"""

from celery import shared_task

from bots.jobs import scheduler, second_looks
from bots.jobs.scheduler import advance_events, answer, wakeups_due
from bots.models import Queue
from jobs import connections, queue, shutdown  # noqa: F401 (`connections` listens for workers)
from jobs.wakeups import wake


@shared_task
def sweep() -> None:
    scheduler.sweep()
    wake_workers()
    second_looks.look_at_some()


@shared_task
def play() -> None:
    answer()
    while not shutdown.asked() and (job := queue.run_next()):
        advance_events(job.events())
        wake_workers()


def wake_workers() -> None:
    for _ in range(wakeups_due()):
        wake(play, queue=Queue.Name.MATCHES.value, expires=60)
