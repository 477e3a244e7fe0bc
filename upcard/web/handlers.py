"""Django behind ASGI, on a fixed number of threads and so of database connections.

Django's own handler starts a thread and a connection for each request, and reads a download into memory. Here a view
runs from start to finish on one of a few threads, with its body already in and its answer sent afterwards, so a slow
client holds none of them. Nor does one that waits for news: a view's `wait_first(query, **arguments)` is awaited before
it is given a thread, and it may answer with an asynchronous stream.
"""

import asyncio
import io
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any, cast
from urllib.parse import parse_qsl

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.core.handlers.exception import response_for_exception
from django.http import HttpResponseBase, StreamingHttpResponse
from django.urls import Resolver404, resolve

from core import errors
from core.ratelimit import RateLimitExceeded
from upcard.web.bodies import IN_MEMORY, Receive, Refused, Scope, Spool

Send = Callable[[Mapping[str, Any]], Awaitable[None]]

THREADS = 8


class Application(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.spool, self.threads = Spool(), ThreadPoolExecutor(THREADS, "views")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:  # type: ignore[override]
        try:
            async with self.spool.body(scope, receive) as body:
                await _wait_first(scope, receive)
                await self._answer(scope, body, receive, send)
        except Refused as refusal:
            response = errors.page(ASGIRequest(scope, io.BytesIO()), refusal.status, refusal.message)
            await self.send_response(response, send)
        except RateLimitExceeded as refusal:
            await self.send_response(errors.too_many_requests(ASGIRequest(scope, io.BytesIO()), refusal), send)
        except RequestAborted:
            pass

    async def _answer(self, scope: Scope, body: IO[bytes], receive: Receive, send: Send) -> None:
        with ExitStack() as files:
            response = await asyncio.get_running_loop().run_in_executor(self.threads, self._respond, scope, body, files)
            sending = self.send_response(response, send)
            await (_unless_gone(receive, sending) if response.streaming else sending)

    def _respond(self, scope: Scope, body: IO[bytes], files: ExitStack) -> HttpResponseBase:
        signals.request_started.send(sender=type(self), scope=scope)
        request = ASGIRequest(scope, body)
        response = self.get_response(request)
        try:
            if isinstance(response, StreamingHttpResponse) and not response.is_async:
                # Its rows come from this thread's connection, which cannot wait on the client.
                file = files.enter_context(SpooledTemporaryFile(IN_MEMORY))  # noqa: SIM115
                for part in response:
                    file.write(part)
                if file.tell():
                    response["Content-Length"] = file.tell()
                response.streaming_content = _parts(cast(IO[bytes], file))
        except Exception as error:
            return response_for_exception(request, error)
        finally:
            response.close()
        return response


async def _parts(file: IO[bytes]) -> AsyncIterator[bytes]:
    file.seek(0)
    while part := file.read(ASGIHandler.chunk_size):
        yield part
        await asyncio.sleep(0)  # A fast client would otherwise keep the loop to itself.


async def _wait_first(scope: Scope, receive: Receive) -> None:
    if scope["method"] == "GET" and scope["query_string"]:
        with suppress(Resolver404):
            route = resolve(scope["path"])
            if wait := getattr(route.func, "wait_first", None):
                query = dict(parse_qsl(scope["query_string"].decode("latin-1")))
                await _unless_gone(receive, wait(query, **route.kwargs))


async def _unless_gone(receive: Receive, work: Coroutine[Any, Any, None]) -> None:
    """Once the body is in, all that is left to receive is the news that the client has gone."""
    working, gone = asyncio.create_task(work), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([working, gone], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise RequestAborted
        working.result()
    finally:
        working.cancel()
        gone.cancel()
