"""Answer a request for a file: at once if it is small, and through a job if it is large.

A browser is sent to the job's page. Any other client gets the file at the address that it asked for, after a wait
that holds no thread and no database connection.
"""

import asyncio
import zlib
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import connection
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import redirect

from core import downloads
from core.http import caller, is_browser
from core.spreadsheets import attachment
from jobs import deferred
from jobs.models import FilePart, RequestJob

T = TypeVar("T")

POLL_SECONDS = 0.5

_thread = ThreadPoolExecutor(1, "downloads")


class NotMade(Exception):
    """The response has begun, so breaking the connection is the only way to say that there is no file."""


def respond(
    request: HttpRequest,
    write: Callable[..., Iterable[bytes]],
    arguments: dict[str, Any],
    *,
    filename: str,
    content_type: str,
    large: bool,
    metered: bool = True,
) -> HttpResponseBase:
    """Send what `write(progress, **arguments)` yields. Unless `metered` is off, its CPU time is rate limited."""
    if not (large and deferred.available()):
        response = attachment(filename, content_type, write(deferred.Progress(), **arguments))
        return downloads.rate_limited(request, response) if metered else response
    if metered:
        downloads.check(caller(request))
    described = {"title": f"Download {filename}", "filename": filename, "content_type": content_type}
    job = deferred.start(request, write, arguments, metered=metered, **described)
    if is_browser(request):
        return redirect(job)
    return attachment(filename, content_type, _when_made(job.pk))


def stored_file(job: RequestJob) -> StreamingHttpResponse:
    return attachment(job.filename, job.content_type, _stored_parts(job))


def _stored_parts(job: RequestJob) -> Iterator[bytes]:
    """A part has its lease, since a worker that lost the job may have stored some too."""
    ids, size = job.parts.filter(lease=job.result["lease"]).order_by("pk").values_list("pk", flat=True), 0
    for pk in list(ids):
        yield (part := zlib.decompress(FilePart.objects.get(pk=pk).data))
        size += len(part)
    if size != job.result["size"]:
        raise NotMade(f"{job} has expired.")


async def _when_made(pk: int) -> AsyncIterator[bytes]:
    while not (job := await _query(lambda: RequestJob.objects.get(pk=pk))).over:
        await asyncio.sleep(POLL_SECONDS)
    if job.failure:
        raise NotMade(f"{job}: {job.failure}")
    parts = _stored_parts(job)
    while part := await _query(lambda: next(parts, b"")):
        yield part


async def _query(read: Callable[[], T]) -> T:
    def read_and_close() -> T:
        try:
            return read()
        finally:
            connection.close()

    return await asyncio.wrap_future(_thread.submit(read_and_close))
