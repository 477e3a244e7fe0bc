"""Reads settings from environment variables, and refuses a wrong one by name."""

import os
import re
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import environ
import tzlocal

SQLITE_OPTIONS = {
    # FULL, so that an acknowledged hand survives a power cut.
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA journal_size_limit=67108864",
    # A transaction that reads first and then writes would fail at once instead of waiting its turn.
    "transaction_mode": "IMMEDIATE",
    "timeout": 60,
}
POSTGRESQL_OPTIONS = {"connect_timeout": 5, "keepalives_idle": 30, "application_name": "upcard"}


class BadSetting(Exception):
    """Not an ImproperlyConfigured, which Django holds back until it surfaces as something else."""


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def choice(name: str, choices: Collection[str], default: str) -> str:
    value = text(name, default).lower()
    if value not in choices:
        raise BadSetting(f"{name} is {value!r}, but must be one of: {', '.join(choices)}.")
    return value


def flag(name: str) -> bool:
    return choice(name, ["1", "0", "true", "false", "yes", "no"], "0") in ("1", "true", "yes")


def number(name: str, default: int, *, least: int = 1) -> int:
    value = text(name, str(default))
    if not re.fullmatch("[0-9]{1,9}", value) or int(value) < least:
        raise BadSetting(f"{name} is {value!r}, but must be a whole number, {least} or more.")
    return int(value)


def time_zone(name: str) -> str:
    value = text(name) or _machines_time_zone()
    try:
        ZoneInfo(value)
    except (KeyError, ValueError, OSError):
        raise BadSetting(f"{name} is {value!r}, but must be a time zone such as Europe/London.") from None
    return value


def _machines_time_zone() -> str:
    try:
        return ZoneInfo(tzlocal.get_localzone_name() or "UTC").key.replace("Etc/UTC", "UTC")
    except (KeyError, ValueError, OSError):  # It has none, or one with no name, such as TZ=EST+5.
        return "UTC"


def issuer(name: str) -> str:
    """An OpenID Connect provider. Its keys come from this address, so only one on this machine may be plain HTTP."""
    value = text(name).removesuffix("/.well-known/openid-configuration")
    if value and not re.fullmatch(r"(https://[^\s/?#]+|http://(localhost|127\.0\.0\.1)(:\d+)?)(/[^\s?#]*)?", value):
        raise BadSetting(f"{name} is {value!r}, but must be an address such as https://login.example.edu.")
    return value


def url(name: str, schemes: Collection[str], example: str) -> str:
    """The error does not repeat the value, which may hold a password."""
    if not (value := text(name)):
        return ""
    try:
        parts = urlsplit(value)
        if parts.scheme in schemes and parts.port != 0:
            return value
    except ValueError:
        pass
    raise BadSetting(f"{name} must look like {example}. In a password, write / ? # and @ as %2F, %3F, %23 and %40.")


def site_address(name: str) -> str:
    value = text(name).rstrip("/").lower()
    if value and not re.fullmatch(r"https?://[a-z0-9.-]+(:[0-9]{1,5})?", value):
        raise BadSetting(f"{name} is {value!r}, but must look like https://gin.example.org, with no path.")
    return value


def database(name: str, sqlite_file: str) -> dict[str, Any]:
    address = url(name, ["postgres", "postgresql", "sqlite"], "postgres://user:password@host:5432/upcard")
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": sqlite_file}
    if address:
        config = environ.Env.db_url_config(address)
    defaults: dict[str, Any] = POSTGRESQL_OPTIONS
    if config["ENGINE"].endswith("sqlite3"):
        config["ENGINE"], defaults = "core.sqlite", SQLITE_OPTIONS
    # The health check is what lets a kept connection outlive a restart of PostgreSQL.
    kept = {"CONN_MAX_AGE": 300, "CONN_HEALTH_CHECKS": True}
    return kept | config | {"OPTIONS": defaults | config.get("OPTIONS", {})}


def mail(name: str) -> dict[str, Any]:
    address = url(name, ["smtp", "smtp+tls", "smtp+ssl"], "smtp+tls://user:password@mail.example.org:587")
    return dict(environ.Env.email_url_config(address)) if address else {}
