"""On SQLite, one caller writes once at a time, in whichever web process, and pauses after a long write.

So nobody queues for the database's lock behind more than one of a caller's writes, and a request that writes several
times can finish in the pause.
"""

import asyncio
import fcntl
import time
from collections.abc import Callable, Hashable
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile

from django.http import HttpRequest, HttpResponseBase
from django.utils.decorators import sync_only_middleware

LONG_WRITE, LONGEST_PAUSE = 0.1, 1
RETRY_SECONDS = 0.01
CPU_SECONDS = "upcard.cpu_seconds"


class Writers:
    """Each caller has two bytes to lock in a file that the web processes inherit, so make this before they fork."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115

    async def take(self, request: HttpRequest, caller: Hashable, here: asyncio.Semaphore, until: ExitStack) -> None:
        """Wait for the caller's writes in other processes. `here` holds back those in this one, and is released too."""
        writing = hash(caller) % 2**60 * 2
        await self._lock(next_up := writing + 1)  # Or a process with many writes to make would never let another in.
        await self._lock(writing)
        self._unlock(next_up)

        def release_after_a_pause() -> None:
            used = request.META.get(CPU_SECONDS, 0)
            asyncio.get_running_loop().call_later(min(used, LONGEST_PAUSE) if used > LONG_WRITE else 0, release)

        def release() -> None:
            self._unlock(writing)
            here.release()

        until.callback(release_after_a_pause)

    async def _lock(self, byte: int) -> None:
        while True:
            with suppress(BlockingIOError):
                fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
                return
            await asyncio.sleep(RETRY_SECONDS)

    def _unlock(self, byte: int) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN, 1, byte)


@sync_only_middleware
def cpu_time(get_response: Callable[[HttpRequest], HttpResponseBase]) -> Callable[[HttpRequest], HttpResponseBase]:
    """Note how long a request worked, so that waiting for other people's writes earns it no pause."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        began = time.thread_time()
        response = get_response(request)
        request.META[CPU_SECONDS] = time.thread_time() - began
        return response

    return middleware
