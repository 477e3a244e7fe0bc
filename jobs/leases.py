"""One worker at a time holds a job, for as long as it keeps renewing its lease, up to a time limit.

Every step is one conditional UPDATE, on the database's clock. So a doubled message finds nothing to claim,
a dead worker's lease runs out, and a worker that wakes too late cannot store what another has taken over.

The time for which a lease is held is charged to the job's account. A lease's length is paid ahead, so that
a running job counts at once and a job that kills its worker is not free. A job that runs ahead of its turn is charged
only once it proves to be needed.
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

from jobs import presence, shutdown
from jobs.models import Job, Share

logger = logging.getLogger(__name__)

J = TypeVar("J", bound=Job)

SPARE_SECONDS = 2400
"""What any job is allowed besides its play: enough to compile two bots on a busy machine, and to store the result."""


class LeaseLost(Exception):
    """Someone else has the job now, or it is no longer wanted."""


class Stopping(Exception):
    """The worker has been told to stop, or is needed for another job."""


class Overdue(Exception):
    """The job has outlasted the longest that it could need."""


class Lease(Generic[J]):
    def __init__(self, job: J, *, charged: bool = True) -> None:
        self.job, self.charged = job, charged
        self._row: QuerySet[Any] = type(job)._default_manager.filter(pk=job.pk, lease=job.lease, done=False)
        self._claimed = self._renewed = time.monotonic()
        self._time_limit: float = SPARE_SECONDS
        self._paid = 0.0
        self._pay(ahead=settings.UPCARD_LEASE_SECONDS)

    @property
    def seconds(self) -> float:
        """How long it has been held."""
        return time.monotonic() - self._claimed

    def allow(self, seconds: float) -> None:
        """Raise the time limit by the longest that the job's play can take."""
        self._time_limit += seconds

    def heartbeat(self) -> None:
        """Renew the lease if that is due, and raise if the work should be dropped. Call this often."""
        if shutdown.asked():
            raise Stopping
        if time.monotonic() - self._renewed < settings.UPCARD_LEASE_SECONDS / 6:
            return
        self._renewed = time.monotonic()
        if self.seconds > self._time_limit:
            raise Overdue(f"It was still running after {self._time_limit:,.0f} seconds.")
        try:
            self.update(due_at=_after(settings.UPCARD_LEASE_SECONDS))
            self._pay(ahead=settings.UPCARD_LEASE_SECONDS)
        except Error as error:  # Play on: the database may be back before the lease is needed.
            logger.warning("lease.not_renewed", extra={"job": str(self.job), "error": str(error)})
            connection.close()

    def update(self, **fields: object) -> None:
        """Write to the job's row, or raise if this worker no longer holds it."""
        if not self._row.update(**fields):
            raise LeaseLost

    def finish(self, **fields: object) -> None:
        """Mark the job as done. Call this in the transaction that stores the result."""
        self.update(done=True, lease=None, error="", **fields)

    def hand_back(self, pause: float = 0) -> None:
        """Release the job without counting this attempt."""
        self._row.update(lease=None, due_at=_after(pause), attempts=F("attempts") - 1)

    def fail(self, error: str) -> bool:
        """Release the job for a later attempt. Return False if this worker no longer holds it."""
        return bool(self._row.update(lease=None, due_at=_after(2 ** (self.job.attempts - 1)), error=error[:5000]))

    def charge_time_used(self) -> None:
        """Refund what was paid ahead. Call this last, outside any transaction, as other jobs write the same row."""
        self._pay(ahead=0)

    def _pay(self, ahead: float) -> None:
        owed = self.seconds + ahead if self.charged else 0
        if owed != self._paid:
            Share.charge(self.job.account_id, owed - self._paid)
            self._paid = owed


def claim(*wanted: QuerySet[J], charged: bool = True) -> Lease[J] | None:
    """Lease a job of the account that has lately used the least time: its oldest, of the first kind that it has."""
    share = Share.used()  # As of one moment, or an account's later kinds would seem to have used a little less.
    candidates = sorted(
        (used, kind, pk)
        for kind, jobs in enumerate(wanted)
        for used, pk in jobs.annotate(used=share).order_by("used", "pk").values_list("used", "pk")[:20]
    )
    for _, kind, pk in candidates:
        rows: Any = wanted[kind].model._default_manager
        lease, until = uuid.uuid4(), _after(settings.UPCARD_LEASE_SECONDS)
        mine = {"lease": lease, "due_at": until, "attempts": F("attempts") + 1, "worker": presence.name()}
        if rows.claimable().filter(pk=pk).update(**mine) and (job := rows.filter(pk=pk, lease=lease).first()):
            return Lease(job, charged=charged)
    return None


def _after(seconds: float) -> Any:
    # SQLite compares times as text, and a sum has more decimals: "12.345000" would be later than "12.345".
    return Now() + timedelta(seconds=seconds) if seconds else Now()
