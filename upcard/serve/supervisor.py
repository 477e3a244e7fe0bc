"""Keeps a few processes running, and makes sure that none outlives this one."""

import logging
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

logger = logging.getLogger(__name__)

RESTART_SECONDS = 2


@dataclass
class Child:
    """A command in a process group of its own.

    The group's leader is a shell that waits for the end of its input and then kills the group. We hold
    the other end of that pipe, and the kernel closes it however we die, by kill -9 too.
    """

    name: str
    command: Sequence[str]
    environment: Mapping[str, str]
    pass_fds: Sequence[int] = ()
    _process: subprocess.Popen[bytes] = field(init=False)
    _leader: subprocess.Popen[bytes] = field(init=False)
    _started: float = field(init=False)

    def start(self) -> None:
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            process_group=0,
        )
        self._process = subprocess.Popen(
            self.command,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            pass_fds=self.pass_fds,
            process_group=self._leader.pid,
        )
        self._started = time.monotonic()

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def revive(self) -> None:
        """Start again if it has ended, though not in a tight loop."""
        if not self.running and time.monotonic() - self._started > RESTART_SECONDS:
            logger.error("process.ended", extra={"role": self.name, "status": self._process.returncode})
            self.kill()
            self.start()

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        """End it, and whatever it started."""
        self._leader.communicate()
        self._process.kill()
        self._process.wait()
