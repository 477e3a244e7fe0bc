"""This machine's unpacked copies of bots. They are a cache: the database has the files."""

import functools
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from bots.models import HOUSE, BotFile, Version
from upcard_kit.arena import copies
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.installer import install
from upcard_kit.arena.limits import MB
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.programs import Program

KEPT_UNUSED = 7 * 24 * 3600
ALWAYS_KEPT = 2
"""A match needs both its bots, however small the cap."""
SECONDS_TO_LOCK = 60


def contestant(version: Version, heartbeat: Callable[[], object], *, house_networks: bool = True) -> Contestant:
    """Raises `PackageError` if the version cannot be made ready to play."""
    if version.runtime == HOUSE:
        return Contestant(version.bot.name)
    file = BotFile.objects.defer("data").filter(pk=version.file_id).first() if version.file_id else None
    if file is None:
        raise PackageError("This bot's files have been deleted.")
    sandboxed = not settings.UPCARD_TRUST_BOTS
    place = folder() / file.sha256
    try:
        os.utime(place)
    except FileNotFoundError:
        # Under another name until it is whole, and on the disk: a crash must not leave half a bot to forfeit.
        with copies.scratch_in(folder()) as scratch:
            program = install(bytes(file.data), scratch / "bot", sandboxed=sandboxed, heartbeat=heartbeat)
            _flush(program.folder)
            try:
                program.folder.rename(place)
            except OSError:
                if not place.exists():  # Otherwise another process got there first.
                    raise
        tidy()
    prelude = version.prelude.source if version.prelude else ""
    program = Program(place, version.runtime, version.entry, prelude, house_networks=house_networks)
    return Contestant(program, sandboxed, version.parameters)


def tidy(**details: object) -> None:
    """Remove the copies of deleted files, those unplayed for a while, and the least recent of those past the cap."""
    ages = {}
    for place in folder().iterdir():
        with suppress(FileNotFoundError):  # Other processes tidy too.
            ages[place] = time.time() - place.stat().st_mtime
    stored = set(BotFile.objects.values_list("sha256", flat=True)) if ages else set()
    room, kept = settings.UPCARD_SHELF_MB * MB, 0
    for place in sorted(ages, key=ages.__getitem__):
        with suppress(FileNotFoundError):
            if place.name.startswith(copies.SCRATCH):
                keep = ages[place] < SECONDS_TO_LOCK or not copies.is_abandoned(place)
            elif keep := place.name in stored and ages[place] < KEPT_UNUSED:
                room, kept = room - _size(place), kept + 1
                keep = room >= 0 or kept <= ALWAYS_KEPT
            if not keep:
                shutil.rmtree(place.rename(place.with_name(f"gone-{time.time_ns()}")), ignore_errors=True)


def folder() -> Path:
    path = settings.UPCARD_DATA / "bots"
    path.mkdir(exist_ok=True)
    return path


@functools.lru_cache(maxsize=10_000)
def _size(place: Path) -> int:
    """On the disk, where even an empty folder takes a block. A copy never changes."""
    return sum(path.stat().st_blocks * 512 for path in [place, *place.rglob("*")])


def _flush(place: Path) -> None:
    for path in filter(Path.is_file, place.rglob("*")):
        with path.open("rb") as file:
            os.fsync(file.fileno())
