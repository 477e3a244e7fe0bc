"""Entries to the EAAI-2021 challenge: find their player classes, and add the framework where it is missing."""

import re
from collections.abc import Sequence
from functools import partial

from upcard_kit.arena.faults import FrameworkNeeded
from upcard_kit.arena.packaging.archives import Files
from upcard_kit.arena.packaging.java_types import PACKAGE, JavaType, code_of, declared_in, source_text
from upcard_kit.arena.packaging.lineage import descendants

INTERFACE = "GinRummyPlayer"
FRAMEWORK_FOLDER = "eaai-framework"
_NEEDED = (INTERFACE, "Card", "GinRummyUtil")
_EXAMPLES = {"SimpleGinRummyPlayer", "SimpleFileGinRummyPlayer"}
_IMPORT = re.compile(rf"\bimport\s+([\w.]+)\.(?:{INTERFACE}|Card)\s*;|\b(ginrummy)\.")
_ASK = "the EAAI framework (github.com/tneller/gin-rummy-eaai), as a zip or a jar"


def players(types: Sequence[JavaType]) -> list[str]:
    """The classes that implement the interface, directly or not."""
    known = descendants({INTERFACE, *_EXAMPLES}, ((kind.short_name, kind.parents) for kind in types))
    return sorted({kind.name for kind in types if kind.concrete and kind.parents & known})


def is_example(name: str) -> bool:
    """Whether this is one of the framework's sample players, which play only if the upload has no other."""
    return name.rpartition(".")[2] in _EXAMPLES


def complete(files: Files, types: Sequence[JavaType], entry: str, framework: Files | None) -> Files:
    """Return the files with the framework added, in the Java package where the entry expects it."""
    player = next(kind for kind in types if kind.name == entry)
    wanted = _framework_package(files, player)
    present = {kind.short_name for kind in types if wanted in (None, kind.package)}
    if present.issuperset(_NEEDED):
        return files
    # A copy that came with the entry in another package can serve as well as a separate one.
    for supply in (framework or {}, files):
        offered = types if supply is files else declared_in(supply)
        home = next((kind for kind in offered if kind.short_name == INTERFACE), None)
        if home and {kind.short_name for kind in offered if kind.package == home.package}.issuperset(_NEEDED):
            break
    else:
        if INTERFACE in present and "Card" in present:
            return files  # It may have no use for the rest. If it has, the compiler will say so.
        lack = "What was given as the framework does not hold it" if framework else f"{entry} came without it"
        raise FrameworkNeeded(f"This bot needs {_ASK}. {lack}.")
    assert home is not None
    parts = {kind.path for kind in offered if kind.package == home.package and kind.short_name not in present}
    if home.is_source:
        package = home.package if wanted is None else wanted
        added = {path: partial(_in_package, supply[path](), package) for path in parts if path.endswith(".java")}
    elif wanted in (None, home.package):
        added = {path: partial(bytes, supply[path]()) for path in supply if path.endswith((".jar", ".class"))}
    else:
        raise FrameworkNeeded(
            f"This bot expects the framework in {f'package {wanted}' if wanted else 'the default package'}, and a "
            "compiled one cannot be moved there. Give the framework's sources, as a zip."
        )
    return {**files, **{f"{FRAMEWORK_FOLDER}/{path}": read for path, read in added.items()}}


def _framework_package(files: Files, player: JavaType) -> str | None:
    if not player.is_source:
        return None
    code = code_of(source_text(files[player.path]()))
    if found := _IMPORT.search(code):
        return found[1] or found[2]
    # With a wildcard import of its own, it may keep the framework in any package.
    return None if re.search(r"\bimport\s+(?!javax?\.)[\w.]+\.\*", code) else player.package


def _in_package(source: bytes, package: str) -> bytes:
    text = source_text(source)
    start, end = found.span() if (found := PACKAGE.search(code_of(text))) else (0, 0)
    return (text[:start] + (f"package {package};" if package else "") + text[end:]).encode()
