"""The languages that bots run in. To add one, add a row to RUNTIMES."""

import compileall
import functools
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from upcard_kit.arena.allowed_packages import allowed_packages
from upcard_kit.arena.faults import PlatformFault
from upcard_kit.arena.java import commands as java
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.packaging.house_networks import WEIGHTS
from upcard_kit.arena.programs import Command, Program

KIT = Path(__file__).resolve().parents[1]
ONE_THREAD = {
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"], "1"),
    **dict.fromkeys(["ORT_INTRA_OP_NUM_THREADS", "ORT_INTER_OP_NUM_THREADS", "ORT_DISABLE_TELEMETRY"], "1"),
}
"""Without these, NumPy and ONNX Runtime start a thread with buffers for every core, and ONNX one for telemetry."""
NODE_ISOLATES = 4
"""The main thread and three worker threads."""


@dataclass(frozen=True)
class Runtime:
    label: str
    installed: Callable[[], Path | None]
    """Returns the runtime's path if this machine has it, or the kit's own path where nothing more is needed."""
    command: Callable[[Program, Limits], Command]
    starter: str = ""
    """The language of the starter bot that the self-test plays."""


def python_command(module: str, *arguments: str) -> Command:
    """Return a command that calls `module.main` and can read the standard library and the kit."""
    library = {Path(sysconfig.get_path(name, vars=_BASE)) for name in ("stdlib", "platstdlib")}
    readable = [*library, Path(sys.base_prefix, "lib"), KIT]
    return Command([module, *arguments], readable, list(library), {"upcard_kit": str(KIT)}, ONE_THREAD)


_BASE = {"base": sys.base_prefix, "platbase": sys.base_exec_prefix}


def _python(program: Program, limits: Limits) -> Command:
    _cache_bytecode()
    command = python_command("upcard_kit.runner", program.entry, program.prelude)
    if not program.house_networks:
        command = replace(command, unreadable=list(WEIGHTS.values()), listable=[*command.listable, KIT])
    places = allowed_packages().places
    return replace(
        command,
        readable=[*command.readable, *places.values()],
        packages={name: str(place) for name, place in places.items()} | (command.packages or {}),
    )


@functools.cache
def _cache_bytecode() -> None:
    """Compile the parts of the kit that bots import. A bot can write no bytecode, so it would compile at each start."""
    if os.access(KIT, os.W_OK):
        for folder, depth in ((KIT, 0), (KIT / "gin", 0), (KIT / "house", 1)):
            compileall.compile_dir(folder, maxlevels=depth, quiet=2, optimize=0)


def _node(program: Program, limits: Limits) -> Command:
    node = _find_node()
    assert node is not None
    options = [
        f"--max-old-space-size={limits.memory_mb // 2}",
        "--v8-pool-size=1",
        "--openssl-config=/dev/null",
    ]
    # Debian's build keeps parts of Node itself in /usr/share/nodejs.
    readable = [node, node.parent.parent / "lib", Path("/usr/share/nodejs")]
    return Command(
        [str(node), *options, f"./{program.entry}"],
        readable,
        reserved_mb=NODE_ISOLATES * _code_range_mb(node, node.stat().st_mtime),
    )


@functools.cache
def _code_range_mb(node: Path, modified: float) -> int:
    """Return the megabytes that V8, from version 13, maps writable for compiled code as it starts.

    `modified` is only a key for the cache, so that an upgrade of Node is noticed.
    """
    try:
        return 512 if int(subprocess.check_output([node, "-p", "parseInt(process.versions.v8)"], env={})) >= 13 else 0
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise PlatformFault(f"{node} does not run: {error}") from error


def _executable(program: Program, limits: Limits) -> Command:
    return Command([f"./{program.entry}"])


def _find_node() -> Path | None:
    return Path(node).resolve() if (node := shutil.which("node")) else None


RUNTIMES = {
    "python": Runtime("Python", lambda: KIT, _python, "python"),
    "node": Runtime("JavaScript (Node)", _find_node, _node, "javascript"),
    "java": Runtime("Java", java.jdk, java.command, "java"),
    "eaai": Runtime("Java (EAAI-2021 entry)", java.jdk, java.command, "java"),
    "executable": Runtime("Static Linux executable", lambda: KIT if sys.platform == "linux" else None, _executable),
}


def require(name: str) -> Runtime:
    runtime = RUNTIMES[name]
    if not runtime.installed():
        raise PlatformFault(f"This bot needs a runtime that this machine does not have: {runtime.label}.")
    return runtime


def command_for(program: Program, limits: Limits) -> Command:
    return require(program.runtime).command(program, limits)
