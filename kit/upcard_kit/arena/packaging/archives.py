"""List the files of a zip or a folder, within limits. Nothing is unpacked until the whole list has passed."""

import io
import os
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.limits import MB

MAX_PACKED = 50 * MB
MAX_UNPACKED = 200 * MB
MAX_FILES = 2000
MAX_JAR_FILES = 65_000
MAX_PATH_BYTES = 240

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError, RuntimeError)
_CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__", ".git", ".venv", ".idea"}

Files = Mapping[str, Callable[[], bytes]]
"""Each file's path, and a function that reads it."""


def open_zip(data: bytes, name: str, most_files: int = MAX_FILES) -> Files:
    # Count the directory's signatures first, as loading a huge directory is costly. Clutter is counted too.
    if data.count(b"PK\x01\x02") > MAX_JAR_FILES * 2:
        raise PackageError(f"{name} holds more than {most_files:,} files, which is the most.")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except DAMAGE:
        raise PackageError(f"{name} is not a zip that can be read. Is it whole? Zip the bot again.") from None
    members: dict[str, zipfile.ZipInfo] = {}
    for member in archive.infolist():
        path = _checked_path(member.orig_filename, name)
        if member.orig_filename.endswith(("/", "\\")) or not path or _is_clutter(path):
            continue
        if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
            raise PackageError(f"{path} in {name} is a link or a device. Zip the file itself.")
        if member.flag_bits & 1:
            raise PackageError(f"{name} has a password. Zip it without one.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise PackageError(f"{name} is compressed in an unusual way. Use ordinary zip (deflate).")
        if members.setdefault(path, member) is not member:
            raise PackageError(f"{name} holds {path} twice. Keep one.")
    _check_totals(name, [member.file_size for member in members.values()], most_files)
    folders: set[str] = set()
    for path in members:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    if len(folders) > most_files:
        raise PackageError(f"{name} holds more than {most_files:,} folders, which is the most.")
    if clashes := folders & members.keys():
        raise PackageError(f"{name} holds {min(clashes)} twice: as a file and as a folder.")
    return {path: partial(_read_member, archive, member, name) for path, member in members.items()}


def open_folder(folder: Path) -> Files:
    paths = {_checked_path(p.relative_to(folder).as_posix(), folder.name): p for p in _walk(folder)}
    _check_totals(folder.name, [path.stat().st_size for path in paths.values()], MAX_FILES)
    return {name: path.read_bytes for name, path in paths.items()}


def unwrapped(files: Files) -> Files:
    """The files without the one folder that holds them all, if there is one."""
    tops = {path.partition("/")[0] for path in files}
    if len(tops) != 1 or tops <= files.keys():
        return files
    return unwrapped({path.partition("/")[2]: read for path, read in files.items()})


def write_zip(files: Iterable[tuple[str, bytes]], comment: bytes = b"") -> bytes:
    """Zip these files without timestamps, so that the same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = comment
        for path, content in files:
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()


def _walk(folder: Path) -> Iterator[Path]:
    count = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in _CLUTTER and not _is_venv(Path(parent, name))]
        for path in (Path(parent, name) for name in [*names, *folders] if not _is_clutter(name)):
            if path.is_symlink():
                raise PackageError(f"{path} is a link. Put the file itself in the bot's folder.")
            if path.is_file():
                count += 1
                yield path
        if count > MAX_FILES:
            return


def _is_venv(folder: Path) -> bool:
    return (folder / "pyvenv.cfg").exists()


def _is_clutter(path: str) -> bool:
    return any(part in _CLUTTER or part.startswith("._") for part in path.split("/"))


def _checked_path(written: str, name: str) -> str:
    path = unicodedata.normalize("NFC", written).replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if not path.isprintable() or len(path.encode()) > MAX_PATH_BYTES:
        raise PackageError(f"{name} holds a path that is not plain text of at most {MAX_PATH_BYTES} bytes.")
    if path.startswith("/") or path[1:3] == ":/" or ".." in parts:
        raise PackageError(f"{name} holds {path}, which leads outside the bot's folder.")
    return "/".join(parts)


def _check_totals(name: str, sizes: list[int], most_files: int) -> None:
    if len(sizes) > most_files:
        raise PackageError(f"{name} holds more than {most_files:,} files, which is the most.")
    if sum(sizes) > MAX_UNPACKED:
        raise PackageError(f"{name} unpacks to {sum(sizes) // MB:,} MB. The most is {MAX_UNPACKED // MB} MB.")


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, name: str) -> bytes:
    try:
        with archive.open(member) as file, io.BytesIO() as content:
            shutil.copyfileobj(file, content)  # One read would need twice the memory. It stops at the declared size.
            return content.getvalue()
    except DAMAGE:
        raise PackageError(f"{name} is damaged at {member.filename}. Zip the bot again.") from None
