"""Check that the sandbox holds on this machine, before any untrusted code runs."""

import tempfile
from pathlib import Path

from upcard_kit.arena.faults import BotFault, PlatformFault
from upcard_kit.arena.limits import MB, Limits
from upcard_kit.arena.process import BotProcess
from upcard_kit.arena.programs import Program
from upcard_kit.arena.runtimes import python_command

WAY_ROUND = "To run bots that you trust with no sandbox, use `upcard serve --trust-bots` or `upcard duel --no-sandbox`."


def problem() -> str | None:
    """Return None if the sandbox holds, and otherwise a message with the cause and what to do."""
    try:
        breaches = breaches_found(sandboxed=True)
    except PlatformFault as fault:
        return f"{fault} {WAY_ROUND}"
    except (BotFault, OSError) as fault:
        return f"The sandbox's own test could not run: {fault} {WAY_ROUND}"
    if breaches:
        return (
            f"The sandbox does not hold on this machine: a test bot could {breaches}. "
            f"Run the workers on a standard Linux kernel, 5.13 or later. {WAY_ROUND}"
        )
    return None


def breaches_found(*, sandboxed: bool) -> str:
    limits = Limits()
    with tempfile.TemporaryDirectory(prefix="upcard-probe-") as scratch:
        folder, secret = Path(scratch, "bot"), Path(scratch, "secret")
        folder.mkdir()
        secret.touch()
        command = python_command("upcard_kit.arena.sandbox.trespasser", str(secret), str(limits.memory_mb * MB))
        with BotProcess(Program(folder, "python", ""), limits, sandboxed, command=command) as bot:
            if not Path(f"/proc/{bot.pid}/status").exists():
                raise PlatformFault("Bots' memory and threads cannot be watched without /proc. Mount it.")
            return bot.receive().decode()
