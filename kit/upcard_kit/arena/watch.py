"""A thread that enforces one bot's limits on time, memory and threads, whether or not it is the bot's turn.

The referee does none of this checking: when a limit is passed the watch kills the bot, and the
referee, finding the pipe closed, asks the watch why.
"""

import os
import select
import signal
import sys
import threading
import time
from contextlib import suppress

from upcard_kit.arena.limits import MOST_CLOCKS, Limits
from upcard_kit.arena.procfs import ResourceUse, excess_of_mappings, is_runnable

TICK = 0.05
TICKS_A_SECOND = 20


class Watch:
    def __init__(self, pid: int, awaited: tuple[int, int], limits: Limits) -> None:
        self.verdict: str | None = None
        """Why the bot was killed, if it was."""
        self.orphaned = False
        """Whether the bot's main thread ended, after which any others were killed."""
        self.overdue = False
        """Whether it was killed at the wall-clock limit, which a bot that gets no share of a core can reach too."""
        self.waiting = False
        """Set by the referee while the bot is holding it up."""
        self.slept = 0.0
        """Seconds since launch for which it has slept while holding the referee up."""
        self.awaited = awaited
        """The pipe that the referee waits on, and for which event."""
        self._pid = pid
        self._limits = limits
        self._cpu = self._began = self._asleep = self._waited = 0.0
        self._playing = False
        self._may_sleep = limits.wall_seconds
        self._ticks = 0
        self._wall_limit = limits.wall_limit(limits.start_seconds)
        self._deadline = limits.start_seconds
        self._allowance = f"the {limits.start_seconds:g} CPU seconds that it has to start"
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"watch-{pid}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Call this before the process is reaped, since its id may then go to another."""
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join()

    def start_clock(self, games: int = 1) -> None:
        limits, clocks, now = self._limits, min(games, MOST_CLOCKS), self.cpu_used()
        which = "a game" if games == 1 else f"{games} games played at once"
        self._allowance = f"the {clocks * limits.cpu_seconds:g} CPU seconds that it has for {which}"
        self._deadline = now + clocks * limits.cpu_seconds
        self._began, self._playing = now if self._playing else 0.0, True
        self._asleep = self._waited = 0.0
        self._may_sleep = clocks * limits.wall_seconds
        self._wall_limit = clocks * limits.wall_limit(limits.cpu_seconds)

    def share_used(self) -> float:
        """How much of one game's allowance has gone on this clock.

        The first clock counts the bot's start too, since each further table will make an instance of it.
        """
        return max((self.cpu_used() - self._began) / self._limits.cpu_seconds, self._asleep / self._limits.wall_seconds)

    def cpu_left(self) -> float:
        return -self.cpu_used() + self._deadline  # In this order, a game that has just begun is never short.

    def cpu_used(self) -> float:
        if sys.platform == "linux" and not self._stopped.is_set():
            with suppress(OSError):
                self._cpu = time.clock_gettime(~self._pid << 3 | 2)  # What clock_getcpuclockid computes.
        return self._cpu

    def has_ended(self) -> bool:
        """Whether the process has exited. It is left unreaped."""
        if sys.platform != "linux":
            time.sleep(TICK)  # No waitid here, so allow a moment for its last output.
            return True
        return os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)

    def _run(self) -> None:
        # Time is counted in ticks seen, so none passes while the worker is frozen or starved.
        while not self._stopped.wait(TICK):
            self._ticks += 1
            if self.waiting:
                self._waited += TICK
                if sys.platform != "linux":
                    self._cpu += TICK  # Without Linux's clocks, the referee's wait stands in for CPU time.
            with suppress(OSError):  # A thread ended while we read about it, or we are short of descriptors.
                self.verdict = self._inspect() if sys.platform == "linux" else None
            self.verdict = self.verdict or self.overtime() or self._past_wall_limit()
            if self.verdict:
                self.kill()
                return

    def _inspect(self) -> str | None:
        limits, held = self._limits, ResourceUse.of(self._pid)
        if not held.memory_kb:
            # The main thread has ended. Others must not live on where their memory cannot be seen.
            self.orphaned |= held.threads > 1
            self.kill()
            return None
        if excess := held.excess(limits):
            return excess
        if self.waiting and self._is_asleep():
            self._asleep += TICK
            self.slept += TICK
        if self._asleep > self._may_sleep:
            return (
                f"Your bot ran out of time: it slept or waited for {self._may_sleep:g} seconds while its "
                "answer was due. Does it end each reply with a newline, and flush its output?"
            )
        return None if self._ticks % TICKS_A_SECOND else excess_of_mappings(self._pid)

    def _past_wall_limit(self) -> str | None:
        """Check the wall-clock limit. It does not read /proc, so it holds whatever state the process is in."""
        self.overdue = self._waited > self._wall_limit
        if self.overdue:
            return f"Your bot ran out of time: it kept the referee waiting for {self._wall_limit:g} seconds in all."
        return None

    def overtime(self) -> str | None:
        if self.cpu_left() < 0:
            return f"Your bot ran out of time: it used more than {self._allowance}."
        return None

    def _is_asleep(self) -> bool:
        """Whether the bot is sleeping while the referee waits for it, and not merely waiting for a core."""
        if is_runnable(self._pid):
            return False
        descriptor, event = self.awaited
        poller = select.poll()
        poller.register(descriptor, event)
        return not any(events & event for _, events in poller.poll(0)) and self.waiting
