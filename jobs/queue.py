"""Take the next job, and count those that wait. All kinds are in one queue, so an account has one share of it."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple, cast

from django.db.models import Q
from django.db.models.functions import Now

from core.signals import answers
from jobs import leases, signals
from jobs.models import Job, JobQuerySet, Queue, Worker

WAKE_AGAIN_AFTER = timedelta(seconds=10)


class Kind(NamedTuple):
    label: str
    """What the admin calls them."""
    model: type[Job]
    run: Callable[[leases.Lease[Any]], object]

    @property
    def jobs(self) -> JobQuerySet[Any]:
        return cast(JobQuerySet[Any], self.model._default_manager.all())


def kinds() -> list[Kind]:
    return [kind for kinds in answers(signals.kinds_wanted, Job) for kind in kinds]


def run_next() -> Job | None:
    """Claim and run one job that this worker is able to, if there is one."""
    runtimes = [name for names in answers(signals.runtimes_wanted, Worker) for name in names]
    if (lease := leases.claim(*(kind.jobs.for_worker(runtimes) for kind in kinds()))) is None:
        return None
    job: Job = lease.job
    next(kind for kind in kinds() if isinstance(job, kind.model)).run(lease)
    return job


def waiting() -> int:
    return sum(kind.jobs.for_worker(None).count() for kind in kinds())


def running() -> int:
    return sum(kind.jobs.running().count() for kind in kinds())


def stuck() -> int:
    return sum(kind.jobs.wanted().stuck().count() for kind in kinds())


def wakeups_due() -> int:
    """How many messages to send now: one for each free slot with work, unless the last are still unanswered."""
    name = Queue.Name.MATCHES
    if not (jobs := waiting()) or (wanted := min(jobs, Worker.objects.slots(name) - running())) <= 0:
        return 0
    Queue.objects.get_or_create(name=name)
    answered = Queue.objects.filter(Q(woken_at=None) | Q(woken_at__lt=Now() - WAKE_AGAIN_AFTER), name=name)
    return wanted if answered.update(woken_at=Now()) else 0


def acknowledge_wakeups() -> None:
    """Note that a worker has answered, so that more messages may be sent."""
    if (unanswered := Queue.objects.filter(name=Queue.Name.MATCHES, woken_at__isnull=False)).exists():
        unanswered.update(woken_at=None)
