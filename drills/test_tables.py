"""Live card tables behind a real proxy, while the site or the way to it fails."""

import json
import os
import shutil
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from urllib.request import Request

import psycopg
import pytest

from drills import servers
from drills.conftest import LEASE_SECONDS, scratch
from drills.rig import SIZES, Rig
from tests.support.site import open_url, upcard, wait_until
from upcard.web.threads import VIEW_THREADS

MOVE_SECONDS = 20
SHORT_CLOCK, OUTAGE_SECONDS, MOST_COST = {"seconds": 1, "reserve": 15}, 20, 3
pytestmark = pytest.mark.needs("sandbox")


class Seats:
    """The people at one table. They send a move again until it is acknowledged."""

    def __init__(self, rig, tokens, **terms):
        self.rig, self.tokens = rig, tokens
        opened = rig.api("tables/", {"rules": {"target": 30}, **terms}, tokens[0])
        self.path, self.hash, self.acknowledged = f"tables/{opened['id']}/", opened["seed_hash"], 0
        if tokens[1:]:
            rig.api("tables/join/", {"code": opened["code"]}, tokens[1])

    def call(self, path, body=None, token=None):
        """Call the table's API, and retry until the site answers."""

        def answer():
            with suppress(OSError, HTTPException):
                return self.rig.api(self.path + path, body, token)

        return wait_until(answer, what=f"an answer from {path or 'the table'}")

    def move(self):
        """False once it is over."""
        for token in self.tokens:
            state = self.call("", token=token)
            assert state["moment"] >= self.acknowledged
            if state["legal_moves"]:
                move = {"moment": state["moment"], **state["legal_moves"][-1]}
                self.acknowledged = self.call("moves/", move, token)["moment"]
                assert self.acknowledged == state["moment"] + 1
        return not state["over"]

    def verify(self, ending):
        assert self.call("")["ending"] == ending
        file = self.rig.folder / "match.jsonl"
        file.write_bytes(open_url(f"{self.rig.url}/api/v1/{self.path}download/").read())
        assert upcard("verify", file, "--hash", self.hash, env=self.rig.env).returncode == 0


class Follower(threading.Thread):
    """A player who keeps up with a table, by `events/`, by `changes/` or by polling, and notes each answer."""

    def __init__(self, table, token, way):
        super().__init__(daemon=True)
        self.table, self.token, self.way = table, token, way
        self.answers, self.enough = [], threading.Event()
        self.start()

    def run(self):
        while not self.enough.is_set():
            try:
                self._ask()
            except (OSError, HTTPException):
                time.sleep(0.5)

    def _ask(self):
        moment = self.answers[-1][1]["moment"] if self.answers else 0
        path = {"events": "events/", "changes": f"changes/?moment={moment}", "polling": ""}[self.way]
        address = f"{self.table.rig.url}/api/v1/{self.table.path}{path}"
        with open_url(Request(address, headers={"Authorization": f"Bearer {self.token}"}), timeout=90) as response:
            for line in response:
                if line.startswith((b"{", b"data: ")):
                    self.answers.append((time.monotonic(), json.loads(line.removeprefix(b"data: "))))
        time.sleep(self.way == "polling")

    def first_answer_after(self, then):
        return wait_until(lambda: next((each for each in self.answers if each[0] > then), None), what="an answer")


@pytest.fixture(scope="module", params=SIZES)
def rig(request):
    """A running site with one worker behind `rig.proxy`, and the people and the bot of `rig.ids`."""
    if request.param == "servers" and not servers.installed():
        pytest.skip("needs PostgreSQL's and Redis's servers")
    if not shutil.which("caddy"):
        pytest.skip("needs Caddy")
    variables = {"UPCARD_LEASE_SECONDS": str(LEASE_SECONDS), "UPCARD_MATCH_PROCESSES": "1", "UPCARD_WEB_PROCESSES": "1"}
    variables |= {"DJANGO_SETTINGS_MODULE": "tests.support.probing_settings", "UPCARD_PROXIES": "1"}
    with ExitStack() as stack:
        rig = stack.enter_context(Rig(scratch(stack), request.param, **variables))
        rig.ids = rig.run("drills.scenario.prepare_tables")
        rig.serve()
        rig.proxy = servers.Caddy(rig.folder / "caddy", rig.port)
        rig.proxy.start()
        rig.callback(rig.proxy.stop)
        rig.url = rig.proxy.url
        yield rig
        print(*(log.read_text() for log in rig.logs.glob("*.log")))


