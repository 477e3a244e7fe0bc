"""The tasks that take jobs and fire timers. A message carries no work: that is in the database."""

from celery import shared_task
from django.utils import timezone

from jobs import connections, presence, queue, shutdown, signals, timers, uptime  # noqa: F401 (it has receivers)
from jobs.models import Queue
from jobs.wakeups import send_on_commit


@shared_task
def take_jobs() -> None:
    """Run jobs until none is left."""
    queue.acknowledge_wakeups()
    lease = None if shutdown.asked() else queue.claim_next()
    while lease:
        job = queue.run(lease)
        signals.job_ran.send(type(job), job=job)
        lease = None if shutdown.asked() else queue.claim_next()
        wake_workers(queue.wakeups_due())  # Any sooner, it would wake another process for the job just claimed.


@shared_task
def fire_timers() -> None:
    """Run the timers that are due. One that sets itself again waits for the next wake-up."""
    now = timezone.now()
    while not shutdown.asked() and timers.fire_next(due_by=now):
        pass


def tidy() -> None:
    presence.forget_absent()
    timers.delete_spent()
    uptime.forget_old_outages()


def wake_workers(count: int = 1) -> None:
    """Have this many worker processes look for jobs, once the transaction commits.

    Jobs have a Celery queue of their own, so that no bot can hold up a timer.
    """
    for _ in range(count):
        send_on_commit(take_jobs, queue=Queue.Name.MATCHES.value, expires=60)
