import asyncio
import multiprocessing
import time
from contextlib import ExitStack

import pytest
from django.test import RequestFactory

from upcard.web import threads, writers


def request(method, cookie, cpu_seconds=0):
    return RequestFactory().generic(method, "/", headers={"Cookie": cookie}, **{writers.CPU_SECONDS: cpu_seconds})


@pytest.fixture
def shares():
    (made := threads.Shares()).writers = writers.Writers()
    return made


@pytest.mark.parametrize(
    ("method", "cookie", "kind", "waits"),
    [
        ("POST", "a", "other", True),
        ("POST", "b", "other", False),
        ("GET", "a", "other", False),
        ("POST", "a", "move", False),
    ],
)
def test_a_long_write_delays_only_its_callers_next_write(shares, monkeypatch, method, cookie, kind, waits):
    async def has_to_wait():
        with ExitStack() as first:
            await shares.take(request("POST", "a", cpu_seconds=0.5), "other", first)
            monkeypatch.setattr(asyncio.get_running_loop(), "call_later", lambda *timer: timers.append(timer))
        with ExitStack() as second:
            taking = asyncio.create_task(shares.take(request(method, cookie), kind, second))
            await asyncio.sleep(0)
            waited, [(pause, release)] = not taking.done(), timers
            assert pause == 0.5
            release()
            await taking
        return waited

    timers = []
    assert asyncio.run(has_to_wait()) == waits


@pytest.mark.parametrize(("cookie", "waits"), [("a", True), ("b", False)])
def test_a_write_waits_for_its_callers_write_in_another_process(shares, cookie, waits):
    forking = multiprocessing.get_context("fork")
    writing, written = forking.Event(), forking.Event()

    async def write():
        with ExitStack() as until:
            await shares.take(request("POST", "a"), "other", until)
            writing.set()
            written.wait(60)

    async def has_to_wait():
        with ExitStack() as until:
            taking = asyncio.create_task(shares.take(request("POST", cookie), "other", until))
            await asyncio.sleep(0)
            waited = not taking.done()
            written.set()
            await asyncio.wait_for(taking, 60)
        return waited

    (other := forking.Process(target=lambda: asyncio.run(write()))).start()
    assert writing.wait(60)
    assert asyncio.run(has_to_wait()) == waits
    other.join()


def test_a_request_that_only_waits_has_not_made_a_long_write():
    writers.cpu_time(lambda request: time.sleep(2 * writers.LONG_WRITE))(waiting := request("POST", "a", cpu_seconds=9))
    assert waiting.META[writers.CPU_SECONDS] < writers.LONG_WRITE
