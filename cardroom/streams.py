"""Long polls and event streams, which wait for a table to change without holding a thread.

Each web process polls all the tables that are waited on with one query. The same thread reads a table that has
changed, once, and renders it once for each audience.
"""

import asyncio
import contextvars
import json
import logging
import time
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from django.db import Error, connection
from django.http import StreamingHttpResponse

from cardroom import clocks, play
from cardroom.models import Table
from cardroom.places import Place

logger = logging.getLogger(__name__)

POLL_EVERY = 0.06
QUICK_POLL, SLOW_POLL, SPECTATORS_WAIT = 0.01, 0.03, 8
"""Players come first. As polls go from quick to slow, spectators wait up to so many seconds for an event."""
LONGEST_WAIT = 25
"""Seconds, fewer than a proxy's timeout. A stream lasts as long, so its reader's rights are checked as often."""
WAIT_FOR_A_WORKER = 2
"""Seconds between events on a bot's move: that all the workers are busy is shown, but does not change the table."""
ASK_AGAIN = b"retry: 100\n\n"
"""A browser's EventSource would otherwise pause for three seconds."""

_thread = ThreadPoolExecutor(1, "watcher")


class Audience(NamedTuple):
    render: Callable[[Table], str]
    """The table as they may see it. It must not change the table, which other audiences are given too."""
    key: Hashable
    """Audiences with the same key share one rendering."""
    seated: bool
    longest_wait: Callable[[Table], float | None] = lambda table: None
    """The seconds without a change after which their stream ends, so that they ask again and are heard."""
    lingers: bool = False
    """Whether they follow a table that is over until it is closed."""

    def has_left(self, table: Table) -> bool:
        return table.closed if self.lingers else table.over


async def wait_for_change(table: Table, seconds: float) -> bool:
    """Wait until the stored table has left this one's revision, and say whether it did in time."""
    return await _watcher.wait(table.key, table.revision, seconds)


def end_all() -> None:
    """End every wait, now and from now on, because the server is stopping."""
    _watcher.stopped = True
    for woken in _watcher.waiting:
        woken.set()


def events(table: Table, audience: Audience, place: Place) -> StreamingHttpResponse:
    """Server-sent events: the table as it is, and then each change to it, for up to `LONGEST_WAIT`."""
    headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_follow(_event(audience.render(table)), table, audience, place), headers=headers)


async def _follow(first: bytes, table: Table, audience: Audience, place: Place) -> AsyncIterator[bytes]:
    yield first
    until, admitted_at = time.monotonic() + LONGEST_WAIT, table.access_version
    with place.held(), suppress(Table.DoesNotExist, Error):  # The client's next request gets the error.
        while not (audience.has_left(table) or _watcher.stopped) and (left := until - time.monotonic()) > 0:
            needs_worker = table.hosted and clocks.is_bots_turn(table)
            patience = audience.longest_wait(table)
            seconds = min(left, patience or left, WAIT_FOR_A_WORKER if needs_worker else left)
            changed = await wait_for_change(table, seconds)
            if patience and not changed:
                yield ASK_AGAIN
                return
            if changed or needs_worker:
                if not audience.seated:
                    await _watcher.give_way()
                table, event = await asyncio.wrap_future(_thread.submit(_render, table.key, audience))
                if table.access_version != admitted_at:  # Their next request finds out what they may see now.
                    yield ASK_AGAIN
                    return
                yield event


def _event(text: str) -> bytes:
    return b"data: " + b"\ndata: ".join(text.encode().splitlines()) + b"\n\n"


class Watcher:
    """Polls the tables that are waited on, for as long as anyone waits."""

    def __init__(self) -> None:
        self.waiting: dict[asyncio.Event, tuple[str, int]] = {}
        self.stopped = False
        self.strain = 0.0
        """How busy this process has been in the last second or two, from 0 to 1."""
        self._task: asyncio.Task[None] | None = None

    async def wait(self, key: str, revision: int, seconds: float) -> bool:
        if self.stopped:
            return False
        woken = asyncio.Event()
        self.waiting[woken] = key, revision
        if self._task is None or self._task.done():
            # In a context of its own, since it outlives this request.
            self._task = asyncio.create_task(self._poll(), context=contextvars.Context())
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await woken.wait()
        finally:
            del self.waiting[woken]
        return woken.is_set() and not self.stopped

    async def give_way(self) -> None:
        """Wait for as long as players need this process, unless the server is stopping."""
        until = time.monotonic() + self.strain * SPECTATORS_WAIT
        while not self.stopped and (left := until - time.monotonic()) > 0:
            await asyncio.sleep(min(left, 0.5))

    async def _poll(self) -> None:
        try:
            while self.waiting:
                # Whoever comes during the query may know of a later revision than it finds.
                asked = dict(self.waiting)
                keys = list({key for key, _ in asked.values()})
                began = time.monotonic()
                found = await asyncio.wrap_future(_thread.submit(_revisions, keys))
                slowness = (time.monotonic() - began - QUICK_POLL) / (SLOW_POLL - QUICK_POLL)
                self.strain += (min(max(slowness, 0), 1) - self.strain) / 25
                for woken, (key, revision) in asked.items():
                    if found.get(key) != revision:
                        woken.set()
                await asyncio.sleep(POLL_EVERY)
        finally:
            _thread.submit(lambda: connection.close())


_watcher = Watcher()

# The rest runs on `_thread` alone, so what has been read since the last poll is at least as new as that poll.


def _revisions(keys: list[str]) -> dict[str, int]:
    _read.cache_clear()
    # A parameter for each key would take the ORM and the driver ten times as long as the database does.
    listed = (
        "SELECT value FROM json_each(%s)" if connection.vendor == "sqlite" else "SELECT json_array_elements_text(%s)"
    )
    try:
        with connection.cursor() as cursor:
            cursor.execute(
                f"SELECT key, moment + access_version + greeting_count FROM {Table._meta.db_table} "
                f"WHERE key IN ({listed})",
                [json.dumps(keys)],
            )
            return dict(cursor.fetchall())
    except Error as error:  # Everyone is woken, and their own request says what is wrong.
        logger.debug("tables.not_watched", extra={"error": str(error)})
        connection.close()
        return {}


@cache
def _read(key: str) -> tuple[Table, dict[Hashable, bytes]]:
    return play.read(key), {}


def _render(key: str, audience: Audience) -> tuple[Table, bytes]:
    table, rendered = _read(key)
    if audience.key not in rendered:
        rendered[audience.key] = _event(audience.render(table))
    return table, rendered[audience.key]
