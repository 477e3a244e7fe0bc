"""A task carries no work. It is told to look, and finds the work in the database.

Whatever runs a bot is on the queue of matches, so that no bot can hold up a sweep or the ratings.
"""

from celery import shared_task

from bots.models import Queue
from bots.work import connections, jobs, second_looks, stopping, sweeping  # noqa: F401 (`connections` listens for workers)
from wakeups.sending import wake


@shared_task
def sweep() -> None:
    sweeping.tend_all()
    wake_workers()
    second_looks.look_at_some()


@shared_task
def play() -> None:
    sweeping.answer()
    while not stopping.asked() and (job := jobs.run_next()):
        sweeping.tend_each(job.events())
        wake_workers()


def wake_workers() -> None:
    for _ in range(sweeping.wakeups_due()):
        wake(play, queue=Queue.Name.MATCHES.value, expires=60)
