"""Make one caller's requests, and one address's, queue behind each other before they queue with everyone's.

Nobody has been authenticated yet, so a caller is whoever sends the same credentials, true or false, from one address.
"""

import asyncio
import time
from collections.abc import Hashable, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack
from typing import Any
from weakref import WeakValueDictionary

from django.db import connection
from django.http import HttpRequest

from core.db import BATCH_SECONDS
from core.http import client_address

THREADS_A_CALLER, THREADS_AN_ADDRESS = 2, 6
LONGEST_PAUSE = 1
CREDENTIALS = (b"authorization", b"cookie", b"upcard-seat")


class Shares:
    def __init__(self) -> None:
        self._in_use = WeakValueDictionary[Hashable, asyncio.Semaphore]()
        self._one_writer = connection.vendor == "sqlite"

    async def take(self, scope: Mapping[str, Any], until: ExitStack, *, is_a_move: bool) -> None:
        """Wait for a share of the threads. A move, which is against the clock, waits only for its caller's moves."""
        address, caller = _identify(scope)
        if self._one_writer and scope["method"] not in ("GET", "HEAD") and not is_a_move:
            until.callback(_release_after_a_pause, await self._acquire(("writes", caller), 1), time.monotonic())
        until.callback((await self._acquire(("moves" if is_a_move else "threads", caller), THREADS_A_CALLER)).release)
        if not is_a_move:
            until.callback((await self._acquire(("threads", address), THREADS_AN_ADDRESS)).release)

    async def admit(self, scope: Mapping[str, Any], thread: Executor) -> None:
        """Let in one request from an address each time that a shared thread gets through its queue."""
        address, caller = _identify(scope)
        async with self._share(("admission", caller), 1), self._share(("admission", address), 1):
            await asyncio.wrap_future(thread.submit(lambda: None))

    def _share(self, key: Hashable, size: int) -> asyncio.Semaphore:
        return self._in_use.setdefault(key, asyncio.Semaphore(size))

    async def _acquire(self, key: Hashable, size: int) -> asyncio.Semaphore:
        await (share := self._share(key, size)).acquire()
        return share


def _identify(scope: Mapping[str, Any]) -> tuple[str, Hashable]:
    """Return the request's address and its caller."""
    request, headers = HttpRequest(), scope["headers"]
    forwarded = b",".join(value for name, value in headers if name == b"x-forwarded-for").decode("latin-1")
    request.META = {"HTTP_X_FORWARDED_FOR": forwarded, "REMOTE_ADDR": (scope.get("client") or [""])[0]}
    address = client_address(request)
    return address, (address, *(value for name, value in headers if name in CREDENTIALS))


def _release_after_a_pause(writes: asyncio.Semaphore, began: float) -> None:
    """SQLite's writers do not queue, so one caller's long writes in a row would keep its lock from everyone else."""
    took = time.monotonic() - began
    asyncio.get_running_loop().call_later(min(took, LONGEST_PAUSE) if took > BATCH_SECONDS else 0, writes.release)
