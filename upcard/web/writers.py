"""On SQLite, one account writes once at a time, in whichever web process, and pauses after a long write.

So nobody queues for the database's lock behind more than one of an account's writes, however many tokens and browsers
it has, and a request that writes several times can finish in the pause. A caller with no account is treated as one.
"""

import asyncio
import fcntl
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile

from django.db import Error
from django.http import HttpRequest, HttpResponseBase
from django.utils.decorators import sync_only_middleware

from accounts.authentication import sender

LONG_WRITE, LONGEST_PAUSE = 0.1, 2
PAUSE_FACTOR = 3
"""On busy cores, a write holds the lock for about this many times its CPU time."""
RETRY_SECONDS = 0.01
CPU_SECONDS = "upcard.cpu_seconds"


class Writers:
    """Each writer has two bytes to lock in a file that the web processes inherit, so make this before they fork."""

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115
        self._lookups = ThreadPoolExecutor(1, "accounts")

    async def account(self, request: HttpRequest) -> int | None:
        """Find the sender's account, without queueing behind any view."""
        with suppress(Error):  # The view will meet it too, and has a page for it.
            return await asyncio.get_running_loop().run_in_executor(self._lookups, sender, request)
        return None

    async def take(self, request: HttpRequest, writer: Hashable, here: asyncio.Semaphore, until: ExitStack) -> None:
        """Wait for the writer's turn among processes. `here` holds back its writes in this one, and is released too."""
        writing = hash(writer) % 2**60 * 2
        await self._lock(next_up := writing + 1)  # Or a process with many writes to make would never let another in.
        await self._lock(writing)
        self._unlock(next_up)

        def release_after_a_pause() -> None:
            excess = max(0, request.META.get(CPU_SECONDS, 0) - LONG_WRITE)
            asyncio.get_running_loop().call_later(min(PAUSE_FACTOR * excess, LONGEST_PAUSE), release)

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
