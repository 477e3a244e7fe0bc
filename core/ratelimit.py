"""Rate limits, shared by a machine's web processes and, where the site has Redis, by all its machines.

Each machine always counts in a small SQLite file of its own, so the limits hold while Redis is down. That is not
the site's database: a rolled-back request still counts, and a read never waits for the database's write lock.
"""

import logging
import math
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings
from django.utils.crypto import salted_hmac
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

logger = logging.getLogger(__name__)

REDIS_TIMEOUT_SECONDS = 0.5
REDIS_RETRY_SECONDS = 5
SETUP = """
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = MEMORY;
    CREATE TABLE IF NOT EXISTS windows (key TEXT PRIMARY KEY, used INTEGER, ends REAL) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS windows_by_end ON windows (ends);
"""


class RateLimitExceeded(Exception):
    """A limit was reached. Left uncaught, it becomes a 429 page with `Retry-After`."""

    def __init__(self, what: str, retry_after: int) -> None:
        wait = f"{math.ceil(retry_after / 60)} minutes" if retry_after > 60 else "a minute"
        super().__init__(f"There have been too many {what}. Try again in {wait}.")
        self.retry_after = retry_after


@dataclass(frozen=True)
class RateLimit:
    """At most `count` of `what` (a plural, shown in the error) for each key, within `seconds`."""

    what: str
    count: int
    seconds: int

    def spend(self, key: object) -> None:
        """Count one, and raise RateLimitExceeded if that is one too many."""
        self._enforce(key, spent=1)

    def check(self, key: object) -> None:
        """Raise RateLimitExceeded if none is left, counting nothing: for limits that count only failures."""
        self._enforce(key, spent=0)

    def charge(self, key: object, amount: int) -> None:
        """Count an amount that has been used already, without raising. The next `check` sees it."""
        _count(self._name(key), amount, self.seconds)

    def _name(self, key: object) -> str:
        return salted_hmac(f"{self.what}/{self.seconds}", str(key)).hexdigest()

    def _enforce(self, key: object, spent: int) -> None:
        used, seconds_left = _count(self._name(key), spent, self.seconds)
        if used - spent >= self.count * settings.UPCARD_LIMIT_FACTOR:
            raise RateLimitExceeded(self.what, max(1, math.ceil(seconds_left)))


def store() -> Path:
    return settings.UPCARD_DATA / "limits.sqlite3"


def _count(name: str, spent: int, seconds: int) -> tuple[int, float]:
    """Add to a window's count. Return the count, and the seconds until the window ends."""
    local = _count_in_file(name, spent, seconds)
    shared = settings.REDIS_URL and redis_counter(settings.REDIS_URL).count(name, spent, seconds)
    return max(local, shared or local)


class RedisCounter:
    """Counts in Redis. After a failure it leaves Redis alone for a while, so that few requests wait for it."""

    def __init__(self, url: str) -> None:
        timeouts = {"socket_timeout": REDIS_TIMEOUT_SECONDS, "socket_connect_timeout": REDIS_TIMEOUT_SECONDS}
        self.client = Redis.from_url(url, retry=Retry(NoBackoff(), 0), **timeouts)
        self.failed_at = -math.inf

    def count(self, name: str, spent: int, seconds: int) -> tuple[int, float] | None:
        if time.monotonic() < self.failed_at + REDIS_RETRY_SECONDS:
            return None
        key = f"{settings.UPCARD_REDIS_PREFIX}ratelimit:{name}"
        try:
            with self.client.pipeline() as transaction:
                transaction.set(key, 0, ex=seconds, nx=True)
                transaction.incrby(key, spent)
                transaction.pttl(key)
                _, used, milliseconds = transaction.execute()
        except RedisError as error:
            logger.warning("limits.not_shared", extra={"error": str(error)})
            self.failed_at = time.monotonic()
            return None
        return used, milliseconds / 1000


redis_counter = cache(RedisCounter)


def _count_in_file(name: str, spent: int, seconds: int) -> tuple[int, float]:
    now = time.time()
    try:
        with closing(sqlite3.connect(store(), timeout=5, isolation_level="IMMEDIATE")) as db, db:
            db.executescript(SETUP)
            db.execute("DELETE FROM windows WHERE ends <= ?", [now])
            db.execute(
                "INSERT INTO windows VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE SET used = used + ?",
                [name, spent, now + seconds, spent],
            )
            used, ends = db.execute("SELECT used, ends FROM windows WHERE key = ?", [name]).fetchone()
    except sqlite3.DatabaseError as error:
        # A full disk must not shut everyone out, and counts that a power cut spoiled can start afresh.
        logger.warning("limits.not_counted", extra={"error": str(error)})
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            store().unlink(missing_ok=True)
        return spent, seconds
    return used, ends - now
