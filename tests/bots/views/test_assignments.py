"""Assignments in the pages, the API and the admin."""

import io
import zipfile
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.urls import reverse
from django.utils import timezone

from bots.competitions import thresholds, tournaments
from bots.courses import contests
from bots.jobs import scheduler
from bots.models import Assignment, Extension, Mark, Override
from tests.bots.classes import hand_in, make_contest, mark, set_assignment
from tests.bots.courses.course import api_of, enrol, tomorrow
from tests.bots.leagues import work
from tests.kit.sources import source

pytestmark = pytest.mark.django_db

API = "/api/v1/assignments/"


@pytest.fixture
def contest(organiser):
    return make_contest(organiser, time_zone="Europe/Paris")


@pytest.fixture
def ann(contest):
    return enrol(contest, "Ann", "71")


@pytest.fixture
def body(contest):
    marks = [{"opponent": "simple", "win_rate": 0.55, "points": 70}]
    return {"league": contest.pk, "name": "First", "deadline": "2100-01-01T12:00:00Z", "games": 100, "marks": marks}


def typed(*marks, **fields):
    rows = {
        f"marks-{place}-{name}": value
        for place, each in enumerate(marks)
        for name, value in zip(("opponent", "win_rate", "points"), each, strict=True)
    }
    usual = {"name": "First", "deadline": "2100-01-01T13:00", "games": 200}
    return {**usual, "marks-TOTAL_FORMS": 4, "marks-INITIAL_FORMS": 0, **rows, **fields}


def test_a_teacher_sets_an_assignment_in_percent_and_on_the_contests_clock(client, organiser, contest):
    client.force_login(organiser)
    address = reverse("bots:new_assignment", args=[contest.slug])
    page = client.post(address, typed((mark("simple")["opponent"].pk, "55", "70")), follow=True)
    assert "55% against house:simple earns 70 points" in page.text
    assert Assignment.objects.get().deadline == datetime(2100, 1, 1, 12, tzinfo=UTC)


@pytest.mark.parametrize(("marks", "words"), [([], "Give at least one mark"), ([("", "55", "")], "is required")])
def test_a_missing_or_half_filled_mark_is_refused(client, organiser, contest, marks, words):
    client.force_login(organiser)
    assert words in client.post(reverse("bots:new_assignment", args=[contest.slug]), typed(*marks)).text
    assert not Assignment.objects.exists()


def test_an_edit_removes_an_emptied_mark_and_keeps_the_deadlines_seconds(client, organiser, contest):
    deadline = datetime(2100, 1, 1, 12, 0, 59, tzinfo=UTC)
    first = set_assignment(contest, mark(), mark("simple"), deadline=deadline)
    client.force_login(organiser)
    rows = [("", "", ""), (mark("simple")["opponent"].pk, "50", "70")]
    client.post(reverse("bots:edit_assignment", args=[first.pk]), typed(*rows, **{"marks-INITIAL_FORMS": 2}))
    assert list(map(str, Mark.objects.all())) == ["50% against house:simple earns 70 points"]
    assert Assignment.objects.get().deadline == deadline


@pytest.mark.needs("sandbox")
def test_a_student_sees_the_provisional_score_on_each_page(client, contest, ann, monkeypatch):
    monkeypatch.setattr(thresholds, "CLEAR_BY", 0)
    first, version = set_assignment(contest), hand_in(ann, contest)
    client.force_login(ann)
    assert "provisional score is being played" in client.get(version.get_absolute_url()).text
    work()
    for each in (version, first, contest):
        assert "70 of 70" in client.get(each.get_absolute_url()).text
    assert "First is due" in client.get(contest.get_absolute_url()).text


def test_a_student_sees_no_classmate(client, contest, ann):
    first, bob = set_assignment(contest), enrol(contest, "Bob")
    client.force_login(bob)
    assert "Ann" not in client.get(first.get_absolute_url()).text
    assert [row["name"] for row in api_of(bob).get(f"{API}{first.pk}/grades/").json()["results"]] == ["Bob"]


def test_an_assistant_gives_an_extension_and_cannot_override_or_delete(client, contest, ann, outsider):
    first = set_assignment(contest)
    contests.appoint_assistant(contest, outsider)
    client.force_login(outsider)
    address = reverse("bots:grade", args=[first.pk, ann.studies.get().pk])
    page = client.post(address, {"action": "extend", "until": "2100-01-01T13:00"}, follow=True)
    assert "Extended until Fri 01 Jan 2100, 13:00" in page.text
    assert client.post(address, {"action": "override", "points": 5, "reason": "Why not"}).status_code == 403
    assert client.post(reverse("bots:delete_assignment", args=[first.pk])).status_code == 403


