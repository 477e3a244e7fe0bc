"""A bot's running process: its input, replies, log and clock."""

import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import NoReturn, Self

from upcard_kit.arena import cores, crashes, logs, runtimes
from upcard_kit.arena.copies import private_copy
from upcard_kit.arena.faults import BotFault, PlatformFault
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.programs import Command, Program
from upcard_kit.arena.sandbox.launch import launch
from upcard_kit.arena.watch import Watch

CHUNK = 65536
HEARTBEAT_SECONDS = 1
PROMPT_MS = 20
"""A wait this short needs no heartbeat."""


class BotProcess:
    """Starts a bot. An exchange costs three system calls here: write, poll and read.

    The bot begins on the clock for starting; call `start_clock` as each game begins. `heartbeat` is
    called every second while the bot keeps us waiting. After a fault the process is gone, and its log
    and CPU time can still be read. `command` replaces the runtime's own, for our tools that run a
    stranger's files, such as a compiler, and for an author's own command line.
    """

    def __init__(
        self,
        program: Program,
        limits: Limits,
        sandboxed: bool = True,
        heartbeat: Callable[[], object] | None = None,
        *,
        command: Command | None = None,
    ) -> None:
        with ExitStack() as files:
            if command is None:
                program = files.enter_context(private_copy(program))
                command = runtimes.command_for(program, limits)
            started = launch(program.folder, command, limits, sandboxed=sandboxed)
            self._files = files.pop_all()
        self._process, self._report = started.process, started.report
        self._pipes = [pipe for pipe in (self._process.stdin, self._process.stdout, self._process.stderr) if pipe]
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        self._limits, self._heartbeat, self._local = limits, heartbeat, program.local
        self.logs = logs.Log(limits.log_bytes)
        self.log = self.logs.unread
        """True when `take_log` has something to give."""
        self.pid = self._process.pid
        self._received = b""
        self._next_beat = 0.0
        self._closed = self._deaf = False
        self._readable, self._writable = select.poll(), select.poll()
        self._readable.register(self._stdout, select.POLLIN)
        self._only_a_reply = [(self._stdout, select.POLLIN)]
        self._writable.register(self._stdin, select.POLLOUT)
        for poller in (self._readable, self._writable):
            poller.register(self._stderr, select.POLLIN)
        for descriptor in (self._stdin, self._stderr):
            os.set_blocking(descriptor, False)
        self._watch = Watch(self.pid, (self._stdout, select.POLLIN), limits)
        try:
            self._watch.start()
            self.send(started.plan)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def start_clock(self, games: int = 1) -> None:
        """Give the bot its allowance of time and log for a new game, or for several at once."""
        self._watch.start_clock(games)
        self.logs.start_game(games)

    def share_used(self) -> float:
        return self._watch.share_used()

    def check_clock(self) -> None:
        """Raise `BotFault` if the bot is out of time. The watch only samples, so it can miss the end of a game."""
        if verdict := self._watch.overtime():
            self.close()
            raise BotFault(verdict)

    def cpu_left(self) -> float:
        return max(0.0, self._watch.cpu_left())

    def cpu_used(self) -> float:
        """CPU seconds since launch."""
        return self._watch.cpu_used()

    def slept(self) -> float:
        return self._watch.slept

    def take_log(self) -> str:
        """What the bot has logged since the last call, up to its latest reply."""
        return self.logs.take()

    def send(self, data: bytes) -> None:
        """Write to the bot. If it has died, the next `receive` says why."""
        while not self._deaf:
            try:
                written = os.write(self._stdin, data)
            except BlockingIOError:
                self._wait_for_room()
            except BrokenPipeError:
                self._deaf = True
            else:
                if written == len(data):
                    return
                data = data[written:]

    def ask(self, question: bytes) -> bytes:
        """`send` and then `receive`, with a fast path for the usual case of one whole line that comes promptly."""
        self.send(question)
        self._watch.waiting = True
        if not (self._received or self._closed) and self._readable.poll(PROMPT_MS) == self._only_a_reply:
            self._received = os.read(self._stdout, self._limits.line_bytes)
            line, whole, rest = self._received.partition(b"\n")
            if whole:
                self._received, self._watch.waiting = rest, False
                return line
        return self.receive()

    def ask_many(self, questions: bytes, count: int) -> list[bytes]:
        lines = [self.ask(questions)]
        if len(self._received) <= self._limits.line_bytes:
            *whole, self._received = self._received.split(b"\n", count - 1)
            lines += whole
        while len(lines) < count:
            lines.append(self.receive())
        return lines

    def receive(self) -> bytes:
        """The bot's next line, without its newline."""
        if self._closed:
            raise PlatformFault("A bot was asked for a move after its process had been closed.")
        watch, limit = self._watch, self._limits.line_bytes
        watch.waiting = True
        while (end := self._received.find(b"\n", 0, limit + 1)) < 0:
            if len(self._received) > limit:
                self.close()
                raise BotFault(
                    f"Your bot wrote a line of more than {limit:,} bytes to standard output. "
                    "That stream is for replies; log to standard error."
                )
            if self._wait(self._readable):
                chunk = os.read(self._stdout, CHUNK)
                if not chunk:
                    self._explain_silence()
                self._received += chunk
        watch.waiting = False
        line, self._received = self._received[:end], self._received[end + 1 :]
        return line

    def close(self) -> None:
        """End the process, whatever it is doing. Safe to call twice."""
        if self._closed:
            return
        self._closed = self._deaf = True
        self._watch.kill()
        self._watch.cpu_used()
        self._watch.stop()
        self._process.wait()
        self._read_log()
        for pipe in self._pipes:
            pipe.close()
        os.close(self._report)
        self._files.close()

    def _wait(self, poller: "select.poll", seconds: float = HEARTBEAT_SECONDS) -> bool:
        """Wait for a pipe and return whether it is ready. Read the log meanwhile."""
        ready = False
        for descriptor, _ in poller.poll(seconds * 1000):
            if descriptor != self._stderr:
                ready = True
            elif not self._read_log():
                self._readable.unregister(descriptor)
                self._writable.unregister(descriptor)
        if self._heartbeat and time.monotonic() >= self._next_beat:
            self._next_beat = time.monotonic() + HEARTBEAT_SECONDS
            self._watch.waiting = False  # The heartbeat's time is not charged to the bot.
            self._heartbeat()
            self._watch.waiting = True
        return ready

    def _wait_for_room(self) -> None:
        self._watch.waiting = True
        self._watch.awaited = (self._stdin, select.POLLOUT)
        while not self._wait(self._writable):
            pass
        self._watch.waiting = False
        self._watch.awaited = (self._stdout, select.POLLIN)

    def _read_log(self) -> bool:
        """Read what the bot has logged. Return False once it has closed standard error."""
        try:
            data = os.read(self._stderr, 16 * CHUNK)
        except BlockingIOError:
            return True
        self.logs.add(data)
        return bool(data)

    def _explain_silence(self) -> NoReturn:
        """Standard output has closed: find out whose fault that is."""
        # A crashing runtime may close it before its traceback is written, or may go on without it.
        self._readable.unregister(self._stdout)
        while not self._watch.has_ended():
            self._wait(self._readable, seconds=0.005)
        report = os.read(self._report, CHUNK)
        self.close()
        self.logs.keep_ending()
        status, ending = self._process.returncode, logs.decode(self.logs.tail)
        if self._watch.overdue and cores.is_crowded():
            raise PlatformFault("This machine is too busy: a bot got less than a tenth of a core.")
        if self._watch.verdict and report[:1] == b"+":
            raise BotFault(self._watch.verdict)
        if report != b"+":
            cause = logs.decode(report).lstrip("+") or ending.strip() or f"status {status}"
            raise PlatformFault(f"The launcher could not start a bot: {cause}")
        if self._watch.orphaned and status == -signal.SIGKILL:
            raise BotFault("Your bot's main thread ended before it had answered.")
        if status in (-signal.SIGKILL, -signal.SIGTERM):
            raise PlatformFault(f"A bot's process was ended from outside, by signal {-status}.")
        raise BotFault(crashes.describe(status, ending, self._limits, local=self._local))
