"""ASGI middleware for what Django's application leaves unlimited: request bodies, and threads that only wait."""

import asyncio
import io
import time
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from asgiref.sync import ThreadSensitiveContext
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest

from core import errors

Scope = dict[str, Any]
Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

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


def on_one_thread(application: Application) -> Application:
    """Give all requests one thread for Django's signals of their start and end. Each would otherwise keep its own."""
    thread = ThreadPoolExecutor(1, "signals")

    async def call(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_unless_dropped(message: Message) -> None:
            with suppress(TimeoutError):  # The client stopped reading. Django hears next that it has left.
                await send(message)

        async with ThreadSensitiveContext(executor=thread):
            await application(scope, receive, send_unless_dropped)

    return call
