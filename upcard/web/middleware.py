"""Django middleware that suits downloads and static files to ASGI."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from tempfile import SpooledTemporaryFile
from typing import Any

from django.core.exceptions import MiddlewareNotUsed
from django.core.handlers.asgi import ASGIHandler
from django.db import close_old_connections, connection
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.deprecation import MiddlewareMixin
from whitenoise.middleware import WhiteNoiseMiddleware

from upcard.web.limits import shares_a_thread

IN_MEMORY = 2**17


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


class SpoolMiddleware(MiddlewareMixin):
    """Finish a response before it is sent, so that a slow client holds neither memory nor a database connection.

    Under ASGI, Django reads the whole of a synchronous iterator into memory, and keeps the request's connection until
    the last byte has gone.
    """

    def __init__(self, get_response: Any) -> None:
        super().__init__(get_response)
        if not self.async_mode:
            raise MiddlewareNotUsed

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        try:
            if isinstance(response, StreamingHttpResponse) and not response.is_async:
                response.streaming_content = spool = Spool(response)
                if spool.size:  # A response to HEAD has the length of what it leaves out.
                    response["Content-Length"] = spool.size
            return response
        finally:
            if shares_a_thread(request.method, request.path_info):
                close_old_connections()
            else:
                connection.close()  # Its thread ends with the request.


class StaticFilesMiddleware(MiddlewareMixin):
    """WhiteNoise, made async capable. One synchronous middleware would make every waiting view hold a thread."""

    def __init__(self, get_response: Any) -> None:
        super().__init__(get_response)
        self.process_request = WhiteNoiseMiddleware(get_response=lambda request: None)
