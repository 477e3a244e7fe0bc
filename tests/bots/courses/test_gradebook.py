"""The gradebook's downloads."""

import csv
import io
from decimal import Decimal

import pytest
from django.urls import reverse

from bots.competitions import enrolment
from bots.courses import assignments
from tests.bots.classes import hand_in, make_contest, mark, set_assignment
from tests.bots.courses.course import api_of, enrol, reach_deadline
from tests.bots.leagues import work

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("short_marking")]


@pytest.fixture
def contest(organiser):
    """Ann has a final grade in the first of two assignments."""
    contest = make_contest(organiser)
    ann, _ = enrolment.add_students(contest, [("Ann Lee", "0071", "ann@example.edu", "Red"), ("=Bob",)])
    assignments.override(set_assignment(contest), ann, Decimal("62.5"), "Was ill", by=organiser)
    set_assignment(contest, mark(points=30), name="Final Score")
    return contest


@pytest.fixture
def download(organiser, contest):
    def read(shape):
        response = api_of(organiser).get(reverse("bots:download_gradebook", args=[contest.slug, shape, "csv"]))
        return list(csv.reader(io.StringIO(response.getvalue().decode("utf-8-sig"))))

    return read


def test_canvas_gets_its_five_columns_the_points_possible_and_no_heading_that_it_would_pass_over(download):
    assert download("canvas") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "First", "final score"],
        ["Points Possible", "", "", "", "", "70", "30"],
        ["'=Bob", "", "", "", "", "", ""],
        ["Ann Lee", "", "0071", "ann@example.edu", "", "62.5", ""],
    ]


def test_moodle_gets_no_row_with_an_empty_identifier(download):
    assert download("moodle") == [
        ["Full name", "ID number", "Email address", "First", "Final Score"],
        ["'=Bob", "missing", "missing", "", ""],
        ["Ann Lee", "0071", "ann@example.edu", "62.5", ""],
    ]


def test_the_gradebook_says_why_a_grade_is_empty_or_overridden(download):
    headings, _, ann = download("gradebook")
    assert headings == ["Student", "Number", "Email", "Team", "First", "Final Score", "Total", "Notes"]
    assert ann[:-1] == ["Ann Lee", "0071", "ann@example.edu", "Red", "62.5", "", "62.5"]
    assert ann[-1] == "First: Overridden by organiser: Was ill Final Score: Not final. Has not joined the contest."


@pytest.mark.needs("sandbox")
def test_a_provisional_score_is_not_downloaded(download, contest):
    hand_in(enrol(contest, "Cy"), contest)
    work()
    assert download("moodle")[-1] == ["Cy", "missing", "missing", "", ""]


@pytest.mark.slow
@pytest.mark.needs("sandbox")
def test_versions_that_play_alike_are_flagged_under_their_students_names(download, contest):
    for name in ("Cy", "Di"):
        hand_in(enrol(contest, name), contest)
    reach_deadline(contest.assignments.get(name="First"))
    *_, cy, di = download("gradebook")
    assert "Plays like" in cy[-1]
    assert "Di" in cy[-1]
    assert "Cy" in di[-1]
