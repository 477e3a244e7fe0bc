"""Check that a runtime or a package works on this machine, so that no bot is blamed when it does not."""

import math
import os
import time
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path

from upcard_kit.arena import copies
from upcard_kit.arena.allowed_packages import SETTING, allowed_packages
from upcard_kit.arena.faults import PackageError, PlatformFault
from upcard_kit.arena.installer import install
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.packaging.packages import Upload, pack
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.arena.runtimes import RUNTIMES
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed
from upcard_kit.starters import STARTERS, starter

LOG_SHOWN = 600
RETRY_SECONDS = 300
SIMPLE = b"from upcard_kit.house.simple import Simple\nclass Proof(Simple): pass\n"


class SelfTests:
    """Runs the checks and remembers them: a pass until the runtime is upgraded, a failure for a few minutes."""

    def __init__(self, *, sandboxed: bool) -> None:
        self._sandboxed = sandboxed
        self._verdicts: dict[Hashable, tuple[str, float]] = {}

    def problems(self, folder: Path) -> dict[str, str]:
        """Map each installed runtime to why bots under `folder` cannot use it, or to "" if they can."""
        found = {}
        for name, runtime in RUNTIMES.items():
            if program := runtime.installed():
                found[name] = self._starter(runtime.starter, program, folder) if runtime.starter else _noexec(folder)
        return found

    def package_problems(self, folder: Path) -> dict[str, str]:
        """Map each allowed package that a bot cannot import to the reason."""
        modules = allowed_packages().modules
        found = dict.fromkeys(allowed_packages().missing, f"{SETTING} names it, but it is not installed beside Upcard.")
        if self._importing(modules.values(), folder):  # Usually one bot proves them all.
            found |= {name: why for name, module in modules.items() if (why := self._importing([module], folder))}
        return found

    def _starter(self, language: str, program: Path, folder: Path) -> str:
        upload, key = Upload(STARTERS[language], starter(language)), (language, program.stat().st_mtime)
        return self._verdict(key, lambda: _play("Its starter bot", upload, folder, self._sandboxed))

    def _importing(self, modules: Iterable[str], folder: Path) -> str:
        source = "".join(f"__import__({module!r})\n" for module in modules).encode() + SIMPLE
        upload = Upload("bot.py", source)
        return self._verdict(source, lambda: _play("A bot that imports it", upload, folder, self._sandboxed))

    def _verdict(self, key: Hashable, prove: Callable[[], str]) -> str:
        problem, until = self._verdicts.get(key, ("", -math.inf))
        if time.monotonic() > until:
            problem = prove()
            self._verdicts[key] = problem, time.monotonic() + (RETRY_SECONDS if problem else math.inf)
        return problem


def _noexec(folder: Path) -> str:
    """Check that programs may run under `folder`, which is all that a static executable needs."""
    return f"{folder} is mounted with noexec. Mount it without." if os.statvfs(folder).f_flag & os.ST_NOEXEC else ""


def _play(who: str, upload: Upload, folder: Path, sandboxed: bool) -> str:
    try:
        with copies.scratch_in(folder) as scratch:
            package = pack(upload)
            bot = Contestant(install(package.data, scratch / "bot", sandboxed=sandboxed), sandboxed)
            with Referee(Terms((bot, Contestant("simple")), Rules(), Seed.from_text("proof"), Limits())) as referee:
                game = referee.play_game(1)
    except (PackageError, PlatformFault, OSError) as error:
        return f"{who} cannot be run. {str(error)[:LOG_SHOWN].strip()}"
    if game.forfeit is None:
        return ""
    log = "".join(text for _, _, text in game.logs[0])[:LOG_SHOWN]
    return f"{who} cannot play. {game.forfeit.reason}\n{log}".strip()
