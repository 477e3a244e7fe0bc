import asyncio
from contextlib import ExitStack

import pytest

from upcard.web import shares


def scope(method, cookie):
    return {"method": method, "client": ("192.0.2.1", 1), "headers": [(b"cookie", cookie)]}


@pytest.mark.parametrize(
    ("method", "cookie", "is_a_move", "waits"),
    [
        ("POST", b"a", False, True),
        ("POST", b"b", False, False),
        ("GET", b"a", False, False),
        ("POST", b"a", True, False),
    ],
)
def test_on_sqlite_a_long_write_delays_only_its_callers_next_write(monkeypatch, method, cookie, is_a_move, waits):
    monkeypatch.setattr(shares, "BATCH_SECONDS", 0)
    (own := shares.Shares())._one_writer = True

    async def has_to_wait():
        with ExitStack() as first:
            await own.take(scope("POST", b"a"), first, is_a_move=False)
            monkeypatch.setattr(asyncio.get_running_loop(), "call_later", lambda *timer: timers.append(timer))
        with ExitStack() as second:
            taking = asyncio.create_task(own.take(scope(method, cookie), second, is_a_move=is_a_move))
            await asyncio.sleep(0)
            waited, [(pause, release)] = not taking.done(), timers
            assert pause > 0
            release()
            await taking
        return waited

    timers = []
    assert asyncio.run(has_to_wait()) == waits
