from celery import shared_task

from bots.jobs import scheduler
from jobs import queue
from jobs.tasks import wake_workers


@shared_task
def sweep() -> None:
    """Move events of bots on, and have the matches that this queues played."""
    scheduler.sweep()
    wake_workers(queue.wakeups_due())
