"""Live card tables, two friends' and an uploaded bot's, while the site is killed under them."""

import os
import signal
import tempfile
import time
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path

import pytest

from drills.conftest import LEASE_SECONDS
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

    def patiently(self, path, body=None, token=None):
        def answer():
            with suppress(OSError, HTTPException):
                return self.rig.api(self.path + path, body, token)

        return wait_until(answer, what=f"an answer from {path or 'the table'}")

    def move(self):
        """False once it is over."""
        for token in self.tokens:
            state = self.patiently("", token=token)
            assert state["moment"] >= self.acknowledged
            if state["legal_moves"]:
                move = {"moment": state["moment"], **state["legal_moves"][-1]}
                self.acknowledged = self.patiently("moves/", move, token)["moment"]
                assert self.acknowledged == state["moment"] + 1
        return not state["over"]

    def verify(self, ending):
        assert self.patiently("")["ending"] == ending
        file = self.rig.folder / "match.jsonl"
        file.write_bytes(open_url(f"{self.rig.url}/api/v1/{self.path}download/").read())
        assert upcard("verify", file, "--hash", self.hash, env=self.rig.env).returncode == 0


@pytest.mark.parametrize("size", SIZES)
def test_tables_outlive_a_kill_of_every_process_and_an_outage_longer_than_their_clocks(size):
    variables = {"UPCARD_LEASE_SECONDS": str(LEASE_SECONDS), "UPCARD_MATCH_PROCESSES": "1", "UPCARD_WEB_PROCESSES": "1"}
    with tempfile.TemporaryDirectory(prefix="upcard-drill-") as folder, Rig(Path(folder), size, **variables) as rig:
        ids = rig.run("drills.scenario.prepare_tables")
        rig.serve()
        against_bot = Seats(rig, ids["tokens"][:1], opponent=ids["version"], clock={"seconds": 600})
        wait_until(lambda: not against_bot.move() or against_bot.acknowledged > 4, what="the bot's moves")
        friends = Seats(rig, ids["tokens"], clock={"seconds": MOVE_SECONDS, "reserve": 0})
        friends.move()
        before = friends.patiently("", token=ids["tokens"][0])

        for pid in rig.site.processes():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        if rig.postgres:
            rig.postgres.stop("immediate")
            rig.postgres.start()
        time.sleep(MOVE_SECONDS + 1)
        rig.serve()

        after = friends.patiently("", token=ids["tokens"][0])
        assert {**after, "clocks": None} == {**before, "clocks": None}
        friends.move()
        wait_until(lambda: not against_bot.move(), 300, "the game against the bot to end")
        against_bot.verify("played")
        waiting = f"changes/?moment={friends.acknowledged}"
        wait_until(lambda: friends.patiently(waiting)["over"], what="the player who walked away to lose")
        friends.verify("time")
