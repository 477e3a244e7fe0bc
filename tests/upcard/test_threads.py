import asyncio
from contextlib import ExitStack

import pytest
from django.test import RequestFactory

from upcard.web import threads


def request(method, cookie):
    return RequestFactory().generic(method, "/", headers={"Cookie": cookie})


@pytest.mark.parametrize(
    ("method", "cookie", "kind", "waits"),
    [
        ("POST", "a", "other", True),
        ("POST", "b", "other", False),
        ("GET", "a", "other", False),
        ("POST", "a", "move", False),
    ],
)
def test_on_sqlite_a_long_write_delays_only_its_callers_next_write(monkeypatch, method, cookie, kind, waits):
    monkeypatch.setattr(threads, "BATCH_SECONDS", 0)
    (own := threads.Shares())._one_writer = True

    async def has_to_wait():
        with ExitStack() as first:
            await own.take(request("POST", "a"), "other", first)
            monkeypatch.setattr(asyncio.get_running_loop(), "call_later", lambda *timer: timers.append(timer))
        with ExitStack() as second:
            taking = asyncio.create_task(own.take(request(method, cookie), kind, second))
            await asyncio.sleep(0)
            waited, [(pause, release)] = not taking.done(), timers
            assert pause > 0
            release()
            await taking
        return waited

    timers = []
    assert asyncio.run(has_to_wait()) == waits
