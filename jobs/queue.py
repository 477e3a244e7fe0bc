"""Every kind of job for the workers of matches. They stand in one line, so an account has one share of them."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from bots.jobs import blocks, capabilities, fingerprints, trials
from bots.models import Block, Fingerprint, Job, Validation
from bots.models.jobs import JobQuerySet
from jobs import leases


class Kind(NamedTuple):
    claimable: Callable[[Collection[str] | None], JobQuerySet[Any]]
    """The jobs that wait for a worker with these runtimes, or with None for any worker."""
    run: Callable[[leases.Lease[Any]], object]


KINDS: dict[type[Job], Kind] = {
    Validation: Kind(Validation.objects.for_worker, trials.validate),
    Block: Kind(Block.objects.for_worker, blocks.play),
    Fingerprint: Kind(Fingerprint.objects.for_worker, fingerprints.take),
}
"""One account's jobs are taken in this order."""


def put_first(model: type[Job], kind: Kind) -> None:
    """Let another app's jobs stand in the line."""
    put_before(next(iter(KINDS)), model, kind)


def put_before(later: type[Job], model: type[Job], kind: Kind) -> None:
    line = list(KINDS.items())
    line.insert(list(KINDS).index(later), (model, kind))
    KINDS.clear()
    KINDS.update(line)


def run_next() -> Job | None:
    runtimes = capabilities.runnable()
    if lease := leases.claim(*(kind.claimable(runtimes) for kind in KINDS.values())):
        job: Job = lease.job
        KINDS[type(job)].run(lease)
        return job
    return None


def waiting() -> int:
    return sum(kind.claimable(None).count() for kind in KINDS.values())


def running() -> int:
    models: Any = KINDS
    return sum(model.objects.running().count() for model in models)
