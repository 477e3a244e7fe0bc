"""Take the next job, and count those that wait. All kinds are in one queue, so an account has one share of it.

A running job is never interrupted, and a bot can make one last for minutes. So each worker has a spare process besides
its slots, which takes only a job that a person is waiting for, of an account that has nothing running.

The exception is a job that runs ahead of its turn. It has a slot only while nothing else waits, and then gives way.
"""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, NamedTuple, cast

from django.db.models import Q, Value
from django.db.models.functions import Now

from core.signals import answers
from jobs import leases, presence, signals
from jobs.models import Job, JobQuerySet, Queue, Worker

WAKE_AGAIN_AFTER = timedelta(seconds=10)
PATIENCE = timedelta(seconds=0.5)
"""A job that has waited for this long has found no free worker."""


class Kind(NamedTuple):
    label: str
    """What the admin calls them."""
    model: type[Job]
    run: Callable[[leases.Lease[Any]], object]
    awaited: bool = True
    """A person is waiting for it, so it may have a worker's spare process."""

    @property
    def jobs(self) -> JobQuerySet[Any]:
        return cast(JobQuerySet[Any], self.model._default_manager.all())


def kinds() -> list[Kind]:
    return [kind for kinds in answers(signals.kinds_wanted, Job) for kind in kinds]


def _kinds_to_do() -> list[Kind]:
    """The kinds that have any unfinished job. Most have none, and one query for all saves several for each."""
    every = kinds()
    first, *rest = (kind.jobs.filter(done=False).values_list(Value(kind.label)).order_by() for kind in every)
    labels = {label for (label,) in first.union(*rest)}
    return [kind for kind in every if kind.label in labels]


def run(lease: leases.Lease[Any]) -> Job:
    job: Job = lease.job
    next(kind for kind in kinds() if isinstance(job, kind.model)).run(lease)
    return job


def claim_next() -> leases.Lease[Any] | None:
    return _claim(_runtimes())


def _runtimes() -> list[str]:
    return [name for names in answers(signals.runtimes_wanted, Worker) for name in names]


def _claim(runtimes: list[str]) -> leases.Lease[Any] | None:
    while _free_slots(to_do := _kinds_to_do()) > 0:
        lease = leases.claim(*(kind.jobs.for_worker(runtimes) for kind in to_do))
        lease = lease or leases.claim(*(kind.jobs.ahead_for_worker(runtimes) for kind in to_do), charged=False)
        if lease is None or _free_slots(_kinds_to_do()) >= 0:
            return lease
        lease.hand_back()  # Another of this worker's processes took the last slot meanwhile.
        lease.charge_time_used()
    return leases.claim(*_for_a_spare(to_do, runtimes))


def _free_slots(to_do: list[Kind]) -> float:
    return presence.slots() - sum(kind.jobs.running().filter(worker=presence.name()).count() for kind in to_do)


def _for_a_spare(to_do: list[Kind], runtimes: list[str] | None) -> list[JobQuerySet[Any]]:
    busy = {account for kind in to_do for account in kind.jobs.running().values_list("account", flat=True) if account}
    awaited = (kind.jobs.for_worker(runtimes) for kind in to_do if kind.awaited)
    return [jobs.filter(account__isnull=False).exclude(account__in=busy) for jobs in awaited]


def should_give_way() -> bool:
    """Whether a worker that is running ahead should drop its job, for one that has found no free worker.

    That job's wait then starts again, so that one worker gives way to it and not all of them.
    """
    runtimes, overdue = _runtimes(), Q(due_at__lte=Now() - PATIENCE)
    for kind in _kinds_to_do():
        for pk in kind.jobs.for_worker(runtimes).filter(overdue).values_list("pk", flat=True)[:20]:
            if kind.jobs.filter(overdue, pk=pk).update(due_at=Now()):
                return True
    return False


def waiting(**filters: object) -> int:
    return sum(kind.jobs.for_worker(None).filter(**filters).count() for kind in _kinds_to_do())


def running() -> int:
    return sum(kind.jobs.running().count() for kind in _kinds_to_do())


def stuck() -> int:
    return sum(kind.jobs.wanted().stuck().count() for kind in kinds())


def wakeups_due() -> int:
    """How many messages to send now: one for each free process with work, unless the last are still unanswered."""
    name, to_do = Queue.Name.MATCHES, _kinds_to_do()
    if not to_do:
        return 0
    if (free := Worker.objects.slots(name) - sum(kind.jobs.running().count() for kind in to_do)) > 0:
        room, jobs = (
            free,
            [each for kind in to_do for each in (kind.jobs.for_worker(None), kind.jobs.ahead_for_worker(None))],
        )
    else:
        room, jobs = Worker.objects.present().serving(name).count() + free, _for_a_spare(to_do, None)
    if (wanted := min(room, sum(each.count() for each in jobs))) <= 0:
        return 0
    Queue.objects.get_or_create(name=name)
    answered = Queue.objects.filter(Q(woken_at=None) | Q(woken_at__lt=Now() - WAKE_AGAIN_AFTER), name=name)
    return wanted if answered.update(woken_at=Now()) else 0


def acknowledge_wakeups() -> None:
    """Note that a worker has answered, so that more messages may be sent."""
    if (unanswered := Queue.objects.filter(name=Queue.Name.MATCHES, woken_at__isnull=False)).exists():
        unanswered.update(woken_at=None)
