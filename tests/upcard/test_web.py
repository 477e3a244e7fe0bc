"""The real web server, and clients that are slow, silent or many."""

import json
import resource
import socket
import subprocess
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

import pytest
from django.db import connection
from django.utils.module_loading import import_string

from tests.support.site import CHECKOUT, UPCARD, wait_until

HALF_A_HEADER = b"GET / HTTP/1.1\r\nHost: local"
STOPPED_BODY = b"POST /echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000\r\n\r\nname="


def get(path):
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


class Web(ExitStack):
    def __init__(self, env, log):
        super().__init__()
        self.log = log
        with socket.create_server(("127.0.0.1", 0), backlog=2048) as listener, log.open("w") as output:
            self.address, fd = listener.getsockname(), listener.fileno()
            command = [*UPCARD, "web", f"--bind=fd://{fd}"]
            self.process = subprocess.Popen(command, env=env, cwd=CHECKOUT, pass_fds=[fd], stderr=output)
        self.callback(self.process.kill)

    def ask(self, path, body=None, **headers):
        with closing(HTTPConnection(*self.address, timeout=60)) as client:
            client.request("GET" if body is None else "POST", path, body, headers)
            response = client.getresponse()
            return response.status, response.read()

    def begin(self, data):
        client = self.enter_context(socket.create_connection(self.address, timeout=60))
        client.sendall(data)
        return client

    def count(self):
        return json.loads(self.ask("/count")[1])


@pytest.fixture
def web(site_environment, tmp_path):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(most[0], 4096), most[1]))
    probing = {"DJANGO_SETTINGS_MODULE": "tests.support.probing_settings", "UPCARD_MAX_REQUEST_MB": "1"}
    with Web(site_environment | probing, tmp_path / "web.log") as web:
        assert web.ask("/healthz")[0] == 200
        yield web
        web.begin(STOPPED_BODY)
        web.process.terminate()
        assert web.process.wait(30) == 0


def test_idle_and_held_connections_cost_no_thread_and_only_the_idle_are_dropped(web):
    idle = [web.begin(start) for start in (HALF_A_HEADER, STOPPED_BODY) * 250]
    for reader in [web.begin(get("/large")) for _ in range(9)]:
        assert b" 200 " in reader.recv(20)
    assert [web.ask(path)[0] for path in ("/healthz", "/", "/static/js/pad.js")] == [200] * 3
    for client in idle:
        client.setblocking(False)
        with pytest.raises(BlockingIOError):  # It is still open, so the pages did not wait for it to be dropped.
            client.recv(1)

    web.ask("/hurry")
    polls = [web.begin(get("/hold")) for _ in range(200)]
    wait_until(lambda: web.count()["held"] == 200)
    assert web.count()["threads"] < 20  # About a dozen, and not one each.
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")
            assert cursor.fetchone()[0] < 20

    reader = web.begin(get("/large"))
    reader.recv(20)
    idle = [web.begin(start) for start in (HALF_A_HEADER, STOPPED_BODY, b"")]
    renewed = web.begin(HALF_A_HEADER)
    with pytest.raises(ConnectionError):  # noqa: PT012
        for _ in range(600):
            renewed.sendall(b"h")
            time.sleep(0.1)
    assert {client.recv(1) for client in idle} == {b""}
    taken = 0
    time.sleep(1)
    with suppress(ConnectionError):
        while part := reader.recv(2**20):
            taken += len(part)
    assert taken < 12 * 2**20

    polls.pop().close()
    wait_until(lambda: web.count()["held"] == 199, what="a view to be cancelled when its client leaves")
    web.ask("/release")
    assert {client.recv(15) for client in polls} == {b"HTTP/1.1 200 OK"}
    assert web.log.read_text() == ""


def test_bodies_are_limited_as_they_come_and_a_download_is_whole_or_an_error(web):
    assert web.ask("/echo", iter([b"in ", b"chunks"])) == (200, b"9 9")
    assert b" 413 " in web.begin(STOPPED_BODY.replace(b"1000", b"2000000")).recv(20)
    status, page = web.ask("/echo", iter([bytes(2**20)] * 3))
    assert (status, b"at most 1 MB" in page) == (413, True)

    assert web.ask("/large") == (200, bytes(12 * 2**20) + b"1")
    assert web.ask("/large?over=0")[0] == 500

    nearly = STOPPED_BODY.replace(b"1000", b"1048576") + bytes(1_000_000)
    stalled = [web.begin(nearly) for _ in range(8)]
    wait_until(lambda: web.ask("/echo", bytes(500_000))[0] == 503, 20, "large uploads to be turned away")
    assert web.ask("/echo", b"small") == (200, b"5 5")
    stalled[0].close()
    wait_until(lambda: web.ask("/echo", bytes(500_000))[0] == 200, 20, "room for one")


def test_no_middleware_would_hold_a_thread_for_an_async_view(settings):
    assert [name for name in settings.MIDDLEWARE if not getattr(import_string(name), "async_capable", False)] == []
