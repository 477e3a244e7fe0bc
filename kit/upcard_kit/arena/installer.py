"""Make a package ready to play on this machine."""

import platform
from collections.abc import Callable
from pathlib import Path

from upcard_kit.arena import runtimes
from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.java import compiler
from upcard_kit.arena.packaging.packages import unpack
from upcard_kit.arena.programs import Program
from upcard_kit.gin.rules import PRESETS, Rules

_ELF_MACHINES = {"x86_64": 62, "aarch64": 183}


def install(
    package: bytes, folder: Path, *, sandboxed: bool, heartbeat: Callable[[], object] = lambda: None
) -> Program:
    """Unpack a package into an empty folder, and compile it if need be. Raises `PackageError`."""
    program = unpack(package, folder)
    runtimes.require(program.runtime)
    if program.runtime in ("java", "eaai"):
        compiler.prepare(program, sandboxed, heartbeat)
    elif program.runtime == "executable":
        with (folder / program.entry).open("rb") as file:
            machine = int.from_bytes(file.read(20)[18:], "little")
        if machine != _ELF_MACHINES.get(platform.machine(), machine):
            raise PackageError(f"{program.entry} is built for another processor. Build it for {platform.machine()}.")
    return program


def check_rules(runtime: str, rules: Rules) -> None:
    if runtime == "eaai" and rules != PRESETS["eaai"]:
        raise PackageError("An entry to the EAAI challenge knows only the eaai rules, and cannot play these.")