def test_a_teacher_overrides_a_grade_and_the_student_reads_why(client, organiser, contest, ann):
    first = set_assignment(contest)
    client.force_login(organiser)
    override = {"action": "override", "points": "55.5", "reason": "<b>Ill</b>"}
    client.post(reverse("bots:grade", args=[first.pk, ann.studies.get().pk]), override)
    assert "overridden" in client.get(reverse("bots:gradebook", args=[contest.slug])).text
    client.force_login(ann)
    assert "55.5 points: &lt;b&gt;Ill" in client.get(first.get_absolute_url()).text


def test_a_script_sets_an_assignment_and_may_retry(organiser, body):
    api = api_of(organiser)
    made, again = api.post(API, body), api.post(API, body)
    assert (made.status_code, again.status_code) == (201, 200)
    assert made.json()["marks"] == [{**body["marks"][0], "opponent_name": "house:simple"}]
    assert api.post(API, body | {"marks": [body["marks"][0] | {"points": 1}]}).json()["error"]["code"] == "differs"


def test_a_win_rate_above_one_is_a_percentage(organiser, body):
    body["marks"][0]["win_rate"] = 55
    assert api_of(organiser).post(API, body).json()["marks"][0]["win_rate"] == 0.55


@pytest.mark.parametrize("by_name", [False, True])
def test_a_teachers_own_bot_is_named_or_given_by_its_version(organiser, contest, body, by_name):
    own = hand_in(organiser, contest, name="Secret")
    body["marks"][0]["opponent"] = "secret" if by_name else own.pk
    assert api_of(organiser).post(API, body).json()["marks"][0]["opponent"] == own.pk


def test_a_students_bot_cannot_be_a_yardstick(organiser, contest, ann, body):
    body["marks"][0]["opponent"] = hand_in(ann, contest).pk
    assert "marks.0.opponent" in api_of(organiser).post(API, body).json()["error"]["fields"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"marks": []}, "at least one mark"),
        ({"marks": [{"opponent": "simple", "win_rate": 101, "points": 1}]}, "win_rate"),
        ({"marks": [{"opponent": "simple", "win_rate": "nan", "points": 1}]}, "win_rate"),
        ({"marks": [{"opponent": "simple", "win_rate": 0.5, "points": -1}]}, "points"),
        ({"marks": [{"opponent": "whale", "win_rate": 0.5, "points": 1}]}, "random, simple"),
        ({"marks": [{"opponent": "simple", "win_rate": 0.5, "points": 1}] * 21}, "20"),
        ({"games": 0}, "games"),
        ({"games": 10**6}, "UPCARD_MAX_MATCH_GAMES"),
        ({"deadline": "0027-01-01T00:00Z"}, "year"),
    ],
    ids=range(9),
)
def test_a_bad_assignment_is_refused_with_its_cause(organiser, body, change, words):
    response = api_of(organiser).post(API, body | change)
    assert response.status_code in (400, 409)
    assert words in response.text
    assert not Assignment.objects.exists()


def test_a_script_extends_overrides_and_reads_grades(organiser, contest, ann):
    api, address = api_of(organiser), f"{API}{set_assignment(contest).pk}"
    [row] = api.get(f"{address}/grades/").json()["results"]
    assert (row["number"], row["points"], row["final"], row["note"]) == ("71", None, False, "No valid version yet.")
    extension = {"student": row["student"], "until": "2100-01-01T00:00:00Z"}
    assert api.post(f"{address}/extensions/", extension).json()["deadline"] == extension["until"]
    row = api.post(f"{address}/overrides/", {"student": row["student"], "points": 40, "reason": "Ill"}).json()
    assert (row["points"], row["final"], row["overrides"][0]["by"]) == (40, True, "organiser")


def test_an_extension_cannot_shorten_a_deadline(organiser, contest, ann):
    extension = {"student": ann.studies.get().pk, "until": tomorrow().isoformat()}
    response = api_of(organiser).post(f"{API}{set_assignment(contest).pk}/extensions/", extension)
    assert "ends after the deadline" in response.json()["error"]["message"]


