"""A class in teams goes through two assignments and a final. Its teacher sets them, and then only downloads."""

import csv
import io
import json
import os
import secrets
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from urllib.request import Request

import pytest

from drills import servers
from drills.conftest import scratch
from drills.rig import SIZES, Rig
from tests.kit.sources import source
from tests.support.site import open_url, wait_until

STUDENTS, TEAM = int(os.environ.get("COURSE_STUDENTS", "30")), 3
BETWEEN_DEADLINES = timedelta(seconds=30)

GOOD = source()
POOR = source().replace("best_discard(view.hand, keep=view.taken)", "min(set(view.hand) - {view.taken})")
"""It throws its cards away in order, and so hardly ever wins."""


@pytest.fixture(params=SIZES)
def rig(request):
    if request.param == "servers" and not servers.installed():
        pytest.skip("needs PostgreSQL's and Redis's servers")
    with ExitStack() as stack:
        rig = stack.enter_context(Rig(scratch(stack), request.param, UPCARD_WEB_PROCESSES="1"))
        yield rig
        print(*(log.read_text() for log in rig.logs.glob("*.log")))


def upload(rig, token, name, code, league=None):
    boundary = secrets.token_hex(8)
    parts = {
        'name="name"': name,
        'name="file"; filename="bot.py"': code,
        **({'name="league"': league} if league else {}),
    }
    body = "".join(
        f"--{boundary}\r\nContent-Disposition: form-data; {key}\r\n\r\n{value}\r\n" for key, value in parts.items()
    )
    headers = {"Authorization": f"Bearer {token}", "Content-Type": f"multipart/form-data; boundary={boundary}"}
    with open_url(Request(f"{rig.url}/api/v1/versions/", f"{body}--{boundary}--\r\n".encode(), headers)) as response:
        return json.load(response)["id"]


def download(rig, course, shape):
    address = f"{rig.url}/leagues/{course['slug']}/gradebook/{shape}.csv"
    with open_url(Request(address, headers={"Authorization": f"Bearer {course['teacher']}"})) as response:
        return list(csv.DictReader(io.StringIO(response.read().decode("utf-8-sig"))))


def slowly(read):
    return lambda: time.sleep(2) or read()


def test_a_course_needs_nothing_of_its_teacher_between_setting_it_and_the_gradebook(rig):
    course = rig.run("drills.scenario.prepare_course", STUDENTS, TEAM)
    teacher, students = course["teacher"], course["students"]
    teams = [students[first : first + TEAM] for first in range(0, STUDENTS, TEAM)]
    rig.serve()
    secret = upload(rig, teacher, "Teacher's", POOR)
    wait_until(lambda: rig.api(f"versions/{secret}/", token=teacher)["status"] == "ready", what="the yardstick's trial")
    deadlines = [datetime.now(UTC) + number * BETWEEN_DEADLINES for number in (1, 2, 3)]
    plans = [
        {"name": "First", "games": 20, "marks": [{"opponent": "simple", "win_rate": 0.22, "points": 70}]},
        {"name": "Second", "games": 20, "marks": [{"opponent": secret, "win_rate": 0.5, "points": 30}]},
        {"name": "Final", "games": 2, "marks": [], "tournament": "swiss"},
    ]
    first, second, final = (
        rig.api("assignments/", {"league": course["league"], "deadline": deadline.isoformat(), **plan}, teacher)["id"]
        for plan, deadline in zip(plans, deadlines, strict=True)
    )

    def grade(assignment, token):
        return rig.api(f"assignments/{assignment}/grades/", token=token)["results"][0]

    # The first team's first bot is poor, and the second team misses the first deadline.
    upload(rig, teams[0][0], "Team bot", POOR, course["slug"])
    for team in teams[2:]:
        upload(rig, team[0], "Team bot", GOOD, course["slug"])
    assert datetime.now(UTC) < deadlines[0]
    wait_until(lambda: datetime.now(UTC) > deadlines[0])
    for team in teams[:2]:
        upload(rig, team[1], "Team bot", GOOD, course["slug"])
    wait_until(slowly(lambda: grade(second, teams[0][2])["points"] is not None), 600, "a teammate's score")

    def over():
        event = rig.api(f"assignments/{final}/")["event"]
        marked = all(rig.api(f"assignments/{each}/")["marked_at"] for each in (first, second))
        return marked and event and rig.api(f"events/{event}/")["finished"]

    wait_until(slowly(over), 900, "the marking and the final")
    kept = datetime.fromisoformat(rig.api(f"assignments/{first}/")["deadline"])
    assert abs(kept - deadlines[0]) < timedelta(seconds=1), "The site stalled, which moved the deadline."
    book = download(rig, course, "gradebook")
    assert [row["First"] for row in book] == ["0"] * 2 * TEAM + ["70"] * (STUDENTS - 2 * TEAM)
    assert [row["Second"] for row in book] == ["30"] * STUDENTS
    assert all(row["Rank in Final"] for row in book)
    assert len({(row["Team"], row["Rank in Final"]) for row in book}) == len(teams)
    assert [row["First"] for row in download(rig, course, "canvas")[1:]] == [row["First"] for row in book]
    assert [row["ID number"] for row in download(rig, course, "moodle")] == [row["Number"] for row in book]
    for token in students:
        kinds = [notice["kind"] for notice in rig.api("notices/", token=token)["results"]]
        assert (kinds.count("deadline"), kinds.count("grade")) == (3, 2)
    assert "Traceback" not in "".join(log.read_text() for log in rig.logs.glob("*.log"))
