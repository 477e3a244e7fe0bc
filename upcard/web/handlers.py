"""Django behind ASGI, on a fixed number of threads and so of database connections.

Django's own handler starts a thread and a connection for each request, and reads a download into memory. Here an
ordinary view runs from start to finish on one of a few threads, with its body already in and its answer sent
afterwards, so a slow client holds none of them. An `async def` view holds no thread while it waits.
"""

import asyncio
import io
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import cycle
from tempfile import SpooledTemporaryFile
from typing import IO, Any, cast

from asgiref.sync import ThreadSensitiveContext, iscoroutinefunction
from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.core.handlers.exception import response_for_exception
from django.http import HttpResponseBase, StreamingHttpResponse
from django.urls import Resolver404, resolve

from upcard import errors
from upcard.web.bodies import IN_MEMORY, Receive, Refused, Scope, Spool

Send = Callable[[Mapping[str, Any]], Awaitable[None]]

THREADS = 8
THREADS_FOR_ASYNC_VIEWS = 2


class Application:
    def __init__(self) -> None:
        self.spool, self.ordinary, self.waiting = Spool(), OrdinaryViews(), AsyncViews()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            async with self.spool.body(scope, receive) as body:
                views = self.waiting if _is_async(scope["path"]) else self.ordinary
                await views.answer(scope, body, receive, send)
        except Refused as refusal:
            response = errors.page(ASGIRequest(scope, io.BytesIO()), refusal.status, refusal.message)
            await self.ordinary.send_response(response, send)
        except RequestAborted:
            pass


def _is_async(path: str) -> bool:
    with suppress(Resolver404):
        return iscoroutinefunction(resolve(path).func)
    return False


class OrdinaryViews(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(THREADS)

    async def answer(self, scope: Scope, body: IO[bytes], receive: Receive, send: Send) -> None:
        with ExitStack() as files:
            response = await asyncio.get_running_loop().run_in_executor(self.threads, self._respond, scope, body, files)
            await self.send_response(response, send)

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


class AsyncViews(ASGIHandler):
    """Their `sync_to_async` calls share threads, so each must be short, and no middleware may be sync alone."""

    def __init__(self) -> None:
        super().__init__()
        self.threads = cycle([ThreadPoolExecutor(1) for _ in range(THREADS_FOR_ASYNC_VIEWS)])

    async def answer(self, scope: Scope, body: IO[bytes], receive: Receive, send: Send) -> None:
        async def again() -> Mapping[str, Any]:
            """The body once more, and then the news that the client has gone, which cancels the view."""
            if body.closed:
                return await receive()
            if not (part := body.read(self.chunk_size)):
                body.close()
            return {"type": "http.request", "body": part, "more_body": bool(part)}

        async with ThreadSensitiveContext(executor=next(self.threads)):
            await self.handle(scope, again, send)  # type: ignore[arg-type]
