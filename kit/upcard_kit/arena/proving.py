"""Proving that a runtime works on this machine, so that no bot is blamed when it does not."""

import math
import os
import time
from pathlib import Path

from upcard_kit.arena import copies
from upcard_kit.arena.faults import PackageError, PlatformFault
from upcard_kit.arena.installing import install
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


class Proofs:
    """A pass stands until the runtime is upgraded. A failure is tried again after a while."""

    def __init__(self, *, sandboxed: bool) -> None:
        self._sandboxed = sandboxed
        self._verdicts: dict[tuple[str, float], tuple[str, float]] = {}

    def problems(self, folder: Path) -> dict[str, str]:
        """For each runtime that is installed, why it does not work for bots beneath the folder, or nothing."""
        found = {}
        for name, runtime in RUNTIMES.items():
            if program := runtime.installed():
                found[name] = self._verdict(runtime.starter, program, folder) if runtime.starter else _noexec(folder)
        return found

    def _verdict(self, language: str, program: Path, folder: Path) -> str:
        key = (language, program.stat().st_mtime)
        problem, until = self._verdicts.get(key, ("", -math.inf))
        if time.monotonic() > until:
            problem = _play_starter(language, folder, self._sandboxed)
            self._verdicts[key] = problem, time.monotonic() + (RETRY_SECONDS if problem else math.inf)
        return problem


def _noexec(folder: Path) -> str:
    """An executable has no starter, and needs nothing of the machine but leave to run."""
    return f"{folder} is mounted with noexec. Mount it without." if os.statvfs(folder).f_flag & os.ST_NOEXEC else ""


def _play_starter(language: str, folder: Path, sandboxed: bool) -> str:
    try:
        with copies.scratch_in(folder) as scratch:
            package = pack(Upload(STARTERS[language], starter(language)))
            bot = Contestant(install(package.data, scratch / "bot", sandboxed=sandboxed), sandboxed)
            with Referee(Terms((bot, Contestant("simple")), Rules(), Seed.from_text("proof"), Limits())) as referee:
                game = referee.play_game(1)
    except (PackageError, PlatformFault, OSError) as error:
        return f"Its starter bot cannot be run. {str(error)[:LOG_SHOWN].strip()}"
    if game.forfeit is None:
        return ""
    log = "".join(text for _, _, text in game.logs[0])[:LOG_SHOWN]
    return f"Its starter bot cannot play. {game.forfeit.reason}\n{log}".strip()
