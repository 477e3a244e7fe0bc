"""The real web server, and clients that are slow, silent or many."""

import json
import resource
import selectors
import signal
import time
from contextlib import suppress

import pytest
from django.db import connection

from cardroom import clocks, play, seating
from tests.support.site import CHECKOUT, wait_until
from tests.support.web import Web
from upcard.web.limits import LARGEST_BODIES_AT_ONCE
from upcard.web.threads import JAMMED_AFTER_SECONDS, SPARE_THREADS, THREADS_A_CALLER, THREADS_AN_ADDRESS, VIEW_THREADS
from upcard_kit.gin.rules import Rules

HALF_A_HEADER = b"GET / HTTP/1.1\r\nHost: local"
HALF_A_BODY = b"POST /echo HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000\r\n\r\nname="

short_timeouts = pytest.mark.parametrize("web", [{"PROBE_TIMEOUT_SECONDS": "2"}], indirect=True, ids=["2s"])


def get(path, *headers):
    return "\r\n".join([f"GET {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode()


def hold_threads(web, count):
    """Send so many requests that do not end, each from an address of its own."""
    return [web.begin(get("/hold", f"X-Forwarded-For: 192.0.2.{number}")) for number in range(count)]


def status_code(client):
    return int(client.recv(12)[-3:])


def probe(web, name):
    return json.loads(web.ask("/status")[1])[name]


def servers_connections(select="pid"):
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT {select} FROM pg_stat_activity "
            "WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        return len(cursor.fetchall())


def next_state(stream):
    """From an event stream, skipping its headers and the sizes of its chunks."""
    return next(json.loads(line[6:]) for line in stream if line.startswith(b"data: "))


def read_to_the_end(client):
    received = bytearray()
    with suppress(ConnectionError):
        while part := client.recv(2**20):
            received += part
    return received


@pytest.fixture
def web(site_environment, tmp_path, request):
    most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(most[0], 4096), most[1]))
    probing = {"DJANGO_SETTINGS_MODULE": "tests.support.probing_settings", "UPCARD_MAX_REQUEST_MB": "1"}
    probing["UPCARD_PROXIES"] = "1"
    with Web(site_environment | probing | getattr(request, "param", {}), tmp_path / "web.log") as web:
        assert web.ask("/healthz")[0] == 200
        yield web
    assert web.process.returncode == 0


@pytest.fixture
def table(transactional_db):
    return seating.join(
        seating.open_table(seating.Sitter(None, "host"), Rules(), clock=clocks.slow()), seating.Sitter(None, "friend")
    )


def test_requests_in_a_row_use_one_thread_and_one_connection(web):
    [answer] = {web.ask("/whose")[1] for _ in range(5)}
    assert answer.endswith(b" 1")


def test_pages_answer_beside_500_unfinished_requests_and_unread_downloads(web):
    idle = [web.begin(start) for start in (HALF_A_HEADER, HALF_A_BODY) * 250]
    readers = [web.begin(get("/large")) for _ in range(2 * VIEW_THREADS)]
    assert {status_code(reader) for reader in readers} == {200}
    assert [web.ask(path)[0] for path in ("/healthz", "/")] == [200, 200]
    assert web.ask("/static/js/pad.js") == (200, (CHECKOUT / "static/js/pad.js").read_bytes())
    for client in idle:
        client.setblocking(False)
        with pytest.raises(BlockingIOError):  # It is still open, so the pages did not wait for it to be dropped.
            client.recv(1)
    assert web.log.read_text() == ""


@short_timeouts
def test_clients_that_stall_are_dropped(web):
    reader = web.begin(get("/large"))
    assert status_code(reader) == 200
    silent, half_a_header, half_a_body = (web.begin(start) for start in (b"", HALF_A_HEADER, HALF_A_BODY))
    for start in (HALF_A_HEADER, HALF_A_BODY):
        trickle = web.begin(start)
        with pytest.raises(ConnectionError):  # noqa: PT012
            for _ in range(600):
                trickle.sendall(b"h")
                time.sleep(0.1)
    assert read_to_the_end(silent) == read_to_the_end(half_a_header) == b""
    assert read_to_the_end(half_a_body).startswith(b"HTTP/1.1 408")
    assert len(read_to_the_end(reader)) < 12 * 2**20
    assert web.log.read_text() == ""


