"""Which of an upload's files is the bot, and what it runs on."""

import re
import struct
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from upcard_kit.arena.faults import EntryNeeded, PackageError
from upcard_kit.arena.packaging import eaai
from upcard_kit.arena.packaging.archives import MAX_JAR_FILES, Files, open_zip
from upcard_kit.arena.packaging.java_types import JavaType, code_of, source_text

LFS_POINTER = b"version https://git-lfs"
_USUAL_NAMES = ("bot", "main", "index")
_PYTHON_BOT = re.compile(rb"^[ \t]{0,8}class[ \t]+\w+[ \t]*\([^)]{0,200}\bBot\b", re.MULTILINE)
_PT_INTERP = 3
_NOT_FOR_LINUX = {b"MZ": "Windows", b"\xcf\xfa\xed\xfe": "macOS"}
_KINDS = "a Python file, a JavaScript file, a Java file or jar, a static Linux executable, or a zip of these"


class Entry(NamedTuple):
    runtime: str
    name: str
    """A file's path, or the name of an EAAI entry's class."""


def find_entry(files: Files, types: list[JavaType], chosen: str) -> Entry:
    players = eaai.players(types)
    programs = list(_programs(files))
    if chosen:
        options = [*(Entry("eaai", name) for name in players), *programs]
        exact = [entry for entry in options if entry.name == chosen]
        found = exact or [entry for entry in options if entry.name.endswith((f".{chosen}", f"/{chosen}"))]
        if not found and options:
            raise _ask(f"There is no bot called {chosen[:80]!r} here.", options[: len(players) or None])
    else:
        found = [Entry("eaai", name) for name in eaai.without_examples(players)] or _likeliest(files, programs)
    if len(found) > 1:
        raise _ask("There are several bots here.", found)
    if not found:
        raise PackageError(_why_none(files))
    if found[0].runtime == "executable":
        _check_static(found[0].name, files[found[0].name]())
    return found[0]


def _ask(cause: str, options: list[Entry]) -> EntryNeeded:
    names = [entry.name for entry in options[:200]]
    return EntryNeeded(f"{cause} Say which one plays: {', '.join(names)}.", names)


def _programs(files: Files) -> Iterator[Entry]:
    for path, read in sorted(files.items()):
        suffix = PurePosixPath(path).suffix.lower()
        if "node_modules/" in path:
            continue
        if suffix == ".py":
            yield Entry("python", path)
        elif suffix in (".js", ".mjs", ".cjs"):
            yield Entry("node", path)
        elif suffix == ".java" and re.search(r"\bvoid\s+main\s*\(", code_of(source_text(read()))):
            yield Entry("java", path)
        elif suffix == ".jar" and (data := read()).startswith(b"PK"):
            if b"Main-Class:" in open_zip(data, path, MAX_JAR_FILES).get("META-INF/MANIFEST.MF", bytes)():
                yield Entry("java", path)
        elif suffix not in (".so", ".o") and read().startswith(b"\x7fELF"):
            yield Entry("executable", path)


def _likeliest(files: Files, programs: list[Entry]) -> list[Entry]:
    """Narrow the list by each clue in turn, unless that leaves nothing."""
    bots = [e for e in programs if e.runtime != "python" or _PYTHON_BOT.search(files[e.name]())]
    usual = [e for e in programs if "/" not in e.name and PurePosixPath(e.name).stem.lower() in _USUAL_NAMES]
    found = [e for e in usual if e in bots] or bots or usual or programs
    found = [e for e in found if e.name.endswith(".jar") or e.runtime == "executable"] or found
    return [e for e in found if "/" not in e.name] or found


def _why_none(files: Files) -> str:
    for path, read in files.items():
        data = read()
        if data.startswith(LFS_POINTER):
            return f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull` first."
        if system := next((name for mark, name in _NOT_FOR_LINUX.items() if data.startswith(mark)), None):
            return f"{path} is a {system} program. Build a static executable for Linux."
        if path.endswith((".jar", ".java")):
            return f"{path} has neither a main class nor a class that implements {eaai.INTERFACE}."
        if path.endswith((".c", ".cpp", ".rs", ".go")):
            return f"{path} is source that Upcard does not compile. Build a static Linux executable from it."
        if path.endswith(".ipynb"):
            return f"{path} is a notebook. Save its code as a .py file."
    return f"There is no bot here. A bot is {_KINDS}."


def _check_static(name: str, data: bytes) -> None:
    try:
        start, size, count = struct.unpack_from("<Q14xHH", data, 32)
        kinds = [struct.unpack_from("<I", data, start + size * index)[0] for index in range(count)]
    except (struct.error, OverflowError):
        kinds = []
    if data[4:6] != b"\x02\x01" or not kinds:
        raise PackageError(f"{name} is not a whole 64-bit Linux executable.")
    if _PT_INTERP in kinds:
        raise PackageError(
            f"{name} is linked dynamically. Link it statically: `cc -static`, `CGO_ENABLED=0 go build`, "
            "or Rust's musl target."
        )
