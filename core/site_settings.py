"""The site's settings, which every page shows and so every process keeps in memory.

A change leaves a new stamp in the data folder, for this machine's processes, and counts itself in Redis, for other
machines. A process reads the row again only when one of those has moved.
"""

import hashlib
import re
import secrets
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import connection, transaction

from core.models import SiteSettings
from core.ratelimit import redis_counter

MAX_LOGO = 2**20
# SVG is left out because it can hold scripts.
_IMAGES = {"image/png": rb"\x89PNG\r\n", "image/jpeg": rb"\xff\xd8\xff", "image/webp": rb"RIFF.{4}WEBP"}
_TEN_YEARS = 10 * 365 * 24 * 3600

Stamp = tuple[str, int]
_kept: dict[Stamp | None, SiteSettings] = {}


def current() -> SiteSettings:
    """The settings, to read. All of a process's threads share the object."""
    if (found := _kept.get(stamp := _stamp())) is None:
        found = SiteSettings.objects.defer("logo").first() or SiteSettings()
        _kept.clear()
        if stamp and not (found.pk and connection.in_atomic_block):  # That row may yet be rolled back.
            _kept[stamp] = found
    return found


def save(row: SiteSettings) -> None:
    row.pk = 1
    row.save()
    _kept.clear()
    transaction.on_commit(_announce)


def set_logo(row: SiteSettings, image: bytes) -> None:
    """Give the unsaved row this logo, or with no bytes none."""
    kind = next((kind for kind, start in _IMAGES.items() if re.match(start, image, re.DOTALL)), "")
    if image and not kind:
        raise ValidationError("That is not a PNG, JPEG or WebP picture. Save it as one of those.")
    if len(image) > MAX_LOGO:
        raise ValidationError(f"A logo can be {MAX_LOGO // 2**20} MB at most. A height of 200 pixels is plenty.")
    row.logo, row.logo_type, row.logo_digest = image, kind, hashlib.sha256(image).hexdigest()[:16] if image else ""


def _announce() -> None:
    _stamp_file().write_text(secrets.token_hex(8))
    _shared_count(1)


def _stamp() -> Stamp | None:
    """None while Redis is down, since a change on another machine would then go unseen."""
    local = ""
    with suppress(FileNotFoundError):
        local = _stamp_file().read_text()
    return None if (shared := _shared_count(0)) is None else (local, shared)


def _stamp_file() -> Path:
    return settings.UPCARD_DATA / "site-settings-stamp"


def _shared_count(add: int) -> int | None:
    if not settings.REDIS_URL:
        return 0
    counted = redis_counter(settings.REDIS_URL).count("site settings", add, _TEN_YEARS)
    return counted[0] if counted else None
