"""An outage across a deadline costs no student an upload."""

from datetime import timedelta

import pytest
from django.utils import timezone

from bots.courses import assignments, contests
from bots.jobs import scheduler
from bots.models import Assignment, Contest
from jobs import uptime
from jobs.models import Heartbeat, Timer
from tests.bots.classes import hand_in, make_contest, set_assignment
from tests.bots.courses.course import enrol, rows

pytestmark = pytest.mark.django_db


def minutes(count):
    return timezone.now() + timedelta(minutes=count)


def go_down(at):
    Heartbeat.objects.create(pk=1, at=at, next_by=at + uptime.QUICK)


def minutes_left(deadline):
    return (deadline - timezone.now()) / timedelta(minutes=1)


@pytest.fixture
def contest(organiser):
    return make_contest(organiser)


@pytest.fixture
def ann(contest):
    return enrol(contest, "Ann")


@pytest.fixture
def first(contest, ann):
    """Its deadline was five minutes ago."""
    assignment = set_assignment(contest)
    Assignment.objects.update(deadline=minutes(-5))
    return assignment


def test_nobody_is_marked_while_the_site_is_down(first, contest):
    go_down(minutes(-60))
    scheduler.sweep()
    assert not first.grades.exists()
    assert Timer.objects.get(kind="bots", key=contest.pk).due_at < minutes(1)


def test_an_upload_just_after_the_outage_counts(first, contest, ann):
    go_down(minutes(-60))
    uptime.beat()
    version = hand_in(ann, contest)
    assert rows(first)["Ann"].version == version


@pytest.mark.parametrize(("down", "left"), [(6, 15), (60, 60), (5000, 24 * 60)])
def test_the_site_stays_open_for_as_long_as_it_was_down(first, down, left):
    go_down(minutes(-down))
    uptime.beat()
    assert minutes_left(rows(first)["Ann"].deadline) == pytest.approx(left, abs=3)


@pytest.mark.parametrize("due", [-61, 90])
def test_a_deadline_before_the_outage_or_long_after_it_stays(first, organiser, due):
    Assignment.objects.update(deadline=(deadline := minutes(due)))
    go_down(minutes(-60))
    uptime.beat()
    assert rows(first)["Ann"].deadline == deadline
    assert not organiser.notices.exists()


def test_an_extension_moves_and_other_students_grades_stay(first, contest, ann):
    enrol(contest, "Bob")
    Assignment.objects.update(deadline=minutes(-90))
    assignments.extend(first, ann.studies.get(), minutes(-5))
    go_down(minutes(-60))
    scheduler.sweep()
    uptime.beat()
    assert rows(first)["Ann"].deadline > minutes(55)
    assert rows(first)["Bob"].final


def test_the_teacher_and_the_students_are_told(first, organiser, ann):
    ann.notices.all().delete()
    go_down(minutes(-60))
    uptime.beat()
    assert "The site was down" in organiser.notices.get().subject
    assert "is due" in ann.notices.get().subject


def test_the_contests_own_deadline_moves_too(contest):
    contests.change(contest, deadline=minutes(-5))
    go_down(minutes(-60))
    uptime.beat()
    assert Contest.of(contest).deadline > minutes(55)
