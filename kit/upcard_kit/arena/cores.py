"""Pin a referee and its bots to one core. Only one of them runs at a time, and waking another core is slow."""

import os
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def one_core() -> Iterator[None]:
    """Pin this thread, and the processes that it starts, to a core that no other referee has, if any."""
    if sys.platform != "linux":
        yield
        return
    allowed = os.sched_getaffinity(0)
    here = int(Path("/proc/thread-self/stat").read_bytes().rpartition(b") ")[2].split()[36])
    # A name in the abstract namespace is a lock that needs no file, and that dies with its holder.
    with socket.socket(socket.AF_UNIX) as claim:
        for core in sorted(allowed, key=lambda core: core != here):
            try:
                claim.bind(f"\0upcard-core-{core}")
            except OSError:
                continue
            os.sched_setaffinity(0, {core})
            break
        try:
            yield
        finally:
            os.sched_setaffinity(0, allowed)


def cores() -> int:
    """Count the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_crowded() -> bool:
    """Whether this thread, working flat out for a moment, gets less than a third of a core."""
    started, used = time.monotonic(), time.thread_time()
    while (elapsed := time.monotonic() - started) < 0.5:
        pass
    return time.thread_time() - used < elapsed / 3