def against_the_bot(rig, **terms):
    return Seats(rig, rig.ids["tokens"][:1], opponent=rig.ids["version"], clock={"seconds": 600}, **terms)


def test_an_uploaded_bot_waits_for_a_worker_outlives_its_death_and_keeps_its_log(rig):
    first = against_the_bot(rig, rules={"target": 500})
    wait_until(lambda: first.move() and first.acknowledged > 4, what="the bot's moves")
    second = against_the_bot(rig, rules={"target": 500})
    wait_until(lambda: second.move() and "workers are busy" in str(second.call("")["waiting"]), what="the queue")
    assert not second.call("")["clocks"][0]["running"]

    _, workers = rig.processes("worker matches")
    [playing] = [pid for pid in workers if Path(f"/proc/{pid}/task/{pid}/children").read_text()]  # Not the spare.
    os.kill(playing, signal.SIGKILL)
    for table in (first, second):
        stopped_at = table.acknowledged
        wait_until(lambda: table.move() and table.acknowledged > stopped_at + 2, what="a new worker")  # noqa: B023
        table.call("resign/", {}, table.tokens[0])
        table.verify("resigned")

    page = f"{rig.url}/{first.path}"
    assert b"I am thinking" in open_url(Request(page, headers={"Cookie": rig.ids["cookie"]})).read()
    assert b"I am thinking" not in open_url(page).read()
    wait_until(lambda: not rig.bots(), 30, "the bots' processes to end")


def test_tables_outlive_a_kill_of_every_process_and_an_outage_longer_than_their_clocks(rig):
    ids = rig.ids
    against_bot = against_the_bot(rig)
    wait_until(lambda: not against_bot.move() or against_bot.acknowledged > 4, what="the bot's moves")
    friends = Seats(rig, ids["tokens"], clock={"seconds": MOVE_SECONDS, "reserve": 0})
    friends.move()
    before = friends.call("", token=ids["tokens"][0])

    for pid in rig.site.processes():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    if rig.postgres:
        rig.postgres.stop("immediate")
        rig.postgres.start()
    time.sleep(MOVE_SECONDS + 1)
    rig.serve()

    after = friends.call("", token=ids["tokens"][0])
    assert {**after, "clocks": None, "present": None} == {**before, "clocks": None, "present": None}
    friends.move()
    wait_until(lambda: not against_bot.move(), 300, "the game against the bot to end")
    against_bot.verify("played")
    waiting = f"changes/?moment={friends.acknowledged}"
    wait_until(
        lambda: friends.call(waiting, token=friends.tokens[0])["over"], what="the player who walked away to lose"
    )
    friends.verify("time")


@contextmanager
def proxy_down(rig):
    rig.proxy.stop()
    yield
    rig.proxy.start()


@contextmanager
def proxy_frozen(rig):
    """Connections stay open, as they do when a network fails."""
    rig.proxy.process.send_signal(signal.SIGSTOP)
    yield
    rig.proxy.process.send_signal(signal.SIGCONT)


@contextmanager
def restart(rig):
    rig.site.process.terminate()
    yield
    rig.site.process.wait()
    rig.serve()


@contextmanager
def database_locked(rig):
    if rig.postgres:
        database, lock = psycopg.connect(rig.postgres.url), "LOCK TABLE cardroom_table IN EXCLUSIVE MODE"
    else:
        database, lock = sqlite3.connect(rig.folder / "data/upcard.sqlite3", timeout=60), "BEGIN IMMEDIATE"
    with closing(database):
        database.execute(lock)
        yield


