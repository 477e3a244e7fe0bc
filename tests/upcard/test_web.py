"""The real web server, and clients that are slow, silent or many."""

import json
import resource
import time
from contextlib import suppress

import pytest
from django.db import connection

from cardroom import play, seating
from tests.support.site import wait_until
from tests.support.web import Web
from upcard.web.handlers import THREADS
from upcard_kit.gin.rules import Rules

HALF_A_HEADER = b"GET / HTTP/1.1\r\nHost: local"
STOPPED_BODY = b"POST /echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000\r\n\r\nname="


def get(path):
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def count(web):
    return json.loads(web.ask("/count")[1])


def connections():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity "
            "WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        return cursor.fetchone()[0]


def next_state(stream):
    """From an event stream, skipping its headers and the sizes of its chunks."""
    return next(json.loads(line[6:]) for line in stream if line.startswith(b"data: "))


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
    table = seating.open_table(seating.Sitter(None, "host"), Rules())
    table = seating.join(table, seating.Sitter(None, "friend"))
    address = f"/api/v1/tables/{table.key}"
    polls = [web.begin(get(f"{address}/changes/?moment={table.moment}")) for _ in range(100)]
    seats = [b"Upcard-Seat: host\r\n", b"Upcard-Seat: friend\r\n", *[b""] * 48]
    streams = [web.begin(get(f"{address}/events/")[:-2] + seat + b"\r\n").makefile("rb") for seat in seats]
    assert {next_state(stream)["moment"] for stream in streams} == {table.moment}
    assert {each.recv(15) for each in [web.begin(get("/meet")) for _ in range(THREADS)]} == {b"HTTP/1.1 200 OK"}
    wait_until(lambda: count(web)["waiting"] == 150)
    assert count(web)["threads"] == {"MainThread": 1, "views": THREADS, "pulse": 1, "changes": 1}
    if connection.vendor == "postgresql":  # One for each thread but the event loop's.
        wait_until(lambda: connections() == THREADS + 2, 20, "a connection for each thread")

    polls.pop().close()
    wait_until(lambda: count(web)["waiting"] == 149, what="a wait to end when its client leaves")
    play.move(table, table.turn, table.moment, table.game.hand.legal_moves()[0])
    assert {client.recv(15) for client in polls} == {b"HTTP/1.1 200 OK"}
    hands = [next_state(stream)["view"]["hand"] for stream in streams]
    assert hands == [[card.text for card in table.game.hand.cards(seat)] for seat in (0, 1)] + [[]] * 48
    play.resign(table, 0)
    assert all(next_state(stream)["over"] for stream in streams)
    for stream in streams:
        stream.close()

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
