"""One account and one visitor ask for all that the limits allow, while a club scores, plays and uploads bots.

`HEAVY_SCALE=0.05` makes the league, the sheet, the crowd and the time that much smaller. Run it with `-s` for figures.
"""

import json
import os
import resource
import socket
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import cycle
from urllib.error import HTTPError
from urllib.request import Request

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from cardroom.places import MOST_WAITING
from drills import servers
from drills.conftest import Scorer, scratch
from drills.rig import SIZES, Rig
from sheets.reader.rows import MAX_ROWS
from tests.kit.sources import source
from tests.support.site import open_url, wait_until

SCALE = float(os.environ.get("HEAVY_SCALE", "1"))
STORED_ROWS, SHEET_ROWS, SECONDS = int(100_000 * SCALE), int((MAX_ROWS - 1) * SCALE), max(15, 120 * SCALE)
LONGEST_WAIT, LONGEST_TRIAL = 2, 15
ACCOUNT, VISITOR = {"X-Forwarded-For": "192.0.2.1"}, {"X-Forwarded-For": "192.0.2.2"}
JSON = {"Content-Type": "application/json"}

pytestmark = pytest.mark.needs("sandbox")


@pytest.fixture
def rows():
    return STORED_ROWS, SHEET_ROWS


@pytest.fixture(params=SIZES)
def rig(request, rows):
    """A site with two slots for jobs and the usual limits, which believes the addresses that the drill gives."""
    if request.param == "servers" and not servers.installed():
        pytest.skip("needs PostgreSQL's and Redis's servers")
    with ExitStack() as stack:
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, MOST_WAITING + 1000), hard))
        rig = stack.enter_context(Rig(scratch(stack), request.param, UPCARD_MATCH_PROCESSES="2", UPCARD_PROXIES="1"))
        del rig.env["UPCARD_LIMIT_FACTOR"]
        rig.ids = rig.run("drills.heavy_scenario.prepare", *rows)
        rig.serve()
        yield rig
        print(*(log.read_text()[-5000:] for log in rig.logs.glob("*.log")))


def ask(rig, path, headers, body=None, method=None):
    """Return the status and the content, whatever the status is."""
    if isinstance(body, dict):
        headers, body = JSON | headers, json.dumps(body).encode()
    try:
        with open_url(Request(rig.url + path, body, headers, method=method), timeout=900) as response:
            return response.status, response.read()
    except HTTPError as error:
        with error:
            return error.status, error.read()


class Heavy:
    """The account's and the visitor's requests. Each kind is sent all at once."""

    def __init__(self, rig, threads, until):
        self.rig, self.threads, self.until, self.sent = rig, threads, until, defaultdict(list)
        self.page = {**ACCOUNT, "Cookie": rig.ids["cookie"]}
        self.tokens = [{**ACCOUNT, "Authorization": f"Bearer {token}"} for token in rig.ids["heavy"]]

    def start(self):
        ids = self.rig.ids
        for _ in range(20):
            self._send("exports", "/leagues/large/export/matches.csv", self.page)
        for _ in range(16):
            self._send("previews", f"/leagues/large/import/{ids['upload']}/", self.page)
        for path in ("hands.xlsx", "hands.json", "league.upcard"):
            for who in (self.page, VISITOR):
                self._send("other files", f"/leagues/large/export/{path}", {**who, "Accept": "application/xhtml+xml"})
        for _ in range(16):
            self._send("schemas", "/api/schema/", VISITOR)
        self.schedule()
        self.moves = self.threads.submit(self._repeat_a_move)
        self.waits = self.threads.submit(self._take_the_places)

    def schedule(self):
        for event, token in zip(self.rig.ids["fields"], cycle(self.tokens)):
            self._send("round robins", "/api/v1/rounds/", token, {"event": event, "number": 1})

    def statuses(self):
        return {kind: Counter(each.result()[0] for each in sent) for kind, sent in self.sent.items()}

    def _send(self, kind, *request):
        self.sent[kind].append(self.threads.submit(ask, self.rig, *request))

    def come_and_go(self, nth, token):
        """Keep withdrawing and entering one player of a round robin, which lays out all its rounds again."""
        answers = (each.result() for each in self.sent["round robins"])
        event = next(json.loads(content)["event"] for status, content in answers if status == 201)
        entry = json.loads(ask(self.rig, f"/api/v1/entries/?event={event}", token)[1])["results"][nth]
        path, again = f"/api/v1/entries/{entry['id']}/", {"event": event, "player": entry["player"]}
        calls, statuses = cycle([(path, token, None, "DELETE"), ("/api/v1/entries/", token, again)]), []
        while time.monotonic() < self.until or not statuses:
            statuses.append(ask(self.rig, *next(calls))[0])
        return statuses

    def _table(self):
        with open_url(
            Request(f"{self.rig.url}/api/v1/tables/", b'{"opponent": "simple"}', VISITOR | JSON), timeout=900
        ) as response:
            cookies = [cookie.partition(";")[0] for cookie in response.headers.get_all("Set-Cookie")]
            table = json.load(response)
        return table, {**VISITOR, "Cookie": "; ".join(cookies), "Upcard-Seat": table["seat_key"]}

    def _repeat_a_move(self):
        table, guest = self._table()
        path, statuses = f"/api/v1/tables/{table['id']}/moves/", Counter()
        move = {"moment": table["moment"], "move": table["legal_moves"][0]}
        while time.monotonic() < self.until or not statuses:
            statuses[ask(self.rig, path, {**guest, "Idempotency-Key": str(statuses.total())}, move)[0]] += 1
            time.sleep(0.05)  # The documented rate.
        return statuses

    def _take_the_places(self):
        """Ask to wait at its own tables, as often as a process has places, and keep every connection open."""
        with ExitStack() as connections:
            for number in range(int(MOST_WAITING * SCALE)):
                if number % 1000 == 0:  # Calls are limited for each table.
                    table, _ = self._table()
                head = f"GET /api/v1/tables/{table['id']}/changes/?moment={table['moment']} HTTP/1.1\r\n"
                head += f"Host: localhost\r\nX-Forwarded-For: {VISITOR['X-Forwarded-For']}\r\n\r\n"
                connections.enter_context(socket.create_connection(("127.0.0.1", self.rig.port))).sendall(head.encode())
                time.sleep(0.005)
            time.sleep(max(0, self.until - time.monotonic()))


