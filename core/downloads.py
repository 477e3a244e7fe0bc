"""Rate limits on the CPU time of large exports, which take seconds and which anyone may ask for."""

import math
import tempfile
import threading
import time
from wsgiref.util import FileWrapper

from django.http import HttpRequest, StreamingHttpResponse

from core.http import client_address
from core.ratelimit import RateLimit, RateLimitExceeded

# In tenths of a CPU second.
EACH = RateLimit("large downloads to this address or account", 300, 600)
STRANGERS = RateLimit("large downloads by visitors who are not signed in", 900, 600)
_ONE_AT_A_TIME = {"strangers": threading.Lock(), "accounts": threading.Lock()}


def rate_limited(request: HttpRequest, response: StreamingHttpResponse) -> StreamingHttpResponse:
    """Write the download out now, and charge the visitor for the time that it took."""
    stranger = request.user.is_anonymous
    shares = {EACH: client_address(request), STRANGERS: "all"} if stranger else {EACH: f"user {request.user.pk}"}
    for limit, key in shares.items():
        limit.check(key)
    # Or many at once would all pass the check before any was charged.
    if not (lock := _ONE_AT_A_TIME["strangers" if stranger else "accounts"]).acquire(timeout=0.1):
        raise RateLimitExceeded("large downloads at once", 5)
    start, file = time.thread_time(), tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        file.writelines(response)
    finally:
        for limit, key in shares.items():
            limit.charge(key, math.ceil(10 * (time.thread_time() - start)))
        lock.release()
    file.seek(0)
    response.streaming_content = FileWrapper(file)
    return response
