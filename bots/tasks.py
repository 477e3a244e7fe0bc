from bots.jobs import scheduler
from jobs import queue
from jobs.tasks import wake_workers
from league.models import League


def sweep(league: int | None = None) -> None:
    """Move events of bots on, in one league or in all, and have the matches that this queues played."""
    scheduler.sweep(league)
    wake_workers(queue.wakeups_due())


def after_change(league: int, **details: object) -> None:
    if not League.objects.filter(pk=league, kind=League.Kind.PEOPLE).exists():
        sweep(league)