class Club(Scorer):
    """The other league. Besides scoring on a pad, it plays at a card table, reads its pages and uploads bots."""

    def __init__(self, rig):
        super().__init__(rig, rig.ids)
        self.rig, self.waits, self.table = rig, defaultdict(list), None

    @contextmanager
    def timed(self, what):
        began = time.monotonic()
        yield
        self.waits[what].append(time.monotonic() - began)

    def _send(self, hand):
        with self.timed("a hand on the pad"):
            return super()._send(hand)

    def call(self, what, *call):
        with self.timed(what):
            return self.rig.api(*call)

    def longest(self):
        return {what: round(max(waits), 2) for what, waits in self.waits.items()}

    def play(self, until):
        ann, bob = self.rig.ids["tokens"]
        while time.monotonic() < until:
            opened = self.call("a new table", "tables/", {"rules": "classic"}, ann)
            self.call("a new table", "tables/join/", {"code": opened["code"]}, bob)
            path = f"tables/{opened['id']}/"
            for token in cycle([ann, bob]):
                state = self.call("a look at the table", path, None, token)
                if state["over"] or time.monotonic() > until:
                    break
                if state["legal_moves"]:
                    move = {"moment": state["moment"], **state["legal_moves"][-1]}
                    moment = self.call("a move", f"{path}moves/", move, token)["moment"]
                    with self.timed("a place to wait, beyond its second"):
                        self.rig.api(f"{path}changes/?moment={moment}&wait=1", None, token)
                    self.waits["a place to wait, beyond its second"][-1] -= 1
                with self.timed("the league's page"):
                    assert ask(self.rig, "/leagues/club/", {})[0] == 200

    def upload_bots(self, until):
        """Return how long each trial took, from the upload to the verdict."""
        token, trials = self.rig.ids["tokens"][0], []
        headers = {"Authorization": f"Bearer {token}", "Content-Type": MULTIPART_CONTENT}
        while time.monotonic() < until:
            began, file = time.monotonic(), SimpleUploadedFile("bot.py", source(top=f"# {len(trials)}").encode())
            form = encode_multipart(BOUNDARY, {"name": "Mine", "file": file})
            status, version = ask(self.rig, "/api/v1/versions/", headers, form)
            assert status == 201
            path = f"versions/{json.loads(version)['id']}/"
            wait_until(lambda: self.rig.api(path, None, token)["status"] == "ready", 300, "a trial")  # noqa: B023
            trials.append(time.monotonic() - began)
            time.sleep(5)
        return trials


def test_one_account_and_one_visitor_cannot_stall_another_league(rig):
    rig.run("drills.heavy_scenario.hold_the_workers")
    club, until = Club(rig), time.monotonic() + SECONDS
    with ThreadPoolExecutor(100) as threads:
        try:
            club.start()
            playing, uploading = threads.submit(club.play, until), threads.submit(club.upload_bots, until)
            (heavy := Heavy(rig, threads, until)).start()
            playing.result()
            trials = uploading.result()
        finally:
            club.enough.set()
            rig.run("drills.heavy_scenario.release_the_workers")
        club.join(120)
        statuses, moves = heavy.statuses(), heavy.moves.result()
        heavy.waits.result()

    longest, stored = club.longest(), rig.run("drills.heavy_scenario.stored")
    print("", longest, f"Longest trial: {max(trials):.1f} s", statuses, f"Repeated moves: {moves}", stored, sep="\n")
    assert club.unexpected == []
    assert club.acknowledged
    assert [status for kind in statuses.values() for status in kind if status >= 500] == []
    assert statuses["schemas"] == {200: 16}
    assert statuses["exports"] == {200: 20}
    assert {each.result()[1].count(b"\n") for each in heavy.sent["exports"]} == {STORED_ROWS + 1}
    assert statuses["round robins"] == {201: 3, 409: 9}
    assert moves[200]
    assert stored["keys"] == 0
    assert stored["scheduled"] <= 50_000
    assert {what: wait for what, wait in longest.items() if wait >= LONGEST_WAIT} == {}
    assert max(trials) < LONGEST_TRIAL


@pytest.mark.parametrize("rows", [(10, 10)], ids=["small league"])
def test_an_account_that_makes_the_longest_write_with_all_its_tokens_cannot_stall_another_league(rig):
    club, until = Club(rig), time.monotonic() + SECONDS / 4
    with ThreadPoolExecutor(100) as threads:
        try:
            club.start()
            (heavy := Heavy(rig, threads, until)).schedule()
            changes = [threads.submit(heavy.come_and_go, *each) for each in enumerate(heavy.tokens)]
            club.play(until)
            statuses = Counter(status for each in changes for status in each.result())
        finally:
            club.enough.set()
        club.join(120)

    print("", club.longest(), statuses, sep="\n")
    assert club.unexpected == []
    assert club.acknowledged
    assert set(statuses) <= {200, 204}
    assert max(club.longest().values()) < LONGEST_WAIT
