"""Find the types that Java sources, classes and jars declare, without running them."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.limits import MB
from upcard_kit.arena.packaging.archives import MAX_JAR_FILES, MAX_UNPACKED, Files, open_zip

MAX_SOURCE = 20 * MB
MAX_TYPES_IN_A_SOURCE = 1000

_NOT_CODE = re.compile(
    r'//[^\n]*+|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|\'(?:[^\'\\\n]|\\.)*+\'?', re.DOTALL
)
PACKAGE = re.compile(r"\bpackage\s++([\w.]++)\s*+;")
_DECLARATION = re.compile(r"[{}]|\b(abstract\s[\w\s]{0,40}?)?\b(class|interface|enum|record)\s+(\w+)([^{};]{0,500})")
_CONSTANT_BYTES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4}
_ABSTRACT = 0x0600


@dataclass(frozen=True)
class JavaType:
    name: str
    """The name with its package."""
    parents: frozenset[str]
    """What it extends and implements, without their packages."""
    concrete: bool
    path: str
    """The source, class file or jar that holds it."""

    @property
    def package(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def is_source(self) -> bool:
        return self.path.endswith(".java")


def declared_in(files: Files) -> list[JavaType]:
    """Every top-level type: those with a source first, then those nearest the top."""
    found: list[JavaType] = []
    room = MAX_UNPACKED
    for path, read in files.items():
        if path.endswith(".java"):
            found += _in_source(path, read())
        elif path.endswith(".class"):
            found += _in_class(path, read())
        elif path.endswith(".jar") and (data := read()).startswith(b"PK"):
            for name, read_class in open_zip(data, path, MAX_JAR_FILES).items():
                if name.endswith(".class") and "$" not in name:
                    room -= len(content := read_class())
                    if room < 0:
                        raise PackageError(f"The jars unpack to more than {MAX_UNPACKED // MB} MB of classes.")
                    found += _in_class(path, content)
    return sorted(found, key=lambda kind: (not kind.is_source, kind.path.count("/"), kind.path, kind.name))


def main_type(path: str, types: list[JavaType]) -> JavaType | None:
    """The type that runs when this source does: the one named after it, or else the first."""
    declared = (kind for kind in types if kind.path == path)
    return max(declared, key=lambda kind: kind.short_name == PurePosixPath(path).stem, default=None)


def source_text(data: bytes) -> str:
    """Decode a source as UTF-8, leniently, since a stray byte in a comment should not reject a bot."""
    return data.decode("utf-8-sig", errors="replace")


def code_of(text: str) -> str:
    """Replace comments and strings with spaces, so that all other text keeps its offset."""
    return _NOT_CODE.sub(lambda found: " " * len(found[0]), text)


def _in_source(path: str, data: bytes) -> Iterator[JavaType]:
    if len(data) > MAX_SOURCE:
        raise PackageError(f"{path} is more than {MAX_SOURCE // MB} MB. Move its data to a file of its own.")
    code = code_of(source_text(data))
    prefix = f"{package[1]}." if (package := PACKAGE.search(code)) else ""
    depth = count = 0
    for found in _DECLARATION.finditer(code):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if found[2] and depth == 0:
            if (count := count + 1) > MAX_TYPES_IN_A_SOURCE:
                raise PackageError(f"{path} declares more than {MAX_TYPES_IN_A_SOURCE:,} classes. Split it.")
            parents = frozenset(re.findall(r"\w+", re.sub(r"<[^<>]*>", "", found[4])))
            yield JavaType(prefix + found[3], parents, found[2] == "class" and not found[1], path)


def _in_class(path: str, data: bytes) -> list[JavaType]:
    """Parse the start of a class file: its constants, flags, name, superclass and interfaces."""
    try:
        (count,) = struct.unpack_from(">H", data, 8)
        constants, at = [b""], 10
        while len(constants) < count:
            tag = data[at]
            start = at + (3 if tag == 1 else 1)
            at = start + (int.from_bytes(data[at + 1 : start]) if tag == 1 else _CONSTANT_BYTES[tag])
            constants += [data[start:at]] * (2 if tag in (5, 6) else 1)
        flags, this, parent, interfaces = struct.unpack_from(">4H", data, at)
        name, *parents = (
            constants[int.from_bytes(constants[index])].decode().replace("/", ".")
            for index in (this, parent, *struct.unpack_from(f">{interfaces}H", data, at + 8))
        )
    except (struct.error, LookupError, ValueError):
        return []
    short = frozenset(each.rpartition(".")[2] for each in parents)
    return [] if "$" in name else [JavaType(name, short, not flags & _ABSTRACT, path)]
