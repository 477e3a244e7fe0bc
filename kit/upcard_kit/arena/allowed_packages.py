"""The packages that a Python bot can import on this machine, and where their files are."""

import csv
import os
import re
from collections import Counter
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

SETTING = "UPCARD_BOT_PACKAGES"
WHERE_INSTALLED = ("numpy", "onnxruntime")


class AllowedPackages(NamedTuple):
    versions: dict[str, str]
    """The version of each allowed distribution, and of everything that those depend on."""
    missing: list[str]
    """Named by the operator, and not installed."""
    places: dict[str, Path]
    """The path of each of their top-level names in site-packages: modules, libraries and metadata."""
    modules: dict[str, str]
    """For each distribution that is allowed by name, the module that a bot would import."""


def allowed_packages() -> AllowedPackages:
    return _find(os.environ.get(SETTING, ""))


@cache
def _find(setting: str) -> AllowedPackages:
    named = [canonicalize_name(name) for name in re.findall(r"[^\s,]+", setting)]
    found, pending, seen = AllowedPackages({}, [], {}, {}), [(name, "") for name in (*WHERE_INSTALLED, *named)], set()
    while pending:
        name, extra = wanted = pending.pop()
        # Upcard's own distribution is the site, which no bot may read.
        if wanted in seen or name in ("upcard", "upcard-kit"):
            continue
        seen.add(wanted)
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            found.missing.extend([name] if name in named else [])
            continue
        described = distribution.metadata
        found.versions[name] = described["Version"]
        files = _files(distribution)
        found.places.update({top: Path(str(distribution.locate_file(top))) for top in {top for top, _ in files}})
        if name in (*WHERE_INSTALLED, *named):
            found.modules[name] = _main_module(name, files)
        for needed in map(Requirement, described.get_all("Requires-Dist") or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                pending += [(canonicalize_name(needed.name), each) for each in ("", *needed.extras)]
    return found


def _files(distribution: metadata.Distribution) -> list[tuple[str, str]]:
    """Return each installed file as its top-level name and its path."""
    rows = csv.reader((distribution.read_text("RECORD") or "").splitlines())
    files = [(row[0].partition("/")[0], row[0]) for row in rows if row]
    return [(top, path) for top, path in files if top not in ("", ".", "..", "__pycache__")]


def _main_module(name: str, files: list[tuple[str, str]]) -> str:
    """Pick the module named after the distribution, or else its largest: `sklearn`, and not a stray `tests`."""
    sizes = Counter(top.partition(".")[0] for top, path in files if path.endswith((".py", ".so")))
    namesake = name.replace("-", "_")
    return max(sizes, key=lambda module: (module.lower() == namesake, sizes[module]), default=namesake)
