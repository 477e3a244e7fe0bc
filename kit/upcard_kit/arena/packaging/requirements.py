"""Check a bot's requirements.txt against the allowed packages. Nothing is ever installed from it."""

import re
from collections.abc import Iterable, Mapping
from posixpath import dirname, join

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.limits import KB
from upcard_kit.arena.packaging.archives import Files

MAX_BYTES = 256 * KB
MAX_LINE = 500
MOST_NAMED = 8

_KIT = re.compile(r"upcard([-_.]kit)?(?![\w.-])|.*(/upcard_kit-[^/]*\.zip|subdirectory=kit)$", re.IGNORECASE)
_WHERE_TO_LOOK = re.compile(r"-[if]|--(?!requirement|editable)")


def asked_for(files: Files, entry: str) -> tuple[str, ...]:
    """Return the requirements that the bot does not bundle, from the file at the top or beside the entry."""
    homes = {"", dirname(entry)}
    paths = sorted(path for path in files if path.lower() in {join(home, "requirements.txt").lower() for home in homes})
    brought = {
        canonicalize_name(path.removeprefix(join(home, "")).partition("/")[0].removesuffix(".py"))
        for home in homes
        for path in files
        if path.endswith(".py") and path != entry
    }
    lines = [line for path in paths for line in _lines(files[path]())]
    return tuple(line for line in lines if canonicalize_name(re.split(r"[^\w.-]", line)[0]) not in brought)


def _lines(data: bytes) -> Iterable[str]:
    if len(data) > MAX_BYTES:
        raise PackageError(f"requirements.txt is more than {MAX_BYTES // KB} KB. List only what the bot imports.")
    # PowerShell writes `pip freeze > requirements.txt` as UTF-16.
    text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig", errors="replace")
    for whole in "\n".join(text.splitlines()).replace("\\\n", " ").split("\n"):
        line = re.split(r"(?:^|\s)(?:#|--hash)", whole)[0].strip()[:MAX_LINE]
        if line and not (_KIT.match(line) or _WHERE_TO_LOOK.match(line)):
            yield line


def unmet(lines: Iterable[str], versions: Mapping[str, str], where: str) -> str:
    """Return a message that names the unmet requirements, or "" if there are none."""
    lacking = list(dict.fromkeys(line for line in lines if not _is_met(line, versions)))
    if not lacking:
        return ""
    named = ", ".join("".join(filter(str.isprintable, line[:60])) for line in lacking[:MOST_NAMED])
    more = f" and {len(lacking) - MOST_NAMED:,} more" if len(lacking) > MOST_NAMED else ""
    return (
        f"requirements.txt asks for {named}{more}, which {where} does not offer. It has the standard library, the "
        f"kit, {in_words(versions)}. Nothing is installed for a bot: take out the lines that it can do without, "
        "or put a package of pure Python in its folder."
    )


def in_words(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {versions[name]}" for name in sorted(versions))


def _is_met(line: str, versions: Mapping[str, str]) -> bool:
    try:
        wanted = Requirement(line)
        if wanted.marker and not wanted.marker.evaluate():
            return True
    except (InvalidRequirement, ValueError, KeyError, RecursionError):
        return False
    version = versions.get(canonicalize_name(wanted.name))
    return bool(version and not wanted.url and wanted.specifier.contains(version, prereleases=True))
