"""Decide which of an upload's files is the bot, and its runtime. docs/protocol.md states the rule."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from upcard_kit.arena.faults import EntryNeeded, PackageError
from upcard_kit.arena.packaging import eaai, executables
from upcard_kit.arena.packaging.archives import MAX_JAR_FILES, Files, open_zip
from upcard_kit.arena.packaging.java_types import JavaType, code_of, main_type, source_text
from upcard_kit.arena.packaging.python_bots import bots_in

LFS_POINTER = b"version https://git-lfs"
_USUAL_NAMES = ("bot", "main", "index")
_MAIN_CLASS = re.compile(rb"Main-Class:[ \t]*+(\S{0,300})")
_NOT_FOR_LINUX = {b"MZ": "Windows", b"\xcf\xfa\xed\xfe": "macOS"}
_KINDS = "a Python file, a JavaScript file, a Java file or jar, a static Linux executable, or a zip of these"


class Entry(NamedTuple):
    """A file or class in an upload that could be the bot."""

    runtime: str
    path: str
    class_name: str = ""
    defines_a_bot: bool = True
    imports_a_bot: bool = False
    """These two flags tell a Python bot from the modules that support it."""

    def __str__(self) -> str:
        if self.class_name:
            return f"class {self.class_name} in {self.path}"
        return f"the Bot subclass in {self.path}" if self.runtime == "python" else self.path

    @property
    def name(self) -> str:
        """The name that an author gives to choose this entry."""
        return self.class_name if self.runtime == "eaai" else self.path

    @property
    def depth(self) -> int:
        return self.path.count("/")

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem.lower()

    @property
    def has_usual_name(self) -> bool:
        return self.stem in _USUAL_NAMES


def entries_in(files: Files, types: list[JavaType]) -> list[Entry]:
    paths = {kind.name: kind.path for kind in reversed(types)}
    return [*(Entry("eaai", paths[name], name) for name in eaai.players(types)), *_programs(files, types)]


def find_entry(files: Files, types: list[JavaType], chosen: str) -> Entry:
    entries = entries_in(files, types)
    found = _called(chosen, entries) if chosen else contenders(entries)
    if not found and entries:
        raise _ask(f"There is no bot called {chosen[:80]!r} here.", contenders(entries))
    if len(found) > 1:
        raise _ask("There are several bots here.", found)
    if not found:
        raise PackageError(_why_none(files))
    if found[0].runtime == "executable":
        executables.check_static(found[0].path, files[found[0].path]())
    return found[0]


def contenders(entries: list[Entry]) -> list[Entry]:
    """Return the entry that plays by default, or else the entries among which the author must choose."""
    players = [entry for entry in entries if entry.runtime == "eaai"]
    programs = [entry for entry in entries if entry.runtime != "eaai"]
    if not players:
        return _likeliest(programs)
    # An EAAI project has scripts and main classes for training and testing. They are no rivals to its players.
    own = [entry for entry in players if not eaai.is_example(entry.name)]
    homes = {entry.path for entry in players}
    rivals = [
        e for e in programs if e.path not in homes and (e.defines_a_bot if e.runtime == "python" else e.stem == "bot")
    ]
    return [*own, *_likeliest(rivals)] or players


def _likeliest(programs: list[Entry]) -> list[Entry]:
    found = _without_modules(programs)
    top = min((entry.depth for entry in found), default=0)
    usual = [entry for entry in found if entry.has_usual_name and entry.depth == top]
    if len(usual) == 1 and (usual[0].defines_a_bot or usual[0].imports_a_bot):
        return usual
    return sorted(found, key=lambda entry: (entry not in usual, entry.depth))


def _without_modules(programs: list[Entry]) -> list[Entry]:
    """Drop supporting modules and libraries. A file called `bot` always stays, for the author to rule out."""
    named = [entry for entry in programs if entry.has_usual_name]
    found = [e for e in programs if e.defines_a_bot or e.stem == "bot" or (e.imports_a_bot and e.has_usual_name)]
    if any(entry.stem == "bot" and entry.defines_a_bot for entry in named):
        found = [entry for entry in found if entry.defines_a_bot]  # A main.py that imports it only drives it.
    top = min((entry.depth for entry in found), default=0)
    # Reading cannot tell a program from a library in JavaScript or in a jar, so its folder must.
    libraries = {
        e for e in found if e.depth > top and e.stem != "bot" and (e.runtime == "node" or e.path.endswith(".jar"))
    }
    return [entry for entry in found if entry not in libraries] or [e for e in named if not e.depth] or programs


def _called(chosen: str, entries: list[Entry]) -> list[Entry]:
    return (
        [entry for entry in entries if entry.name == chosen]
        or [entry for entry in entries if entry.name.endswith((f".{chosen}", f"/{chosen}"))]
        or [entry for entry in entries if entry.class_name == chosen and entry.defines_a_bot]
    )


def _ask(cause: str, options: list[Entry]) -> EntryNeeded:
    names = [entry.name for entry in options[:200]]
    return EntryNeeded(f"{cause} Say which one plays: {', '.join(names)}.", names)


def _programs(files: Files, types: list[JavaType]) -> Iterator[Entry]:
    files = {path: files[path] for path in sorted(files) if "node_modules/" not in path}
    bots = bots_in(files)
    for path, read in files.items():
        suffix = PurePosixPath(path).suffix.lower()
        if bot := bots.get(path):
            yield Entry("python", path, bot.class_name, bot.defined_here, not bot.defined_here)
        elif suffix == ".py":
            yield Entry("python", path, defines_a_bot=False)
        elif suffix in (".js", ".mjs", ".cjs"):
            yield Entry("node", path)
        elif suffix == ".java" and re.search(r"\bvoid\s+main\s*\(", code_of(source_text(read()))):
            yield Entry("java", path, kind.name if (kind := main_type(path, types)) else "")
        elif suffix == ".jar" and (data := read()).startswith(b"PK"):
            manifest = open_zip(data, path, MAX_JAR_FILES).get("META-INF/MANIFEST.MF", bytes)()
            if main := _MAIN_CLASS.search(re.sub(rb"\r?\n ", b"", manifest)):  # Long lines are folded.
                yield Entry("java", path, re.sub(r"[^\w.$]", "", main[1].decode(errors="replace")))
        elif executables.is_program(path, read()):
            yield Entry("executable", path)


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
        if data.startswith(b"\x7fELF"):
            return f"{path} is a library, not a program. Upload it with the bot that uses it."
        if path.endswith(".ipynb"):
            return f"{path} is a notebook. Save its code as a .py file."
    return f"There is no bot here. A bot is {_KINDS}."
