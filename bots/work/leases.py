"""One worker at a time holds a job, for as long as it keeps renewing its lease.

Every step is one conditional UPDATE, on the database's clock. So a doubled message finds nothing to claim,
a dead worker's lease runs out, and a worker that wakes too late cannot store what another has taken over.
"""

import logging
import time
import uuid
from datetime import timedelta
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.db import Error, connection
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from bots.models import Job
from bots.work import presence

logger = logging.getLogger(__name__)

J = TypeVar("J", bound=Job)


class LeaseLost(Exception):
    """Someone else has the job now, or it is no longer wanted."""


class Stopping(Exception):
    """The worker has been told to stop."""


class Lease(Generic[J]):
    def __init__(self, job: J) -> None:
        self.job = job
        self._row: QuerySet[Any] = type(job)._default_manager.filter(pk=job.pk, lease=job.lease, done=False)
        self._renewed = time.monotonic()

    def heartbeat(self) -> None:
        """Call this often. It raises when the work should be dropped."""
        if presence.stopping():
            raise Stopping
        if time.monotonic() - self._renewed < settings.UPCARD_LEASE_SECONDS / 6:
            return
        self._renewed = time.monotonic()
        try:
            if not self._row.update(due_at=_after(settings.UPCARD_LEASE_SECONDS)):
                raise LeaseLost
        except Error as error:  # Play on: the database may be back before the lease is needed.
            logger.warning("lease.not_renewed", extra={"job": str(self.job), "error": str(error)})
            connection.close()

    def finish(self, **fields: object) -> None:
        """Call this in the transaction that stores the result."""
        if not self._row.update(done=True, lease=None, error="", **fields):
            raise LeaseLost

    def hand_back(self, pause: float = 0) -> None:
        """Nothing was wrong with the job, so this attempt does not count."""
        self._row.update(lease=None, due_at=_after(pause), attempts=F("attempts") - 1)

    def fail(self, error: str) -> None:
        self._row.update(lease=None, due_at=_after(2 ** (self.job.attempts - 1)), error=error[:5000])


def claim(wanted: QuerySet[J]) -> Lease[J] | None:
    """The first of these jobs that nobody else gets first."""
    jobs: Any = wanted.model._default_manager
    for pk in wanted.order_by("turn", "pk").values_list("pk", flat=True)[:20]:
        lease, until = uuid.uuid4(), _after(settings.UPCARD_LEASE_SECONDS)
        mine = {"lease": lease, "due_at": until, "attempts": F("attempts") + 1, "worker": presence.name()}
        if jobs.claimable().filter(pk=pk).update(**mine) and (job := jobs.filter(pk=pk, lease=lease).first()):
            return Lease(job)
    return None


def _after(seconds: float) -> Any:
    return Now() + timedelta(seconds=seconds)
