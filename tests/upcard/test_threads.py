"""Which requests get a thread, and when. test_web.py has what needs a real server."""

import asyncio

import pytest
from django.http import HttpResponse
from django.test import RequestFactory

from upcard.web import threads


class Site:
    """The middleware, around a view that notes each request and answers once `gate` is open."""

    def __init__(self, status=200):
        self.status, self.seen, self.gate = status, [], asyncio.Event()
        self.middleware = threads.ThreadMiddleware(self.view)
        self.middleware.shares.writers = None

    async def view(self, request):
        self.seen.append(request.path)
        await self.gate.wait()
        return HttpResponse(status=self.status)

    async def send(self, path, method="GET", cookie="a"):
        """Return the request's task, when it has got as far as it can."""
        task = asyncio.create_task(self.middleware(RequestFactory().generic(method, path, HTTP_COOKIE=cookie)))
        for _ in range(10):
            await asyncio.sleep(0)
        return task


@pytest.mark.parametrize(("method", "runs"), [("GET", False), ("HEAD", False), ("POST", True), ("DELETE", True)])
def test_a_queued_request_whose_client_leaves_runs_only_if_it_writes(method, runs):
    async def seen():
        site = Site()
        busy = [await site.send("/busy") for _ in range(threads.THREADS_A_CALLER)]
        leaving, staying = await site.send("/leaving", method), await site.send("/staying")
        leaving.cancel()
        await asyncio.sleep(0)
        site.gate.set()
        await asyncio.wait([*busy, leaving, staying])
        return site.seen[len(busy) :]

    assert asyncio.run(seen()) == ["/leaving"] * runs + ["/staying"]


@pytest.mark.parametrize(("status", "cookie", "waits"), [(429, "a", True), (429, "b", False), (404, "a", False)])
def test_refusals_delay_only_their_callers_next_request(monkeypatch, status, cookie, waits):
    async def has_to_wait():
        site, pauses = Site(status), []
        site.gate.set()
        monkeypatch.setattr(asyncio.get_running_loop(), "call_later", lambda seconds, end: pauses.append(end))
        for _ in range(threads.THREADS_A_CALLER):
            await (await site.send("/first"))
        following = await site.send("/next", cookie=cookie)
        waited = "/next" not in site.seen
        for end in pauses[:]:
            end()
        assert (await following).status_code == status
        return waited

    assert asyncio.run(has_to_wait()) == waits
