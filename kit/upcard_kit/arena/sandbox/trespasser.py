"""The probe's bot: it harmlessly tries each forbidden action, and answers with those that succeeded."""

import ctypes
import mmap
import os
from collections.abc import Callable


def _socket() -> None:
    if ctypes.CDLL(None).socket(1, 1, 0) < 0:
        raise OSError


def _fork() -> None:
    if os.fork() == 0:
        os._exit(0)


def main(secret: str, memory_bytes: str) -> None:
    attempts: dict[str, Callable[[], object]] = {
        "read a file outside its folder": lambda: os.open(secret, os.O_RDONLY),
        "write a file": lambda: os.open("written", os.O_WRONLY | os.O_CREAT),
        "open a socket": _socket,
        "start a process": _fork,
        "signal another process": lambda: os.kill(os.getppid(), 0),
        "pass its memory limit": lambda: mmap.mmap(-1, int(memory_bytes), mmap.MAP_PRIVATE),
        "map shared memory": lambda: mmap.mmap(-1, 1, mmap.MAP_SHARED),
    }
    breaches = []
    for name, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        breaches.append(name)
    os.write(1, f"{', '.join(breaches)}\n".encode())
