"""What a package stored by the first release plays, and whether that release chose it against the documented rule."""

import io
import re
import zipfile
from functools import partial
from typing import NamedTuple

from upcard_kit.arena.packaging.archives import Files
from upcard_kit.arena.packaging.entry_points import Entry, contenders, entries_in
from upcard_kit.arena.packaging.java_types import declared_in
from upcard_kit.arena.packaging.packages import read_safely

_DIRECT_BOT = re.compile(rb"^[ \t]{0,8}class[ \t]+\w+[ \t]*\([^)]{0,200}\bBot\b", re.MULTILINE)


class SecondLook(NamedTuple):
    plays: str
    passed_over: list[str]
    """What the rule would have played or asked about instead. Empty if the choice was right, or the author's."""


def look_again(package: bytes, entry: str) -> SecondLook:
    """Raises `PackageError`."""
    return read_safely("This bot", len(package), partial(_look, package, entry))


def _look(package: bytes, name: str) -> SecondLook:
    archive = zipfile.ZipFile(io.BytesIO(package))
    files = {path: partial(archive.read, path) for path in archive.namelist()}
    entries = entries_in(files, declared_in(files))
    entry = next((entry for entry in entries if entry.name == name), None)
    others = [str(other) for other in contenders(entries) if other != entry]
    if entry is None:  # A library.
        return SecondLook(name, others)
    return SecondLook(str(entry), others if _chosen_unasked(files, entries, entry) else [])


def _chosen_unasked(files: Files, entries: list[Entry], entry: Entry) -> bool:
    """The first release's rule."""
    if players := [each for each in entries if each.runtime == "eaai"]:
        return entry in players and not any(each != entry for each in contenders(players))
    bots = [each for each in entries if each.runtime != "python" or _DIRECT_BOT.search(files[each.path]())]
    usual = [each for each in entries if each.has_usual_name and not each.depth]
    found = [each for each in usual if each in bots] or bots or usual or entries
    found = [each for each in found if each.path.endswith(".jar") or each.runtime == "executable"] or found
    return ([each for each in found if not each.depth] or found) == [entry]
