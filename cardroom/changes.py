"""Waiting for a table to change, without a thread. One query a process looks at every table that is waited on."""

import asyncio
import logging
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from asgiref.sync import sync_to_async
from django.db import Error, connection
from django.http import HttpRequest, HttpResponseBase

from accounts.limits import TooMany
from cardroom.models import Table
from league.pages.requests import number

logger = logging.getLogger(__name__)

LOOK_EVERY = 0.04
LONGEST_WAIT = 25
"""Seconds. It is less than a proxy's patience."""
MOST_WAITING = 5000

_thread = ThreadPoolExecutor(1, "changes")


def after_a_change(view: Callable[..., HttpResponseBase]) -> Callable[..., Any]:
    """The same view, answered once its table is no longer at `?moment=`, or after `?wait=` seconds."""

    def answer(request: HttpRequest, **arguments: str) -> HttpResponseBase:
        response: Any = view(request, **arguments)
        return response.render() if hasattr(response, "render") else response  # type: ignore[no-any-return]

    async def waiting(request: HttpRequest, **arguments: str) -> HttpResponseBase:
        if request.method == "GET" and (moment := number(request, "moment")) is not None:
            seconds = number(request, "wait")
            await _wait(arguments["id"], moment, LONGEST_WAIT if seconds is None else min(seconds, LONGEST_WAIT))
        return await sync_to_async(answer)(request, **arguments)

    vars(waiting).update({name: value for name, value in vars(view).items() if name != "__wrapped__"})
    return waiting


class _Lookout:
    """It lasts for as long as anyone on its event loop waits."""

    on_duty: dict[asyncio.AbstractEventLoop, "_Lookout"] = {}

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.waiting: dict[asyncio.Event, tuple[str, int]] = {}
        self.task = loop.create_task(self._watch())

    async def _watch(self) -> None:
        try:
            while self.waiting:
                # Whoever comes during the query may know of a later moment than it finds.
                asked = dict(self.waiting)
                found = await self.loop.run_in_executor(_thread, _moments, {key for key, _ in asked.values()})
                for changed, (key, moment) in asked.items():
                    if found.get(key) != moment:
                        changed.set()
                await asyncio.sleep(LOOK_EVERY)
        finally:
            del self.on_duty[self.loop]
            _thread.submit(lambda: connection.close())


async def _wait(key: str, moment: int, seconds: float) -> None:
    loop, changed = asyncio.get_running_loop(), asyncio.Event()
    lookout = _Lookout.on_duty[loop] = _Lookout.on_duty.get(loop) or _Lookout(loop)
    if len(lookout.waiting) >= MOST_WAITING:
        raise TooMany("people at the card tables", 10)
    lookout.waiting[changed] = key, moment
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(changed.wait(), seconds)
    finally:
        del lookout.waiting[changed]


def _moments(keys: Collection[str]) -> dict[str, int]:
    try:
        return dict(Table.objects.filter(key__in=keys).values_list("key", "moment"))
    except Error as error:  # Everyone is woken, and their own request says what is wrong.
        logger.debug("tables.not_watched", extra={"error": str(error)})
        connection.close()
        return {}
