import asyncio
import multiprocessing
import time
from contextlib import ExitStack

import pytest
from django.db import connections
from django.test import RequestFactory

from accounts import tokens
from upcard.web import threads, writers


def request(method, cookie, cpu_seconds=0):
    return RequestFactory().generic(method, "/", headers={"Cookie": cookie}, **{writers.CPU_SECONDS: cpu_seconds})


@pytest.fixture
def shares():
    (made := threads.Shares()).writers = writers.Writers()
    yield made
    made.writers._lookups.submit(connections.close_all).result()


async def start(shares, request, kind, until):
    """Ask for a share, and return the task when it has got one or has begun to queue."""
    taking = asyncio.create_task(shares.take(request, kind, until))
    await asyncio.sleep(0)
    await shares.writers.account(request)  # There is one thread for these, so the task's has been answered too.
    await asyncio.sleep(0)
    return taking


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
            taking = await start(shares, request(method, cookie), kind, second)
            waited, [(pause, release)] = not taking.done(), timers
            assert pause == pytest.approx(1.2)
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
            taking = await start(shares, request("POST", cookie), "other", until)
            waited = not taking.done()
            written.set()
            await asyncio.wait_for(taking, 60)
        return waited

    (other := forking.Process(target=lambda: asyncio.run(write()))).start()
    assert writing.wait(60)
    assert asyncio.run(has_to_wait()) == waits
    other.join()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("sender", "waits"),
    [("another token", True), ("its browser", True), ("another account", False), ("a wrong token", False)],
)
def test_an_accounts_tokens_and_browsers_share_one_turn(shares, organiser, member, client, sender, waits):
    def bearing(secret):
        return RequestFactory().post("/", headers={"Authorization": f"Bearer {secret}"})

    async def has_to_wait():
        with ExitStack() as until:
            with ExitStack() as first_write:
                await shares.take(first, "other", first_write)
                taking = await start(shares, second, "other", until)
                waited = not taking.done()
            await asyncio.wait_for(taking, 60)
        return waited

    client.force_login(organiser)
    first = bearing(tokens.issue(organiser, "first"))
    second = {
        "another token": bearing(tokens.issue(organiser, "second")),
        "its browser": request("POST", f"sessionid={client.session.session_key}"),
        "another account": bearing(tokens.issue(member, "theirs")),
        "a wrong token": bearing("upcard_0"),
    }[sender]
    assert asyncio.run(has_to_wait()) == waits


def test_a_request_that_only_waits_has_not_made_a_long_write():
    writers.cpu_time(lambda request: time.sleep(2 * writers.LONG_WRITE))(waiting := request("POST", "a", cpu_seconds=9))
    assert waiting.META[writers.CPU_SECONDS] < writers.LONG_WRITE
