"""The task that takes jobs, and the waking of workers. A message carries no work: that is in the database."""

from celery import shared_task

from jobs import connections, presence, queue, shutdown, signals  # noqa: F401 (`connections` listens for workers)
from jobs.models import Queue
from jobs.wakeups import send_on_commit


@shared_task
def take_jobs() -> None:
    """Run jobs until none is left."""
    queue.acknowledge_wakeups()
    while not shutdown.asked() and (job := queue.run_next()):
        signals.job_ran.send(type(job), job=job)
        wake_workers(queue.wakeups_due())


@shared_task
def sweep() -> None:
    """Make up for lost messages and dead workers."""
    presence.forget_absent()
    wake_workers(queue.wakeups_due())


def wake_workers(count: int = 1) -> None:
    """Have this many worker processes look for jobs, once the transaction commits.

    Jobs have a Celery queue of their own, so that no bot can hold up a sweep or the ratings.
    """
    for _ in range(count):
        send_on_commit(take_jobs, queue=Queue.Name.MATCHES.value, expires=60)
