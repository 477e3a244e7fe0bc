"""The referee's half of starting a bot: prepare the sandbox's rules and pass them to a launcher."""

import marshal
import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from upcard_kit.arena.faults import PlatformFault
from upcard_kit.arena.limits import MB, Limits
from upcard_kit.arena.programs import Command
from upcard_kit.arena.sandbox import calls, files

LAUNCHER = Path(__file__).with_name("launcher.py")
STACK_BYTES = 8 * MB
OPEN_FILES = 256
NOT_LINUX = "The sandbox is built on Landlock and seccomp, which only Linux has. Run the workers on Linux."


@dataclass(frozen=True)
class Launch:
    process: "subprocess.Popen[bytes]"
    plan: bytes
    """What the launcher is waiting to read from its standard input."""
    report: int
    """The pipe on which the launcher says whether it got as far as the bot."""


def launch(folder: Path, command: Command, limits: Limits, *, sandboxed: bool) -> Launch:
    """Start a launcher. It dies with the thread that calls this, so that thread must outlive the bot."""
    try:
        with ExitStack() as lent, ExitStack() as kept:
            report, reporter = os.pipe()
            kept.callback(os.close, report)
            lent.callback(os.close, reporter)
            descriptors, walls = [reporter], None
            if sandboxed:
                if sys.platform != "linux":
                    raise PlatformFault(NOT_LINUX)
                ruleset = files.ruleset(folder, command)
                lent.callback(os.close, ruleset)
                descriptors.append(ruleset)
                walls = _walls(ruleset, command, limits)
            plan = marshal.dumps(
                {
                    "parent": os.getpid(),
                    "argv": command.argv,
                    "packages": command.packages,
                    "environment": command.environment,
                    "walls": walls,
                }
            )
            process = subprocess.Popen(
                [sys.executable, *(["-S"] if sandboxed else []), "-P", "-X", "utf8", LAUNCHER, str(reporter)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                cwd=folder / command.directory,
                # The same seed must give the same game, sets of text included.
                env=({} if sandboxed else _own_environment()) | {"PYTHONHASHSEED": "0"},
                pass_fds=descriptors,
                start_new_session=True,  # Ctrl-C is for the referee, and is no bot's crash.
            )
            kept.pop_all()
    except OSError as error:
        raise PlatformFault(f"A bot's process could not be started: {error}.") from error
    return Launch(process, len(plan).to_bytes(4) + plan, report)


def _own_environment() -> dict[str, str]:
    """The bot starts in another folder, where a relative PYTHONPATH would mean something else."""
    folders = [str(Path(each).resolve()) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(folders)}


def _walls(ruleset: int, command: Command, limits: Limits) -> dict[str, object]:
    import resource  # Imported here because Windows lacks it, and must still play house bots.

    allowed = calls.compiled(executes=command.packages is None)
    return {
        "ruleset": ruleset,
        "filter": allowed.program,
        "own_pid": calls.OWN_PID,
        "execve": allowed.execve,
        "password": allowed.password,
        "rlimits": [
            (resource.RLIMIT_DATA, (limits.memory_mb + command.reserved_mb) * MB),
            (resource.RLIMIT_STACK, STACK_BYTES),
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_NOFILE, OPEN_FILES),
        ],
    }
