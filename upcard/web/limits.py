"""ASGI middleware for what Django's application leaves unlimited: request bodies and threads."""

import asyncio
import io
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import Any

from asgiref.sync import ThreadSensitiveContext, iscoroutinefunction
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.urls import Resolver404, resolve

from cardroom.presence import JAMMED
from core import errors
from upcard.web.shares import Shares

Scope = dict[str, Any]
Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

VIEW_THREADS = 8
SPARE_THREADS = 2
"""For moves at card tables, while the others are busy. Another process may be hearing from the opponent."""
MOVES = {"cardroom:table", "cardroom:play", "api:tables-moves"}
JAMMED_AFTER_SECONDS = 0.5
STALL_SECONDS = 60
SLOWEST_BYTES_A_SECOND = 500
LARGEST_BODIES_AT_ONCE = 8


class BodyError(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


class Body:
    """A request's body as it arrives."""

    def __init__(self, receive: Receive) -> None:
        self.size, self.ended = 0, False
        self._receive, self._deadline = receive, time.monotonic() + STALL_SECONDS

    async def receive(self) -> Message:
        try:
            async with asyncio.timeout(self._deadline - time.monotonic()):
                message = await self._receive()
        except TimeoutError:
            self.ended = True
            raise BodyError(408, "Nothing was saved. Check your connection and send it again.") from None
        size = len(message.get("body", b""))
        self.size, self.ended = self.size + size, not message.get("more_body")
        # Bytes buy time, so that one now and then does not hold the connection for ever.
        self._deadline = min(self._deadline + size / SLOWEST_BYTES_A_SECOND, time.monotonic() + STALL_SECONDS)
        return message

    async def discard(self) -> None:
        with suppress(BodyError):
            while not self.ended:
                await self.receive()


class BodyLimit:
    """Limit how large and how slow a body is. Django reads all of it to disk before any of its middleware runs."""

    def __init__(self, application: Application) -> None:
        self.application = application
        self.held = 0
        """The bytes of all the bodies that this process holds."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":  # Django has no use for lifespan events or WebSockets.
            if scope["type"] == "websocket":
                await send({"type": "websocket.close"})
            return
        body = Body(receive)

        async def receive_within_limits() -> Message:
            if body.ended:
                return await receive()
            message = await body.receive()
            self.held += len(message.get("body", b""))
            self._check(body.size)
            if body.ended and body.size:  # Django and DRF take a body with no length, a chunked one, for empty.
                others = [header for header in scope["headers"] if header[0] != b"content-length"]
                scope["headers"] = [*others, (b"content-length", b"%d" % body.size)]
            return message

        try:
            try:
                self._check(int(dict(scope["headers"]).get(b"content-length", 0)))
                await self.application(scope, receive_within_limits, send)
            finally:
                self.held -= body.size
        except BodyError as error:
            page = errors.page(ASGIRequest(scope, io.BytesIO()), error.status, error.message)
            headers = [(b"content-type", page["Content-Type"].encode()), (b"content-length", b"%d" % len(page.content))]
            await send({"type": "http.response.start", "status": error.status, "headers": headers})
            await send({"type": "http.response.body", "body": page.content, "more_body": True})
        else:
            return
        await body.discard()  # A browser shows the page only if it could send everything.
        await send({"type": "http.response.body"})

    def _check(self, size: int) -> None:
        megabytes = settings.UPCARD_MAX_REQUEST_MB
        if size > megabytes * 2**20:
            raise BodyError(413, f"The site takes at most {megabytes} MB in one upload.")
        if size > settings.FILE_UPLOAD_MAX_MEMORY_SIZE and self.held > LARGEST_BODIES_AT_ONCE * megabytes * 2**20:
            raise BodyError(503, "It is taking in too many large uploads at once. Try again in a minute.")


class ThreadLimit:
    """Limit the threads that run views. Left alone, Django keeps one for each request, even while it only waits."""

    def __init__(self, application: Application) -> None:
        self.application = application
        self.slots = asyncio.Semaphore(VIEW_THREADS)
        self.spare_slots = asyncio.Semaphore(SPARE_THREADS)
        self.last_free = time.monotonic()
        """When a request last had a slot without waiting."""
        self.shared_thread = ThreadPoolExecutor(1, "async-views")
        self.shares = Shares()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if shares_a_thread(scope["method"], scope["path"]):
            await self.shares.admit(scope, self.shared_thread)
            scope[JAMMED] = self.slots.locked() and time.monotonic() - self.last_free > JAMMED_AFTER_SECONDS
            async with ThreadSensitiveContext(executor=self.shared_thread):
                await self.application(scope, receive, send)
        else:
            await self._run_in_a_slot(scope, receive, send)

    async def _run_in_a_slot(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Hold a slot from the end of the body to the start of the response, so that a slow client holds none."""
        received, answered = False, asyncio.Event()

        async def receive_then_queue() -> Message:
            nonlocal received
            if received:
                # Told now that the client has left, Django would let the view write but skip the middleware after
                # it, which saves the session and the response to an idempotency key.
                await answered.wait()
                return await receive()
            message = await receive()
            if received := message["type"] == "http.request" and not message.get("more_body"):
                await self._take_slot(scope, slot)
            return message

        async def release_then_send(message: Message) -> None:
            slot.close()
            answered.set()
            with suppress(TimeoutError):  # The client stopped reading. Django hears next that it has left.
                await send(message)

        with ExitStack() as slot:
            await self.application(scope, receive_then_queue, release_then_send)

    async def _take_slot(self, scope: Scope, until: ExitStack) -> None:
        asked, is_a_move = time.monotonic(), _is_a_move(scope)
        await self.shares.take(scope, until, is_a_move=is_a_move)
        slots = self.slots
        if not slots.locked():
            self.last_free = time.monotonic()
        elif is_a_move:
            slots = self.spare_slots
        await slots.acquire()
        until.callback(slots.release)
        scope[JAMMED] = time.monotonic() - asked > JAMMED_AFTER_SECONDS


def _is_a_move(scope: Scope) -> bool:
    try:
        return scope["method"] == "POST" and resolve(scope["path"]).view_name in MOVES
    except Resolver404:
        return False


def shares_a_thread(method: str | None, path: str) -> bool:
    """Whether a request is for an async view. Those do little but wait, so one thread does the rest for them all."""
    try:
        return method in ("GET", "HEAD") and iscoroutinefunction(resolve(path).func)
    except Resolver404:
        return False
