"""The Django middleware that the web server adds to the site's own.

Under ASGI, each hook of each middleware would go to a thread and back, which costs more than most views do. So all of
the site's middleware and views run synchronously, in one call. Waiting is left to the event loop, which is outside it.
"""

import asyncio
import io
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from tempfile import SpooledTemporaryFile

from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.db import close_old_connections
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.decorators import async_only_middleware, sync_only_middleware

from cardroom.presence import UNHEARD
from cardroom.streams import MAY_WAIT, LongPoll

BEFORE = [
    "upcard.web.middleware.long_polls",
    "upcard.web.threads.ThreadMiddleware",
    "upcard.web.writers.cpu_time",
    "upcard.web.middleware.kept_connections",
    "upcard.web.middleware.spooled_downloads",
]
AFTER = ["upcard.web.middleware.synchronous"]
IN_MEMORY = 2**17

Handler = Callable[[HttpRequest], HttpResponseBase]
AsyncHandler = Callable[[ASGIRequest], Awaitable[HttpResponseBase]]


@async_only_middleware
def long_polls(get_response: AsyncHandler) -> AsyncHandler:
    """Wait for a long poll's answer. If what its caller may see has changed meanwhile, ask the view again."""

    async def middleware(request: ASGIRequest) -> HttpResponseBase:
        request.META[MAY_WAIT] = True
        response = await get_response(request)
        if not isinstance(response, LongPoll) or await response.wait():
            return response
        again = ASGIRequest(request.scope, io.BytesIO())
        again.META[UNHEARD] = True
        return await get_response(again)

    return middleware


@sync_only_middleware
def kept_connections(get_response: Handler) -> Handler:
    """Drop a database connection that is old or broken. Django does that in another thread than the view's."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        close_old_connections()
        try:
            return get_response(request)
        finally:
            close_old_connections()

    return middleware


@sync_only_middleware
def spooled_downloads(get_response: Handler) -> Handler:
    """Finish a streamed response before it is sent. Django would read all of a synchronous iterator into memory."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if isinstance(response, StreamingHttpResponse) and not response.is_async:
            response.streaming_content = spool = Spool(response)
            if spool.size:  # A response to HEAD has the length of what it leaves out.
                response["Content-Length"] = spool.size
        return response

    return middleware


@sync_only_middleware
def synchronous(get_response: Handler) -> Handler:
    """Do nothing. Django runs a middleware synchronously if the one after it can run no other way."""
    return get_response


class Spool:
    """A response's content in a temporary file, as an async iterable. The response closes it."""

    def __init__(self, parts: Iterable[bytes]) -> None:
        self.file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self.size = sum(map(self.file.write, parts))

    async def __aiter__(self) -> AsyncIterator[bytes]:
        self.file.seek(0)
        while part := self.file.read(ASGIHandler.chunk_size):
            yield part
            await asyncio.sleep(0)  # A fast client would otherwise keep the event loop to itself.

    def close(self) -> None:
        self.file.close()
