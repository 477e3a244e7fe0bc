"""The packages that a Python bot can import on this machine, and where their files are."""

import csv
import os
import re
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

SETTING = "UPCARD_BOT_PACKAGES"
WHERE_INSTALLED = ("numpy", "onnxruntime")


class Offer(NamedTuple):
    versions: dict[str, str]
    """By distribution: those offered by name, and all that they depend on."""
    missing: list[str]
    """Named by the operator, and not installed."""
    places: dict[str, Path]
    """By the name at the top of the folder of packages: modules, packages, their libraries and their metadata."""


def offer() -> Offer:
    return _offer(os.environ.get(SETTING, ""))


@cache
def _offer(setting: str) -> Offer:
    named = [canonicalize_name(name) for name in re.findall(r"[^\s,]+", setting)]
    found, pending, seen = Offer({}, [], {}), [(name, "") for name in (*WHERE_INSTALLED, *named)], set()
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
        found.places.update(_places(distribution))
        for needed in map(Requirement, described.get_all("Requires-Dist") or ()):
            if not needed.marker or needed.marker.evaluate({"extra": extra}):
                pending += [(canonicalize_name(needed.name), each) for each in ("", *needed.extras)]
    return found


def _places(distribution: metadata.Distribution) -> dict[str, Path]:
    rows = csv.reader((distribution.read_text("RECORD") or "").splitlines())
    tops = {row[0].partition("/")[0] for row in rows if row} - {"", ".", "..", "__pycache__"}
    return {top: Path(str(distribution.locate_file(top))) for top in tops}
