"""Hand a request's long work to a worker, as a job in its account's share that reports its progress.

The work is a module's function that takes a `Progress` and JSON arguments, so a view can also call it directly when it
is small. It returns JSON, or yields the bytes of a file. The view checks permissions before it starts the job.
"""

import tempfile
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import Error, connection, transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.http import HttpRequest
from django.utils.module_loading import import_string

from core import downloads
from core.http import caller
from core.ratelimit import RateLimitExceeded
from jobs.attempts import attempt, store_with_retries
from jobs.leases import Lease
from jobs.models import MAX_ATTEMPTS, Queue, RequestJob, Worker
from jobs.tasks import wake_workers

T = TypeVar("T")

MOST_OF_AN_ACCOUNT, MOST_OF_A_VISITOR, MOST_OF_ALL_VISITORS = 20, 2, 50
"""Jobs that are waiting or running."""
KEPT, KEPT_UNFINISHED = timedelta(hours=1), timedelta(days=1)
KEPT_BYTES = 200 * 2**20
"""Of an account's files, or of all visitors', not counting the newest."""
PART_BYTES = 2**20
REPORT_SECONDS = 1
CANCELLED = "This was cancelled before it had finished."


class Cancelled(Exception):
    """Whoever asked for the job no longer wants it."""


class Progress:
    """What the work is doing. Reporting it is also where work that is no longer wanted stops."""

    def __init__(self) -> None:
        self.doing = "Starting"
        self.fraction: float | None = None
        self.interruption: Exception | None = None

    def report(self, doing: str, done: int = 0, total: int = 0) -> None:
        if self.interruption:
            raise self.interruption
        self.doing, self.fraction = doing, min(done / total, 1) if total else None

    def track(self, doing: str, items: Iterable[T], total: int) -> Iterator[T]:
        for done, item in enumerate(items):
            self.report(doing, done, total)
            yield item


def available() -> bool:
    """Whether a worker is there to take a job. If not, a view does its own work rather than leave it undone."""
    return Worker.objects.present().serving(Queue.Name.MATCHES).exists()


@transaction.atomic
def start(
    request: HttpRequest, function: Callable[..., object], arguments: dict[str, Any], **fields: Any
) -> RequestJob:
    """Queue a job with these fields, or return the caller's identical one if that has not begun."""
    account = request.user if request.user.is_authenticated else None
    if account:
        account.lock()
    name = f"{function.__module__}.{function.__name__}"
    waiting = RequestJob.objects.filter(account=account, done=False, cancelled=False, attempts__lt=MAX_ATTEMPTS)
    own = list(waiting.filter(caller=caller(request)))
    for job in own:
        same = all(getattr(job, field) == value for field, value in fields.items())
        if same and (job.function, job.arguments, job.attempts) == (name, arguments, 0):
            return job
    if len(own) >= (MOST_OF_AN_ACCOUNT if account else MOST_OF_A_VISITOR) or waiting.count() >= MOST_OF_ALL_VISITORS:
        raise RateLimitExceeded("large downloads, previews and imports at once", 30)
    wake_workers()
    return RequestJob.objects.create(
        account=account, caller=caller(request), function=name, arguments=arguments, **fields
    )


@transaction.atomic
def cancel(job: RequestJob) -> None:
    """End a job that waits. One that is running stops at its next report of progress, unless it finishes first."""
    unfinished = RequestJob.objects.filter(pk=job.pk, done=False)
    unfinished.update(cancelled=True)
    idle = unfinished.filter(Q(lease=None) | Q(due_at__lte=Now()))
    idle.update(done=True, lease=None, finished_at=Now(), problem=CANCELLED)


def run(lease: Lease[RequestJob]) -> None:
    job = lease.job
    with attempt(lease, request_job=job.pk, work=job.function):
        began, outcome = time.thread_time(), {}
        try:
            with _reporting(lease) as progress:
                made = import_string(job.function)(progress, **job.arguments)
                outcome = _store_file(job, made, progress) if job.filename else {"result": made}
        except Cancelled:
            job.parts.all().delete()
            outcome = {"problem": CANCELLED}
        except ValidationError as error:
            outcome = {"problem": " ".join(error.messages)}
        except ObjectDoesNotExist:
            outcome = {"problem": "What this was about has been deleted since you asked for it."}
        finally:
            if job.metered:
                downloads.charge(job.caller, time.thread_time() - began)
        store_with_retries(lease, lambda: lease.finish(finished_at=Now(), **outcome))


def delete_expired() -> None:
    old = RequestJob.objects.filter(Q(finished_at__lt=Now() - KEPT) | Q(created_at__lt=Now() - KEPT_UNFINISHED))
    for job in old.only("pk"):  # One at a time, since each may hold a large file.
        job.delete()


@contextmanager
def _reporting(lease: Lease[RequestJob]) -> Iterator[Progress]:
    """Renew the lease and store the progress from a thread, since the work may be long in one call or one query."""
    progress, ended = Progress(), threading.Event()
    row = RequestJob.objects.filter(pk=lease.job.pk, lease=lease.job.lease)
    if lease.job.cancelled:  # While an earlier worker had it.
        raise Cancelled

    def keep_reporting() -> None:
        try:
            while not ended.wait(REPORT_SECONDS):
                lease.heartbeat()
                with suppress(Error):
                    row.update(doing=progress.doing, fraction=progress.fraction)
                    if row.filter(cancelled=True).exists():
                        progress.interruption = Cancelled()
        except Exception as error:
            progress.interruption = error
        finally:
            connection.close()

    thread = threading.Thread(target=keep_reporting, name="progress")
    thread.start()
    try:
        yield progress
    finally:
        ended.set()
        thread.join()


def _store_file(job: RequestJob, chunks: Iterable[bytes], progress: Progress) -> dict[str, Any]:
    """Store the file in the database, which is all that a worker shares with the web server."""
    with tempfile.TemporaryFile() as file:
        file.writelines(chunks)
        size, stored = file.tell(), 0
        file.seek(0)
        _make_room(job)
        while part := file.read(PART_BYTES):
            progress.report("Saving the file", file.tell(), size)
            stored += len(job.parts.create(lease=job.lease, data=zlib.compress(part, 1)).data)
    return {"result": {"lease": str(job.lease), "size": size}, "stored_bytes": stored}


def _make_room(job: RequestJob) -> None:
    kept = 0
    for earlier in RequestJob.objects.filter(account=job.account_id, stored_bytes__gt=0).order_by("-finished_at"):
        if (kept := kept + earlier.stored_bytes) > KEPT_BYTES:
            earlier.delete()
