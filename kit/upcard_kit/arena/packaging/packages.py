"""A package: a bot's files in one zip, whose comment says how to run them.

The comment is JSON: {"format": 1, "runtime": "python", "entry": "bot.py"}.
"""

import hashlib
import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from upcard_kit.arena.faults import PackageError, PlatformFault
from upcard_kit.arena.limits import MB
from upcard_kit.arena.packaging import archives, eaai, house_networks, requirements
from upcard_kit.arena.packaging.archives import MAX_PACKED, Files
from upcard_kit.arena.packaging.entry_points import find_entry
from upcard_kit.arena.packaging.java_types import declared_in
from upcard_kit.arena.programs import Program
from upcard_kit.arena.quarantine import TooCostly, allow, quarantined

FORMAT = 1
REPACKING_SECONDS = 10
"""Enough time to zip the largest upload allowed, since even a small file can unpack to that size."""

T = TypeVar("T")


class Upload(NamedTuple):
    name: str
    data: bytes

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Package:
    data: bytes
    runtime: str
    entry: str
    plays: str
    """Its file and class, in words: "class Mine in bot.py"."""
    requirements: tuple[str, ...] = ()
    """What a Python bot's requirements.txt asks for."""
    borrows: str = ""
    """Its use of the kit's trained networks, in words: "bot.py imports the orca"."""

    @property
    def size(self) -> int:
        """The bytes that it takes up, packed in the database or unpacked on a worker, whichever is more."""
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            return max(len(self.data), sum(member.file_size for member in archive.infolist()))


def read_path(path: Path) -> Upload:
    """Read a file as it is, or a folder as a zip."""
    try:
        if path.is_dir():
            files = archives.open_folder(path)
            packed = archives.write_zip((name, files[name]()) for name in sorted(files))
            return Upload(f"{path.resolve().name}.zip", packed)
        with path.open("rb") as file:
            return Upload(path.name, file.read(MAX_PACKED + 1))
    except OSError as error:
        raise PackageError(f"{error.filename or path} cannot be read: {error.strerror}.") from None


def build(upload: Upload, entry: str = "", framework: Upload | None = None) -> Package:
    """Check an upload and pack it, in quarantine. Nothing in it is run. Raises `PackageError`."""
    size = sum(_checked_size(each) for each in (upload, framework) if each)
    return read_safely(upload.name, size, partial(pack, upload, entry, framework))


def read_safely(name: str, size: int, read: Callable[[], T]) -> T:
    """Call `read` in quarantine, with limits that grow with the upload's size."""
    try:
        return quarantined(read, seconds=3 + size // MB / 2, memory_mb=400 + 4 * (size // MB))
    except TooCostly as cost:
        raise PackageError(
            f"Reading {name[-80:]} takes {cost}, which is the most for a bot of its size. "
            "Leave out the files that the bot does not need."
        ) from None


def pack(upload: Upload, entry: str = "", framework: Upload | None = None) -> Package:
    """Do what `build` does without the quarantine, for files that can be trusted."""
    files = _files(upload)
    types = declared_in(files)
    found = find_entry(files, types, entry)
    if found.runtime == "eaai":
        files = eaai.complete(files, types, found.name, _files(framework) if framework else None)
    comment = json.dumps({"format": FORMAT, "runtime": found.runtime, "entry": found.name}).encode()
    asked = requirements.asked_for(files, found.name) if found.runtime == "python" else ()
    allow(REPACKING_SECONDS)
    packed = archives.write_zip(((path, files[path]()) for path in sorted(files)), comment)
    uses = (house_networks.use_in(path, files[path]()) for path in sorted(files))
    return Package(packed, found.runtime, found.name, str(found), asked, next(filter(None, uses), ""))


def unpack(data: bytes, folder: Path) -> Program:
    """Write out a package, whose paths `build` has checked."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        manifest = json.loads(archive.comment)
        if manifest["format"] != FORMAT:
            raise PlatformFault("This bot was stored by a later Upcard. Upgrade this worker.")
        archive.extractall(folder)
    if manifest["runtime"] == "executable":
        (folder / manifest["entry"]).chmod(0o755)
    return Program(folder, manifest["runtime"], manifest["entry"])


def _base_name(upload: Upload) -> str:
    return upload.name.replace("\\", "/").rpartition("/")[2]


def _checked_size(upload: Upload) -> int:
    name = _base_name(upload)
    if not upload.data:
        raise PackageError(f"{name} is empty.")
    if len(upload.data) > MAX_PACKED:
        raise PackageError(f"{name} is more than {MAX_PACKED // MB} MB, which is the most that a bot can be.")
    return len(upload.data)


def _files(upload: Upload) -> Files:
    return {path: partial(_as_utf8, path, read) for path, read in _raw_files(upload).items()}


def _raw_files(upload: Upload) -> Files:
    name = _base_name(upload)
    if name.lower().endswith(".zip") or (upload.data.startswith(b"PK") and not name.endswith(".jar")):
        return archives.unwrapped(archives.open_zip(upload.data, name))
    if name.endswith((".tar", ".gz", ".tgz", ".7z", ".rar")):
        raise PackageError(f"{name} is an archive that Upcard does not open. Use a zip.")
    plain = "".join(c if c.isprintable() else "_" for c in name).lstrip(".-")[-60:] or "bot"
    # A browser may save a download as bot.py.txt.
    return {plain.removesuffix(".txt"): lambda: upload.data}


def _as_utf8(path: str, read: Callable[[], bytes]) -> bytes:
    """Convert a source to plain UTF-8. Windows editors save UTF-16 or cp1252, or add a byte-order mark."""
    data = read()
    if not path.endswith((".py", ".js", ".mjs", ".cjs", ".java")):
        return data
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", errors="replace").encode()
    try:
        return data.decode("utf-8-sig").encode()
    except UnicodeDecodeError:
        return data if b"coding" in data[:120] else data.decode("cp1252", errors="replace").encode()
