"""Takes in a request's body before any thread is spent on it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import RequestAborted

Scope = dict[str, Any]
Receive = Callable[[], Awaitable[Mapping[str, Any]]]

IN_MEMORY = 2**17
LARGEST_AT_ONCE = 8


class Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


class Spool:
    """The bodies that one process holds: small ones in memory, and large ones on a limited stretch of disk."""

    def __init__(self) -> None:
        self.held = 0

    @asynccontextmanager
    async def body(self, scope: Scope, receive: Receive) -> AsyncIterator[IO[bytes]]:
        """The whole body. Its true length goes into the scope's headers, where a chunked one had none."""
        headers = dict(scope["headers"])
        self._admit(int(headers.get(b"content-length", 0)))
        size, more = 0, True
        with SpooledTemporaryFile(IN_MEMORY) as file:
            try:
                while more:
                    if (message := await receive())["type"] == "http.disconnect":
                        raise RequestAborted
                    part, more = message.get("body", b""), message.get("more_body", False)
                    size += len(part)
                    self.held += len(part)
                    self._admit(size)
                    file.write(part)
                if size:
                    others = [header for header in scope["headers"] if header[0] != b"content-length"]
                    scope["headers"] = [*others, (b"content-length", b"%d" % size)]
                file.seek(0)
                yield file
            finally:
                self.held -= size

    def _admit(self, size: int) -> None:
        megabytes = settings.UPCARD_MAX_REQUEST_MB
        if size > megabytes * 2**20:
            raise Refused(413, f"The site takes at most {megabytes} MB in one upload.")
        if size > IN_MEMORY and self.held > LARGEST_AT_ONCE * megabytes * 2**20:
            raise Refused(503, "It is taking in too many large uploads at once. Try again in a minute.")
