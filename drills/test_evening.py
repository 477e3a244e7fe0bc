"""An online Swiss of twenty that runs itself through three rounds, two no-shows and a restart."""

import os
import signal
import time
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta

import pytest

from drills import servers
from drills.conftest import LEASE_SECONDS, scratch
from drills.rig import SIZES, Rig
from tests.support.site import wait_until

OUTAGE_SECONDS = 65
"""Longer than the minute that players have to sit down."""


@pytest.fixture(params=SIZES)
def rig(request):
    if request.param == "servers" and not servers.installed():
        pytest.skip("needs PostgreSQL's and Redis's servers")
    variables = {"UPCARD_LEASE_SECONDS": str(LEASE_SECONDS), "UPCARD_MATCH_PROCESSES": "1", "UPCARD_WEB_PROCESSES": "1"}
    with ExitStack() as stack:
        rig = stack.enter_context(Rig(scratch(stack), request.param, **variables))
        yield rig
        print(*(log.read_text() for log in rig.logs.glob("*.log")))


def sit(rig, match, tokens):
    """Seat those of a match's players who have come, and return their table."""
    for token in tokens:
        table = rig.api("tables/", {"match": match["id"]}, token)
    return f"tables/{table['id']}/"


def play(rig, table, tokens):
    """Each makes a move or two. Then one resigns, which keeps the drill short."""
    for token in 2 * tokens:
        if (state := rig.api(table, token=token))["legal_moves"]:
            rig.api(f"{table}moves/", {"moment": state["moment"], **state["legal_moves"][-1]}, token)
    rig.api(f"{table}resign/", {}, tokens[1])


def crash_and_restart(rig):
    for pid in rig.site.processes():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    time.sleep(OUTAGE_SECONDS)
    rig.serve()


def test_an_online_swiss_needs_nothing_of_its_organiser_after_the_announcement(rig):
    tokens = {int(player): token for player, token in rig.run("drills.scenario.prepare_club", 20).items()}
    rig.serve()
    start = datetime.now(UTC) + timedelta(seconds=25)
    event = rig.run("drills.scenario.announce_evening", start.isoformat())
    for player, token in tokens.items():
        rig.api("entries/", {"event": event, "player": player}, token)
    absent = set()

    for number in (1, 2, 3):

        def paired():
            time.sleep(0.5)
            return rig.api(f"rounds/?event={event}")["results"][number - 1 :]  # noqa: B023

        [round] = wait_until(paired, 180, f"round {number}")
        assert datetime.now(UTC) >= start
        matches = [each for each in rig.api(f"matches/?event={event}")["results"] if each["round"] == round["id"]]
        assert len(matches) == (10 if number == 1 else 9)
        if number == 1:
            absent = {matches[0]["home"], matches[1]["away"]}
            wait_until(lambda: rig.api(f"events/{event}/schedule/")["tables"][0]["deadline"])
            crash_and_restart(rig)
        present = [[tokens[each] for each in (match["home"], match["away"]) if each not in absent] for match in matches]
        for match, players in zip(matches, present, strict=True):
            table = sit(rig, match, players)
            if len(players) == 2:
                play(rig, table, players)

    wait_until(lambda: rig.api(f"events/{event}/")["state"] == "finished", what="the finish")
    entries = rig.api(f"entries/?event={event}")["results"]
    assert {entry["player"] for entry in entries if entry["withdrawn"]} == absent
    played = {row["player"]: (row["won"], row["lost"]) for row in rig.api(f"events/{event}/standings/")["results"]}
    assert {played.pop(player) for player in absent} == {(0, 1)}
    assert [won + lost for won, lost in played.values()] == [3] * 18
    assert "Traceback" not in "".join(log.read_text() for log in rig.logs.glob("*.log"))
