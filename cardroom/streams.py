"""Long polls and event streams, which wait for a table to change without holding a thread.

Each web process asks about all the tables that are waited on with one query. It reads those that have changed
together, and renders each once for each audience.
"""

import asyncio
import contextvars
import json
import logging
import time
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db import Error, connection
from django.http import HttpResponse, StreamingHttpResponse

from cardroom import clocks, play
from cardroom.models import Table
from cardroom.places import Place

logger = logging.getLogger(__name__)

POLL_EVERY = 0.1
LONGEST_WAIT = 25
"""Seconds of silence, fewer than a proxy's timeout."""
WAIT_FOR_A_WORKER = 2
"""Seconds between events on a bot's move: that all the workers are busy is shown, but does not change the table."""
ASK_AGAIN = b"retry: 100\n\n"
"""A browser's EventSource would otherwise pause for three seconds."""
MAY_WAIT = "upcard.may_wait"
"""The web server sets this in the `META` of a request that it would let wait. Django's own servers do not."""

_thread = ThreadPoolExecutor(1, "watcher")


class Audience(NamedTuple):
    render: Callable[[Table], str]
    """The table as they may see it. It must not change the table, which other audiences are given too."""
    key: Hashable
    """Audiences with the same key share one rendering."""
    longest_wait: Callable[[Table], float | None] = lambda table: None
    """The seconds without a change after which their stream ends, so that they ask again and are heard."""
    repeat_after: Callable[[Table], float | None] = lambda table: None
    """The seconds without a change after which they get the table anyway, for its clocks and who is there."""
    lingers: bool = False
    """Whether they follow a table that is over until it is closed."""
    longest_stream: float = LONGEST_WAIT
    """Seconds, however much happens. `cardroom.revocations` ends it sooner if a reader has lost their rights."""

    def has_left(self, table: Table) -> bool:
        return table.closed if self.lingers else table.over


class News(NamedTuple):
    table: Table
    text: str


class LongPoll(HttpResponse):
    """A response that is empty until the web server has called `wait`, in `upcard.web.middleware`."""

    def __init__(self, table: Table, audience: Audience, place: Place, until: float) -> None:
        super().__init__(content_type="application/json")
        self.table, self.audience, self.place, self.until = table, audience, place, until

    async def wait(self) -> bool:
        """Take in the table once it has changed or the time is up. False if the caller must be checked again."""
        with self.place.held():
            news = await _watcher.wait(self.table, self.audience, self.until)
        if news:
            self.content = news.text
            self["Content-Length"] = len(self.content)
        return news is not None


def events(table: Table, audience: Audience, place: Place) -> StreamingHttpResponse:
    """Server-sent events: the table as it is, and then each change to it."""
    headers = {"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_follow(_event(audience.render(table)), table, audience, place), headers=headers)


def end_all() -> None:
    """End every wait, now and from now on, because the server is stopping."""
    _watcher.stopped = True
    for wait in _watcher.waiting:
        wait.end(None)


async def _follow(first: bytes, table: Table, audience: Audience, place: Place) -> AsyncIterator[bytes]:
    yield first
    end = time.monotonic() + audience.longest_stream
    with place.held():
        while not audience.has_left(table) and (now := time.monotonic()) < end:
            ask_again, repeat = audience.longest_wait(table), audience.repeat_after(table)
            if table.hosted and clocks.is_bots_turn(table):
                repeat = WAIT_FOR_A_WORKER
            until = min(end, now + (ask_again or repeat or LONGEST_WAIT))
            news = await _watcher.wait(table, audience, until, even_unchanged=bool(repeat and not ask_again))
            if news is None:
                if not _watcher.stopped:
                    yield ASK_AGAIN
                return
            table = news.table
            yield _event(news.text)


def _event(text: str) -> bytes:
    return b"data: " + b"\ndata: ".join(text.encode().splitlines()) + b"\n\n"


@dataclass(eq=False)
class Wait:
    table: Table
    """As the audience last saw it."""
    audience: Audience
    until: float
    even_unchanged: bool
    news: asyncio.Future[News | None] = field(default_factory=asyncio.Future)

    def end(self, news: News | None) -> None:
        if not self.news.done():
            self.news.set_result(news)


class Watcher:
    """Polls the tables that are waited on, for as long as anyone waits."""

    def __init__(self) -> None:
        self.waiting: set[Wait] = set()
        self.stopped = False
        self._task: asyncio.Task[None] | None = None

    async def wait(self, table: Table, audience: Audience, until: float, *, even_unchanged: bool = True) -> News | None:
        """Wait for the table's next revision, or until a time on the monotonic clock.

        None means that the audience must ask again: there is nothing to tell, or they may no longer be told.
        """
        if self.stopped:
            return None
        self.waiting.add(wait := Wait(table, audience, until, even_unchanged))
        if self._task is None or self._task.done():
            # In a context of its own, since it outlives this request.
            self._task = asyncio.create_task(self._poll(), context=contextvars.Context())
        try:
            return await wait.news
        finally:
            self.waiting.remove(wait)

    async def _poll(self) -> None:
        try:
            while self.waiting:
                next_poll = time.monotonic() + POLL_EVERY
                for wait, news in await asyncio.wrap_future(_thread.submit(_look, list(self.waiting))):
                    wait.end(news)
                await asyncio.sleep(max(next_poll - time.monotonic(), POLL_EVERY / 4))
        finally:
            _thread.submit(lambda: connection.close())


_watcher = Watcher()


def _look(waits: list[Wait]) -> list[tuple[Wait, News | None]]:
    """The waits that are over, and the news for each."""
    try:
        revisions, now = _revisions({wait.table.pk for wait in waits}), time.monotonic()
        changed = {wait for wait in waits if revisions.get(wait.table.pk) != wait.table.revision}
        late = {wait for wait in waits if wait.until <= now} - changed
        told = changed | {wait for wait in late if wait.even_unchanged}
        tables = play.read_many({wait.table.pk for wait in told}) if told else {}
    except Error as error:  # Everyone's next request says what is wrong.
        logger.debug("tables.not_watched", extra={"error": str(error)})
        connection.close()
        return [(wait, None) for wait in waits]
    rendered: dict[Hashable, News | None] = {}

    def news_for(wait: Wait) -> News | None:
        table = tables.get(wait.table.pk)
        if wait not in told or table is None or table.access_version != wait.table.access_version:
            return None
        if (key := (table.pk, wait.audience.key)) not in rendered:
            rendered[key] = _render(table, wait.audience)
        return rendered[key]

    return [(wait, news_for(wait)) for wait in changed | late]


def _render(table: Table, audience: Audience) -> News | None:
    try:
        return News(table, audience.render(table))
    except Exception:  # One table's trouble must not hold up the others.
        logger.exception("table.not_rendered", extra={"table": table.pk})
        return None


def _revisions(pks: set[int]) -> dict[int, int]:
    # A parameter for each table would take the ORM and the driver ten times as long as the database does.
    listed = "json_each(%s)" if connection.vendor == "sqlite" else "json_array_elements_text(%s) AS value"
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id, moment + access_version + greeting_count FROM {Table._meta.db_table} "
            f"WHERE id IN (SELECT CAST(value AS bigint) FROM {listed})",
            [json.dumps(list(pks))],
        )
        return dict(cursor.fetchall())
