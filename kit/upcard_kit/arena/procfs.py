"""Read from /proc what a bot's process uses: threads, memory, and objects that cost the kernel memory."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from upcard_kit.arena.limits import KB, Limits

MAX_CHANNELS = 64
"""Open pipes, sockets, epolls and devices. The kernel keeps their buffers, and counts them against nobody."""
MAX_MAPPINGS = 16_384
KERNEL_KB_A_THREAD = 768
"""A blocked thread has a stack in the kernel, and can keep three closed sockets' buffers alive."""

_STATUS = re.compile(rb"^(VmHWM|VmRSS|VmSwap|VmPTE|Threads|FDSize):\s+(\d+)", re.MULTILINE)


class ResourceUse(NamedTuple):
    threads: int
    memory_kb: int
    """Zero once the main thread has ended."""
    channels: int
    """Not counted, and so zero, while the process's descriptor table is too small to pass the limit."""

    @classmethod
    def of(cls, pid: int) -> "ResourceUse":
        status = {name: int(value) for name, value in _STATUS.findall(Path(f"/proc/{pid}/status").read_bytes())}
        threads, slots = status.pop(b"Threads"), status.pop(b"FDSize")
        peak = status.pop(b"VmHWM", 0)  # The peak shows a burst between two samples.
        return cls(threads, max(peak, sum(status.values())), _channels(pid) if slots > MAX_CHANNELS else 0)

    def excess(self, limits: Limits) -> str | None:
        if self.threads > limits.threads:
            return f"Your bot ran {self.threads} threads at once; the limit is {limits.threads}."
        if self.memory_kb + self.threads * KERNEL_KB_A_THREAD > limits.memory_mb * KB:
            return f"Your bot used more than its {limits.memory_mb} MB of memory."
        if self.channels > MAX_CHANNELS:
            return f"Your bot held {self.channels} pipes, sockets and epolls open at once; the limit is {MAX_CHANNELS}."
        return None


def excess_of_mappings(pid: int) -> str | None:
    """Check the number of memory mappings. This is slow, but a million of them would cost the kernel 250 MB."""
    with Path(f"/proc/{pid}/maps").open("rb") as maps:
        if any(count > MAX_MAPPINGS for count, _ in enumerate(maps, start=1)):
            return f"Your bot split its memory into more than {MAX_MAPPINGS:,} mappings, which is the limit."
    return None


def is_runnable(pid: int) -> bool:
    """Whether any thread is running or queued for a core. Every other state, whatever its letter, is sleep."""
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            if (thread / "stat").read_bytes().rpartition(b") ")[2][:1] == b"R":
                return True
    return False


def _channels(pid: int) -> int:
    count = 0
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += not re.match(r"/(?!dev/[^/]*$)", str(descriptor.readlink()))  # Such as "pipe:[12]" or /dev/random.
    return count
