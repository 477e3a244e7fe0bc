"""The kit that this site plays with, as a download that pip installs."""

import io
import zipfile
from functools import cache
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header

import upcard_kit
from upcard_kit.version import VERSION

FILENAME = f"upcard_kit-{VERSION}.zip"


def download(request: HttpRequest, filename: str) -> HttpResponse:
    if filename != FILENAME:  # A handout from before an upgrade.
        return redirect("bots:kit", FILENAME)
    headers = {"Content-Disposition": content_disposition_header(True, FILENAME)}
    return HttpResponse(_source_archive(), content_type="application/zip", headers=headers)


@cache
def _source_archive() -> bytes:
    """Made from the installed files, so that it cannot differ from what the workers run."""
    package, packed = Path(upcard_kit.__file__).parent, io.BytesIO()
    kit = settings.ASSETS / "kit"
    beside = [kit / "pyproject.toml", kit / "README.md", *kit.glob("examples/*.py")]
    files = {path.relative_to(kit): path for path in beside}
    files |= {path.relative_to(package.parent): path for path in package.rglob("*") if path.is_file()}
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, path in sorted(files.items()):
            if "__pycache__" not in name.parts:
                archive.write(path, Path(FILENAME).stem / name)
    return packed.getvalue()