def test_long_polls_by_head_leave_the_threads_to_pages(web, table):
    head = get(f"/api/v1/tables/{table.key}/changes/?moment={table.moment}").replace(b"GET", b"HEAD", 1)
    polls = [web.begin(head) for _ in range(2 * VIEW_THREADS)]
    wait_until(lambda: probe(web, "waiting") == len(polls), 20, "all the polls to wait at once")


@short_timeouts
def test_those_who_wait_at_a_table_hold_no_thread_and_are_all_told_of_a_move(web, table):
    address = f"/api/v1/tables/{table.key}"
    polls = [web.begin(get(f"{address}/changes/?moment={table.moment}")) for _ in range(100)]
    seats = [["Upcard-Seat: host"], ["Upcard-Seat: friend"], *[[]] * 48]
    streams = [web.enter_context(web.begin(get(f"{address}/events/", *seat)).makefile("rb")) for seat in seats]
    assert {next_state(stream)["moment"] for stream in streams} == {table.moment}
    wait_until(lambda: probe(web, "waiting") == 150)
    assert probe(web, "threads") <= 10  # The event loop, the signals', the heartbeat, the watcher and a few views'.
    polls.pop().close()
    wait_until(lambda: probe(web, "waiting") == 149, 10, "a wait to end when its client leaves")
    assert read_to_the_end(web.begin(b"")) == b""  # The waits have now outlasted the timeout for idle clients.

    play.move(table, table.turn, table.moment, table.game.hand.legal_moves()[0])
    assert {status_code(client) for client in polls} == {200}
    hands = [next_state(stream)["view"]["hand"] for stream in streams]
    assert hands == [[card.text for card in table.game.hand.cards(seat)] for seat in (0, 1)] + [[]] * 48
    assert web.log.read_text() == ""


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_waits_end_properly_when_the_server_stops(web, table, stop):
    web.begin(HALF_A_BODY)
    poll = web.begin(get(f"/api/v1/tables/{table.key}/changes/?moment={table.moment}"))
    stream = web.begin(get(f"/tables/{table.key}/events/"))
    wait_until(lambda: probe(web, "waiting") == 2)
    web.process.send_signal(stop)
    assert status_code(poll) == 200
    assert read_to_the_end(stream).endswith(b"\r\n0\r\n\r\n")
    assert web.process.wait(30) == 0
    assert web.log.read_text() == ""


def test_while_the_threads_are_busy_a_move_gets_through_and_a_wait_is_not_heard(web, table):
    busy = hold_threads(web, VIEW_THREADS)
    wait_until(lambda: probe(web, "held") == VIEW_THREADS)
    time.sleep(2 * JAMMED_AFTER_SECONDS)
    address, seats = f"/api/v1/tables/{table.key}", ["host", "friend"]
    assert web.ask(f"{address}/changes/", **{"Upcard-Seat": "host"})[0] == 200
    assert play.reread(table).seen_at(0) == table.seen_at(0)
    headers = {"Upcard-Seat": seats[table.turn], "Content-Type": "application/json"}
    move = {"moment": table.moment, "do": table.game.hand.legal_moves()[0].do}
    assert web.ask(f"{address}/moves/", json.dumps(move), **headers)[0] == 200
    web.ask("/release")
    assert {status_code(client) for client in busy} == {302}


@pytest.mark.parametrize(("cookie", "most"), [("a=1", THREADS_A_CALLER), ("a={}", THREADS_AN_ADDRESS)])
def test_one_caller_or_address_cannot_take_every_thread(web, cookie, most):
    clients = [web.begin(get("/hold", f"Cookie: {cookie.format(number)}")) for number in range(20)]
    wait_until(lambda: probe(web, "held") >= most)
    assert web.ask("/", **{"X-Forwarded-For": "192.0.2.1"})[0] == 200
    assert probe(web, "held") == most
    web.ask("/release")
    assert {status_code(client) for client in clients} == {302}


