"""Compile a Java bot's chosen class and only what it needs. The compiler is sandboxed as a bot is."""

import binascii
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from upcard_kit.arena.faults import BotFault, PackageError
from upcard_kit.arena.java import commands
from upcard_kit.arena.limits import MB, Limits
from upcard_kit.arena.packaging import archives
from upcard_kit.arena.packaging.entry_points import LFS_POINTER
from upcard_kit.arena.packaging.java_types import JavaType, declared_in, main_type, source_text
from upcard_kit.arena.process import BotProcess
from upcard_kit.arena.programs import Program

HERE = Path(__file__).parent
LIMITS = Limits(start_seconds=90, memory_mb=1024, line_bytes=4 * MB)
MAX_CLASSES_BYTES = 50 * MB


def prepare(program: Program, sandboxed: bool, heartbeat: Callable[[], object]) -> None:
    """Compile the bot, and write its classes and a plan for running them to its folder. Raises `PackageError`."""
    if program.entry.endswith(".jar") and program.runtime == "java":
        return
    files = {
        path.relative_to(program.folder).as_posix(): path.read_bytes
        for path in program.folder.rglob("*")
        if path.is_file()
    }
    types = declared_in(files)
    chosen = _chosen(program, types)
    # Projects hold copies of their classes. Of each, take the one that lies nearest to the chosen class.
    types.sort(key=lambda kind: (not kind.is_source, -_shared_folders(kind.path, chosen.path)))
    sources = {kind.name: kind.path for kind in reversed(types) if kind.is_source}
    pointers = [path for path, read in files.items() if path.endswith(".jar") and read().startswith(LFS_POINTER)]
    jars = [path for path in files if path.endswith(".jar") and path not in pointers]
    roots = [_root(kind) for kind in types if kind.path.endswith(".class")]
    class_path = [path for path in dict.fromkeys([*roots, *jars, _root(chosen), "."]) if ":" not in path]

    request = [f"classes\t{path}" for path in class_path]
    request += [f"offer\t{name}\t{path}" for name, path in sources.items()]
    request += [f"compile\t{chosen.name}\t{chosen.path}"] if chosen.is_source else []
    main = [chosen.name]
    if program.runtime == "eaai":
        request += [f"compile\tupcard.{name}\t{HERE / name}.java" for name in ("EaaiAdapter", "Json")]
        main.insert(0, "upcard.EaaiAdapter")
    try:
        classes = dict(_compile(program, request, sandboxed, heartbeat))
    except PackageError as error:
        raise PackageError(f"{_cause(str(error), pointers)}{error}") from None
    plan = {"class_path": class_path, "main": main, "directory": _working_directory(files, chosen)}
    (program.folder / commands.CLASSES).write_bytes(archives.write_zip(classes.items()))
    (program.folder / commands.PLAN).write_text(json.dumps(plan))


def _cause(errors: str, pointers: list[str]) -> str:
    """Return a sentence about the missing library that caused these compiler errors, or "" if none did."""
    if pointers:
        return f"{pointers[0]} is a Git LFS pointer, not a jar. Run `git lfs pull` first. "
    if missing := re.search(r"package ([\w.]+) does not exist", errors):
        return f"This bot imports {missing[1]}, which did not come with it. Put that library's jars in the zip. "
    return ""


def _chosen(program: Program, types: list[JavaType]) -> JavaType:
    if program.runtime == "eaai":
        return next(kind for kind in types if kind.name == program.entry)
    if (kind := main_type(program.entry, types)) is None:
        raise PackageError(f"{program.entry} declares no class.")
    return kind


def _compile(
    program: Program, request: list[str], sandboxed: bool, heartbeat: Callable[[], object]
) -> Iterator[tuple[str, bytes]]:
    command = commands.jvm(LIMITS, "-XX:TieredStopAtLevel=1", str(HERE / "Compile.java"), readable=(HERE,))
    room = MAX_CLASSES_BYTES
    with BotProcess(program, LIMITS, sandboxed, heartbeat, command=command) as compiler:
        try:
            compiler.send("\n".join([*request, "", ""]).encode())
            while (line := compiler.receive()) not in (b"compiled", b"failed") and room > 0:
                name, _, content = line.partition(b" ")
                room -= len(content)
                yield f"{name.decode().replace('.', '/')}.class", binascii.a2b_base64(content)
        except BotFault as fault:
            raise PackageError(f"The sources could not be compiled. {fault.reason}\n{compiler.take_log()}") from None
        if line != b"compiled":
            raise PackageError(f"The sources do not compile.\n{compiler.take_log().strip()}")


def _shared_folders(path: str, other: str) -> int:
    return len(set(PurePosixPath(path).parents) & set(PurePosixPath(other).parents))


def _root(kind: JavaType) -> str:
    """The folder in which the type's package begins."""
    folder = f"/{PurePosixPath(kind.path).parent}"
    return folder.removesuffix(f"/{kind.package.replace('.', '/')}").lstrip("/") or "."


def _working_directory(files: archives.Files, chosen: JavaType) -> str:
    """Guess the working directory: the folder against which most file names in the sources resolve."""
    named: set[str] = set()
    for path, read in files.items():
        if path.endswith(".java"):
            named.update(re.findall(r'"(?:\./)?([\w./ -]{1,200}\.\w{1,10})"', source_text(read())))
    votes = Counter({".": 0})
    for path in files:
        parts = path.split("/")
        if not path.endswith((".java", ".class")):
            votes.update("/".join(parts[:at]) or "." for at in range(len(parts)) if "/".join(parts[at:]) in named)
    return max(votes, key=lambda folder: (votes[folder], _shared_folders(f"{folder}/x", chosen.path)))