@contextmanager
def threads_busy(rig):
    with ThreadPoolExecutor(2 * VIEW_THREADS) as visitors:
        for number in range(2 * VIEW_THREADS):  # Past the proxy, so that each can claim an address of its own.
            visitors.submit(open_url, Request(f"{rig.site.url}/hold", headers={"X-Forwarded-For": f"192.0.2.{number}"}))
        wait_until(lambda: json.load(open_url(f"{rig.url}/status"))["held"] == VIEW_THREADS)
        yield
        open_url(f"{rig.url}/release")


def seconds_left(state):
    clock = state["clocks"][state["to_move"]]
    return clock["move"] + clock["reserve"]


def start_following(rig, way, stack):
    """A new table on a short clock, and its first player and their opponent, who both follow it."""
    table = Seats(rig, rig.ids["tokens"], clock=SHORT_CLOCK)
    first = table.call("")["to_move"]
    table.mover, table.opponent = (Follower(table, table.tokens[seat], way) for seat in (first, 1 - first))
    for follower in (table.mover, table.opponent):
        stack.callback(follower.enough.set)
    return table


@pytest.mark.parametrize("outage", [proxy_down, proxy_frozen, restart, database_locked, threads_busy])
def test_an_outage_longer_than_the_clock_costs_three_seconds_at_most(rig, outage):
    with ExitStack() as stack:
        *thinking, moving = (start_following(rig, way, stack) for way in ("events", "changes", "polling", "events"))
        before = {table: table.mover.first_answer_after(0) for table in (*thinking, moving)}
        state = before[moving][1]
        with outage(rig):
            began = time.monotonic()
            time.sleep(0.5)
            move = {"moment": state["moment"], **state["legal_moves"][0]}
            in_flight = stack.enter_context(ThreadPoolExecutor()).submit(
                moving.call, "moves/", move, moving.mover.token
            )
            time.sleep(OUTAGE_SECONDS)
        ended = time.monotonic()

        costs = {}
        for table, (read_at, state) in before.items():
            if table is moving:
                after = in_flight.result()
                left = after["clocks"][0]["reserve"]
            else:
                after = table.call("", token=table.mover.token)  # A long poll would add the seconds that it waits.
                left = 0 if after["over"] else seconds_left(after)
            assert not after["over"]
            costs["a move" if table is moving else table.mover.way] = round(
                seconds_left(state) - (began - read_at) - left, 1
            )
        print(f"{outage.__name__} cost {costs}")
        assert max(costs.values()) <= MOST_COST
        for table in before:
            assert not table.opponent.first_answer_after(ended)[1]["over"]


def test_one_who_walks_away_loses_and_a_table_that_both_have_left_waits(rig):
    clock = {"seconds": 5, "reserve": 0}
    left_by_both = Seats(rig, rig.ids["tokens"], clock=clock)
    left_to_a_bot = Seats(rig, rig.ids["tokens"][:1], opponent="simple", clock=clock)
    with ExitStack() as stack:
        tables = [start_following(rig, way, stack) for way in ("events", "changes", "polling")]
        for table in tables:
            table.mover.enough.set()
        for table in tables:
            wait_until(lambda: table.call("")["over"], what="a loss on time")  # noqa: B023
            assert table.call("", token=table.opponent.token)["winner"] == 0
    assert left_to_a_bot.call("")["ending"] == "time"
    assert not left_by_both.call("", token=left_by_both.tokens[0])["over"]


def test_a_friends_game_waits_for_its_host(rig):
    host, friend = rig.ids["tokens"]
    opened = rig.api("tables/", {"clock": SHORT_CLOCK}, host)
    path = f"tables/{opened['id']}/"
    wait_until(lambda: not rig.api(path)["present"][0], what="the host to be away")
    assert rig.api("tables/join/", {"code": opened["code"]}, friend)["view"] is None
    assert rig.api(f"{path}changes/?moment=1&wait=2", token=friend)["view"] is None
    assert seconds_left(rig.api(path, token=host)) > sum(SHORT_CLOCK.values()) - MOST_COST
