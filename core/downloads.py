"""Rate limits on downloads, and on the CPU time of those that take seconds and that anyone may ask for."""

import math
import tempfile
import threading
import time
from wsgiref.util import FileWrapper

from django.http import HttpRequest, StreamingHttpResponse

from core.http import caller, is_account
from core.ratelimit import RateLimit, RateLimitExceeded

DOWNLOADS = RateLimit("downloads to this address", 120, 600)
# In tenths of a CPU second.
EACH = RateLimit("large downloads to this address or account", 300, 600)
STRANGERS = RateLimit("large downloads by visitors who are not signed in", 900, 600)
_ONE_AT_A_TIME = {"strangers": threading.Lock(), "accounts": threading.Lock()}


def check(who: str) -> None:
    for limit, key in _limits(who).items():
        limit.check(key)


def charge(who: str, cpu_seconds: float) -> None:
    for limit, key in _limits(who).items():
        limit.charge(key, math.ceil(10 * cpu_seconds))


def _limits(who: str) -> dict[RateLimit, str]:
    return {EACH: who} if is_account(who) else {EACH: who, STRANGERS: "all"}


def rate_limited(request: HttpRequest, response: StreamingHttpResponse) -> StreamingHttpResponse:
    """Write the download out now, and charge the visitor for the time that it took."""
    check(who := caller(request))
    # Or many at once would all pass the check before any was charged.
    if not (lock := _ONE_AT_A_TIME["accounts" if is_account(who) else "strangers"]).acquire(timeout=0.1):
        raise RateLimitExceeded("large downloads at once", 5)
    start, file = time.thread_time(), tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        file.writelines(response)
    finally:
        charge(who, time.thread_time() - start)
        lock.release()
    file.seek(0)
    response.streaming_content = FileWrapper(file)
    return response
