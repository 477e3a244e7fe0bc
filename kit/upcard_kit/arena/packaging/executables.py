"""Read ELF headers to tell a Linux program from a library, and a static program from a dynamic one."""

import re
import struct
from typing import NamedTuple

from upcard_kit.arena.faults import PackageError

_MAGIC = b"\x7fELF"
_EXECUTABLE, _SHARED = 2, 3
_PT_DYNAMIC, _PT_INTERP = 2, 3
_DT_NEEDED, _DT_SONAME = 1, 14


class _Elf(NamedTuple):
    kind: int
    start: int
    interpreted: bool
    dynamic_tags: set[int]


def is_program(path: str, data: bytes) -> bool:
    """Whether this file is a Linux program. A damaged one counts, so that `check_static` can report it."""
    if not data.startswith(_MAGIC) or re.search(r"\.(so(\.\d+)*|o|node)$", path):
        return False
    elf = _read(data)
    if elf is None or elf.kind == _EXECUTABLE:
        return True
    # A position-independent program is of the same kind as a library.
    library = _DT_SONAME in elf.dynamic_tags or (_DT_NEEDED in elf.dynamic_tags and not elf.interpreted)
    return elf.kind == _SHARED and bool(elf.start) and not library


def check_static(path: str, data: bytes) -> None:
    if (elf := _read(data)) is None:
        raise PackageError(f"{path} is not a whole 64-bit Linux executable.")
    if elf.interpreted:
        raise PackageError(
            f"{path} is linked dynamically. Link it statically: `cc -static`, `CGO_ENABLED=0 go build`, "
            "or Rust's musl target."
        )


def _read(data: bytes) -> _Elf | None:
    try:
        kind, start, table, size, count = struct.unpack_from("<H6xQQ14xHH", data, 16)
        headers = (struct.unpack_from("<I4xQ16xQ", data, table + size * index) for index in range(count))
        segments = {name: slice(offset, offset + length) for name, offset, length in headers}
        dynamic = data[segments[_PT_DYNAMIC]] if _PT_DYNAMIC in segments else b""
        tags = {tag for tag, _ in struct.iter_unpack("<QQ", dynamic)}
    except (struct.error, OverflowError):
        return None
    whole = data[4:6] == b"\x02\x01" and (segments or kind not in (_EXECUTABLE, _SHARED))
    return _Elf(kind, start, _PT_INTERP in segments, tags) if whole else None