def test_an_administrator_sets_an_assignment_with_its_marks(admin_client, contest):
    first = {"opponent": mark()["opponent"].pk, "win_rate": "0.5", "points": "70"}
    when = {"deadline_0": "2100-01-01", "deadline_1": "12:00"}
    admin_client.post("/admin/bots/assignment/add/", {"league": contest.pk, "name": "A", "games": 2, **when, **first})
    made = Assignment.objects.get()
    admin_client.post("/admin/bots/mark/add/", {"assignment": made.pk, **first, "win_rate": "0.6"})
    low, high = made.marks.all()
    admin_client.post(f"/admin/bots/mark/{high.pk}/change/", {**first, "win_rate": "0.7"})
    admin_client.post(f"/admin/bots/mark/{low.pk}/delete/", {"post": "yes"})
    admin_client.post(f"/admin/bots/assignment/{made.pk}/change/", {"name": "B", "games": 2, **when})
    assert list(Mark.objects.values_list("assignment__name", "win_rate")) == [("B", Decimal("0.7"))]


def test_an_administrator_extends_and_overrides(admin_client, contest, ann):
    whose = {"assignment": set_assignment(contest).pk, "student": ann.studies.get().pk}
    admin_client.post("/admin/bots/extension/add/", {**whose, "until_0": "2100-01-01", "until_1": "12:00"})
    admin_client.post("/admin/bots/override/add/", {**whose, "points": "5", "reason": "Ill"})
    assert Extension.objects.get().until.year == 2100
    assert Override.objects.get().by == "admin"


def sources_of(assignment, user):
    response = api_of(user).get(f"/assignments/{assignment.pk}/sources.zip")
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_the_zip_of_sources_has_what_was_graded_and_not_a_later_upload(organiser, contest, ann):
    graded = hand_in(ann, contest, source("'graded'"))
    enrol(contest, "Bob")
    first = set_assignment(contest)
    Assignment.objects.update(deadline=timezone.now())
    scheduler.sweep()
    hand_in(ann, contest, source("'late'"))
    assert sources_of(first, organiser) == {
        f"ann-{ann.studies.get().pk}/bot-v1-{graded.pk}/bot.py": source("'graded'"),
        "left-out.txt": "Bob: no valid bot\n",
    }


def test_the_zip_of_sources_says_when_they_may_still_change(organiser, contest, ann):
    hand_in(ann, contest)
    assert "provisional.txt" in sources_of(set_assignment(contest), organiser)


def test_the_zip_leaves_out_a_student_who_was_not_told_of_it(organiser, contest, ann):
    hand_in(ann, contest)
    ann.studies.update(hands_in=False)
    assert sources_of(set_assignment(contest), organiser)["left-out.txt"] == "Ann: did not join by a code\n"


def test_a_student_cannot_download_the_sources(contest, ann):
    assert api_of(ann).get(f"/assignments/{set_assignment(contest).pk}/sources.zip").status_code == 403


def test_a_bad_mark_is_named_by_its_place_and_field(organiser, body):
    body["marks"].append({"opponent": "simple", "win_rate": 155, "points": 1})
    message = api_of(organiser).post(API, body, format="json").json()["error"]["message"]
    assert message.startswith("marks.1.win_rate: ")


@pytest.mark.parametrize(("points", "warned"), [(70, False), (700, True)])
def test_an_override_above_the_points_possible_is_pointed_out(organiser, contest, ann, points, warned):
    given = {"student": ann.studies.get().pk, "points": points, "reason": "Ill"}
    row = api_of(organiser).post(f"{API}{set_assignment(contest).pk}/overrides/", given).json()
    assert row["warnings"] == ["The override is more than the 70 points possible."] * warned


def test_a_teacher_reads_their_notices_on_the_contests_front_page(client, organiser, contest):
    set_assignment(contest, tournament="swiss")
    Assignment.objects.update(deadline=timezone.now())
    scheduler.sweep()
    client.force_login(organiser)
    assert "The tournament of First could not start" in client.get(contest.get_absolute_url()).text


@pytest.mark.parametrize("ladder", [False, True])
def test_an_upload_after_every_assignment_counts_only_if_an_event_can_play_it(contest, ann, ladder):
    set_assignment(contest)
    Assignment.objects.update(deadline=timezone.now())
    if ladder:
        tournaments.launch(contest, "Practice", format="ladder", length_count=2)
    answer = api_of(ann).get(f"/api/v1/versions/{hand_in(ann, contest).pk}/").json()
    assert bool(answer["counts_in"]) is ladder
    assert "so it is not marked" in answer["obstacles"][0]
