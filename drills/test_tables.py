"""Live card tables, two friends' and an uploaded bot's, while the site is killed under them."""

import os
import signal
import time
from contextlib import ExitStack, suppress
from http.client import HTTPException
from urllib.request import Request

import pytest

from drills import servers
from drills.conftest import LEASE_SECONDS, scratch
from drills.rig import SIZES, Rig
from tests.support.site import open_url, upcard, wait_until

MOVE_SECONDS = 20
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


@pytest.fixture(params=SIZES)
def rig(request):
    """A running site with one worker, and the people and the bot of `rig.ids`."""
    if request.param == "servers" and not servers.installed():
        pytest.skip("needs PostgreSQL's and Redis's servers")
    variables = {"UPCARD_LEASE_SECONDS": str(LEASE_SECONDS), "UPCARD_MATCH_PROCESSES": "1", "UPCARD_WEB_PROCESSES": "1"}
    with ExitStack() as stack:
        rig = stack.enter_context(Rig(scratch(stack), request.param, **variables))
        rig.ids = rig.run("drills.scenario.prepare_tables")
        rig.serve()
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

    _, [worker] = rig.processes("worker matches")
    os.kill(worker, signal.SIGKILL)
    for table in (first, second):
        stopped_at = table.acknowledged
        wait_until(lambda: table.move() and table.acknowledged > stopped_at + 2, what="a new worker")  # noqa: B023
        table.call("resign/", {"sure": True}, table.tokens[0])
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
    assert {**after, "clocks": None} == {**before, "clocks": None}
    friends.move()
    wait_until(lambda: not against_bot.move(), 300, "the game against the bot to end")
    against_bot.verify("played")
    waiting = f"changes/?moment={friends.acknowledged}"
    wait_until(lambda: friends.call(waiting)["over"], what="the player who walked away to lose")
    friends.verify("time")
