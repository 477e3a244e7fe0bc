"""This machine's unpacked copies of bots. They are a cache: the database has the files."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from django.conf import settings

from bots.models import HOUSE, BotFile, Version
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.installing import install
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.programs import Program

DAY = 24 * 3600
KEPT_UNUSED = 7 * DAY


def contestant(version: Version, heartbeat: Callable[[], object]) -> Contestant:
    """Raises `PackageError` if the version cannot be made ready to play."""
    if version.runtime == HOUSE:
        return Contestant(version.bot.name)
    file = BotFile.objects.defer("data").filter(pk=version.file_id).first() if version.file_id else None
    if file is None:
        raise PackageError("This bot's files have been deleted.")
    sandboxed = not settings.UPCARD_TRUST_BOTS
    folder = _shelf() / file.sha256
    if not folder.exists():
        # Under another name until it is whole, and on the disk: a crash must not leave half a bot to forfeit.
        with tempfile.TemporaryDirectory(prefix="draft-", dir=_shelf()) as scratch:
            program = install(bytes(file.data), Path(scratch, "bot"), sandboxed=sandboxed, heartbeat=heartbeat)
            _flush(program.folder)
            try:
                program.folder.rename(folder)
            except OSError:
                if not folder.exists():  # Otherwise another process got there first.
                    raise
        return Contestant(replace(program, folder=folder), sandboxed)
    folder.touch()
    return Contestant(Program(folder, version.runtime, version.entry), sandboxed)


def tidy() -> None:
    """Remove the copies of files that have been deleted, or that nobody has played for a while."""
    folders = list(_shelf().iterdir())
    stored = set(BotFile.objects.values_list("sha256", flat=True)) if folders else set()
    for folder in folders:
        kept = DAY if folder.name.startswith("draft-") else KEPT_UNUSED if folder.name in stored else 0
        if time.time() - folder.stat().st_mtime > kept:
            shutil.rmtree(folder.rename(folder.with_name(f"gone-{time.time_ns()}")), ignore_errors=True)


def _shelf() -> Path:
    folder = settings.UPCARD_DATA / "bots"
    folder.mkdir(exist_ok=True)
    return folder


def _flush(folder: Path) -> None:
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())
