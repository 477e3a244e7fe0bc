"""The threads that run views, and who gets one next.

Left alone, Django starts a thread and opens a database connection for every request. These are few, and are kept.

One caller's requests, and one address's, queue behind each other before they queue with everyone's. Nobody has been
authenticated yet, so a caller is whoever sends the same credentials, true or false, from one address.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http import HTTPStatus
from typing import Literal
from weakref import WeakValueDictionary

from asgiref.sync import ThreadSensitiveContext, markcoroutinefunction
from django.core.handlers.asgi import ASGIRequest
from django.db import connection
from django.http import HttpResponse, HttpResponseBase
from django.urls import Resolver404, resolve

from cardroom.presence import UNHEARD
from core.http import client_address
from upcard.web.writers import Writers

VIEW_THREADS = 8
SPARE_THREADS = 2
"""For playing and following at card tables while the others are busy. Another process may be running the clock."""
THREADS_A_CALLER, THREADS_AN_ADDRESS = 2, 5
"""An address and a caller elsewhere, both using all they may, still leave a thread for everyone else."""
JAMMED_AFTER_SECONDS = 0.5
PAUSE_AFTER_REFUSAL = 0.1
"""Refusing a request takes as much CPU as answering most does, so a caller past a limit is refused only so fast."""
REFUSED, LEFT = "upcard.refused", "upcard.left"
READS = "GET", "HEAD"
CREDENTIALS = ("HTTP_AUTHORIZATION", "HTTP_COOKIE", "HTTP_UPCARD_SEAT")
MOVES = {"cardroom:table", "cardroom:play", "api:tables-moves"}
WAITS = {"cardroom:events", "api:tables-events", "api:tables-changes"}

Kind = Literal["move", "wait", "other"]


class ThreadMiddleware:
    """Lend a thread to the synchronous middleware and the view. The body has arrived, so a slow client holds none."""

    sync_capable, async_capable = False, True

    def __init__(self, get_response: Callable[[ASGIRequest], Awaitable[HttpResponseBase]]) -> None:
        markcoroutinefunction(self)
        self.get_response = get_response
        self.threads, self.spare_threads, self.shares = Threads(VIEW_THREADS), Threads(SPARE_THREADS), Shares()
        self.last_free = time.monotonic()
        """When a request last had one of `threads` without waiting."""

    async def __call__(self, request: ASGIRequest) -> HttpResponseBase:
        answering = asyncio.create_task(self._answer(request))
        try:
            return await asyncio.shield(answering)
        finally:
            # Django cancels this when the client leaves. That would let the view write but skip the middleware after
            # it, which saves the session and the response to an idempotency key.
            request.META[LEFT] = True
            await answering

    async def _answer(self, request: ASGIRequest) -> HttpResponseBase:
        asked, kind, threads = time.monotonic(), _kind(request), self.threads
        with ExitStack() as until_answered:
            await self.shares.take(request, kind, until_answered)
            if not threads.free.locked():
                self.last_free = time.monotonic()
            elif kind != "other":
                threads = self.spare_threads
            thread = await threads.take(until_answered)
            if request.META.get(LEFT) and request.method in READS:  # Nobody would read the answer.
                return HttpResponse(status=HTTPStatus.NO_CONTENT)
            if time.monotonic() - (min(asked, self.last_free) if kind == "wait" else asked) > JAMMED_AFTER_SECONDS:
                request.META[UNHEARD] = True
            async with ThreadSensitiveContext(executor=thread):
                response = await self.get_response(request)
            request.META[REFUSED] = response.status_code == HTTPStatus.TOO_MANY_REQUESTS
            return response


class Threads:
    def __init__(self, count: int) -> None:
        self.free = asyncio.Semaphore(count)
        self._idle: list[Executor] = [ThreadPoolExecutor(1, "views") for _ in range(count)]

    async def take(self, until: ExitStack) -> Executor:
        """Wait for a thread. It is the one that was used last, so that a quiet site starts few."""
        await self.free.acquire()
        until.callback(self.free.release)
        until.callback(self._idle.append, thread := self._idle.pop())
        return thread


class Shares:
    def __init__(self) -> None:
        self._in_use = WeakValueDictionary[Hashable, asyncio.Semaphore]()
        self.writers = Writers() if connection.vendor == "sqlite" else None

    async def take(self, request: ASGIRequest, kind: Kind, until: ExitStack) -> None:
        """Wait behind requests of the same kind. A move, which is against the clock, waits only for its caller's."""
        address = client_address(request)
        caller = address, *map(request.META.get, CREDENTIALS)
        if self.writers and kind == "other" and request.method not in READS:
            writer = await self.writers.account(request) or caller
            await self.writers.take(request, writer, await self._acquire(("write", writer), 1), until)
        until.callback(_release, await self._acquire((kind, caller), THREADS_A_CALLER), request)
        if kind != "move":
            most = THREADS_A_CALLER if kind == "wait" else THREADS_AN_ADDRESS
            until.callback((await self._acquire((kind, address), most)).release)

    async def _acquire(self, key: Hashable, size: int) -> asyncio.Semaphore:
        await (share := self._in_use.setdefault(key, asyncio.Semaphore(size))).acquire()
        return share


def _release(share: asyncio.Semaphore, request: ASGIRequest) -> None:
    if request.META.get(REFUSED):
        asyncio.get_running_loop().call_later(PAUSE_AFTER_REFUSAL, share.release)
    else:
        share.release()


def _kind(request: ASGIRequest) -> Kind:
    with suppress(Resolver404):
        name = resolve(request.path_info).view_name
        if name in WAITS:
            return "wait"
        if name in MOVES and request.method == "POST":
            return "move"
    return "other"
