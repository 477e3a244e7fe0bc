"""A task carries no work. It is told to look, and finds the work in the database.

Whatever runs a bot is on the queue of matches, so that no bot can hold up a sweep or the ratings.
"""

from celery import shared_task

from bots.jobs import second_looks
from bots.jobs.sweep import answer, tend_all, tend_each, wakeups_due
from bots.models import Queue
from jobs import connections, queue, shutdown  # noqa: F401 (`connections` listens for workers)
from jobs.wakeups import wake


@shared_task
def sweep() -> None:
    tend_all()
    wake_workers()
    second_looks.look_at_some()


@shared_task
def play() -> None:
    answer()
    while not shutdown.asked() and (job := queue.run_next()):
        tend_each(job.events())
        wake_workers()


def wake_workers() -> None:
    for _ in range(wakeups_due()):
        wake(play, queue=Queue.Name.MATCHES.value, expires=60)
