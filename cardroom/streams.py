"""Waiting for a table to change, and following it, without a thread.

One query of each web process looks at every table that is waited on. The same thread reads a table that has changed,
once, and draws it once for each audience.
"""

import asyncio
import json
import logging
import re
import time
from collections.abc import AsyncIterator, Callable, Hashable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, wraps
from typing import NamedTuple

from asgiref.sync import async_to_sync
from django.core.handlers.asgi import ASGIRequest
from django.db import Error, connection
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

from cardroom import clocks, play
from cardroom.models import Table
from core.ratelimit import RateLimitExceeded

logger = logging.getLogger(__name__)

LOOK_EVERY = 0.06
QUICK_LOOK, SLOW_LOOK, SPECTATORS_WAIT = 0.01, 0.03, 8
"""Players come first. As looks go from quick to slow, spectators wait up to so many seconds for news."""
LONGEST_WAIT = 25
"""Seconds. It is less than a proxy's patience. A stream lasts as long, so its reader's rights are checked as often."""
WAIT_FOR_A_WORKER = 2
"""That all the workers are busy is news, but it is no change to the table."""
MOST_WAITING = 5000

_thread = ThreadPoolExecutor(1, "changes")


class Audience(NamedTuple):
    draw: Callable[[Table], str]
    """The table as they may know it. It must not change the table, which others are given too."""
    alike: Hashable
    """Audiences for which this is equal share one drawing."""
    seated: bool


def after_a_change(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """The same view, answered once its table is no longer at `?moment=`, or after `?wait=` seconds."""

    @wraps(view)
    def waited_for(request: HttpRequest, id: str) -> HttpResponseBase:
        if request.method == "GET" and not isinstance(request, ASGIRequest):  # Our own server has waited already.
            async_to_sync(_wait_as_asked)(request.GET.dict(), id)
        return view(request, id=id)

    vars(waited_for)["wait_first"] = _wait_as_asked
    return waited_for


def events(request: HttpRequest, table: Table, audience: Audience) -> StreamingHttpResponse:
    """Server-sent events: the table as it is, and then each change to it, for up to `LONGEST_WAIT`."""
    _check_room()
    first = _event(audience.draw(table))
    stream = _follow(first, table, audience) if isinstance(request, ASGIRequest) else _until_a_change(first, table)
    headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(stream, headers=headers)


def _until_a_change(first: bytes, table: Table) -> Iterator[bytes]:
    """Under WSGI a stream holds a thread, and its reader asks again for each change."""
    yield first
    if not table.over:
        async_to_sync(_wait)(table.key, table.moment, LONGEST_WAIT)


async def _follow(first: bytes, table: Table, audience: Audience) -> AsyncIterator[bytes]:
    yield first
    until = time.monotonic() + LONGEST_WAIT
    with suppress(Table.DoesNotExist, Error):  # The next request is told why.
        while not table.over and (left := until - time.monotonic()) > 0:
            needs_worker = table.hosted and clocks.is_bots_turn(table)
            if await _wait(table.key, table.moment, WAIT_FOR_A_WORKER if needs_worker else left) or needs_worker:
                if not audience.seated:
                    await asyncio.sleep(_Lookout.strain * SPECTATORS_WAIT)
                table, event = await asyncio.wrap_future(_thread.submit(_draw, table.key, audience))
                yield event


def _event(text: str) -> bytes:
    return b"data: " + b"\ndata: ".join(text.encode().splitlines()) + b"\n\n"


async def _wait_as_asked(query: Mapping[str, str], id: str) -> None:
    moment, seconds = (re.fullmatch("[0-9]{1,9}", query.get(name, "")) for name in ("moment", "wait"))
    if moment and id.isalnum():
        _check_room()
        await _wait(id, int(moment[0]), min(int(seconds[0]), LONGEST_WAIT) if seconds else LONGEST_WAIT)


def _check_room() -> None:
    if sum(len(lookout.waiting) for lookout in list(_Lookout.on_duty.values())) >= MOST_WAITING:
        raise RateLimitExceeded("people at the card tables", 10)


async def _wait(key: str, moment: int, seconds: float) -> bool:
    """Whether the table has left that moment in time."""
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    lookout = _Lookout.on_duty[loop] = _Lookout.on_duty.get(loop) or _Lookout(loop)
    lookout.waiting[changed] = key, moment
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await changed.wait()
    finally:
        del lookout.waiting[changed]
    return changed.is_set()


class _Lookout:
    """It lasts for as long as anyone on its event loop waits."""

    on_duty: dict[asyncio.AbstractEventLoop, "_Lookout"] = {}
    strain = 0.0
    """How busy this process has been in the last second or two, from 0 to 1."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.waiting: dict[asyncio.Event, tuple[str, int]] = {}
        self.task = loop.create_task(self._watch())

    async def _watch(self) -> None:
        try:
            while self.waiting:
                # Whoever comes during the query may know of a later moment than it finds.
                asked = dict(self.waiting)
                keys = list({key for key, _ in asked.values()})
                began = time.monotonic()
                found = await self.loop.run_in_executor(_thread, _look, keys)
                slowness = (time.monotonic() - began - QUICK_LOOK) / (SLOW_LOOK - QUICK_LOOK)
                _Lookout.strain += (min(max(slowness, 0), 1) - _Lookout.strain) / 25
                for changed, (key, moment) in asked.items():
                    if found.get(key) != moment:
                        changed.set()
                await asyncio.sleep(LOOK_EVERY)
        finally:
            del self.on_duty[self.loop]
            _thread.submit(lambda: connection.close())


# The rest runs on `_thread` alone, so what has been read since the last look is at least as new as that look.


def _look(keys: list[str]) -> dict[str, int]:
    _read.cache_clear()
    # A parameter for each key would take the ORM and the driver ten times as long as the database does.
    listed = (
        "SELECT value FROM json_each(%s)" if connection.vendor == "sqlite" else "SELECT json_array_elements_text(%s)"
    )
    try:
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT key, moment FROM {Table._meta.db_table} WHERE key IN ({listed})", [json.dumps(keys)]
            )
            return dict(cursor.fetchall())
    except Error as error:  # Everyone is woken, and their own request says what is wrong.
        logger.debug("tables.not_watched", extra={"error": str(error)})
        connection.close()
        return {}


@cache
def _read(key: str) -> tuple[Table, dict[Hashable, bytes]]:
    return play.read(key), {}


def _draw(key: str, audience: Audience) -> tuple[Table, bytes]:
    table, drawn = _read(key)
    if audience.alike not in drawn:
        drawn[audience.alike] = _event(audience.draw(table))
    return table, drawn[audience.alike]