def test_one_address_and_one_caller_elsewhere_leave_a_thread_free(web):
    clients = [web.begin(get("/hold", f"Cookie: a={number}")) for number in range(20)]
    clients += [web.begin(get("/hold", "X-Forwarded-For: 192.0.2.2")) for _ in range(20)]
    wait_until(lambda: probe(web, "held") == THREADS_AN_ADDRESS + THREADS_A_CALLER)
    assert web.ask("/", **{"X-Forwarded-For": "192.0.2.1"})[0] == 200
    assert probe(web, "held") == THREADS_AN_ADDRESS + THREADS_A_CALLER
    web.ask("/release")
    assert {status_code(client) for client in clients} == {302}


def test_requests_queue_for_a_few_threads_and_connections(web):
    clients = hold_threads(web, 50)
    wait_until(lambda: probe(web, "held") == VIEW_THREADS)
    assert probe(web, "threads") <= VIEW_THREADS + 7
    if connection.vendor == "postgresql":
        assert VIEW_THREADS <= servers_connections() <= VIEW_THREADS + SPARE_THREADS + 1
    web.ask("/release")
    assert {status_code(client) for client in clients} == {302}


@pytest.mark.needs("postgres")
def test_a_page_answers_after_postgresql_has_dropped_every_connection(web):
    clients = hold_threads(web, VIEW_THREADS)
    wait_until(lambda: servers_connections() >= VIEW_THREADS, what="a connection for each view")
    web.ask("/release")
    assert {status_code(client) for client in clients} == {302}
    servers_connections("pg_terminate_backend(pid)")
    assert web.ask("/")[0] == 200


def test_a_request_whose_client_leaves_still_stores_the_response_to_its_key(web):
    headers = {"Cookie": "csrftoken=" + "a" * 32, "Content-Type": "application/x-www-form-urlencoded"}
    form = b"request_key=once"
    lines = [f"{name}: {value}" for name, value in {**headers, "Content-Length": len(form)}.items()]
    first = web.begin(get("/hold", *lines).replace(b"GET", b"POST") + form)
    wait_until(lambda: probe(web, "held") == 1)
    first.close()
    web.ask("/release")
    assert web.ask("/hold", form, **headers)[0] == 302
    assert probe(web, "held") == 1


def test_bodies_are_limited_as_they_come(web):
    assert web.ask("/echo", iter([b"in ", b"chunks"])) == (200, b"9 9")
    assert status_code(web.begin(HALF_A_BODY.replace(b"1000", b"2000000"))) == 413
    status, page = web.ask("/echo", iter([bytes(2**20)] * 30))
    assert status == 413
    assert b"at most 1 MB" in page
    assert web.log.read_text() == ""


def test_large_uploads_are_turned_away_while_too_many_are_held(web):
    nearly = HALF_A_BODY.replace(b"1000", b"1048576") + bytes(1_000_000)
    stalled = [web.begin(nearly) for _ in range(LARGEST_BODIES_AT_ONCE + 1)]
    with selectors.DefaultSelector() as answers:
        for client in stalled:
            answers.register(client, selectors.EVENT_READ)
        assert {status_code(key.fileobj) for key, _ in answers.select(30)} == {503}
    assert web.ask("/echo", b"small") == (200, b"5 5")
    for client in stalled:
        client.close()
    wait_until(lambda: web.ask("/echo", bytes(2**20))[0] == 200, 20, "room for one")
    assert web.log.read_text() == ""


def test_a_download_is_whole_or_an_error_and_does_not_sit_in_memory(web):
    before = probe(web, "peak_kb")
    assert web.ask("/large?megabytes=100") == (200, b"x" * 100 * 2**20 + b"1")
    assert probe(web, "peak_kb") - before < 30 * 1024
    assert web.ask("/large?over=0")[0] == 500
