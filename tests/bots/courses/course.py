"""A class for the tests of assignments."""

from datetime import timedelta

from django.utils import timezone
from rest_framework.test import APIClient

from accounts import tokens
from accounts.models import User
from bots.competitions import enrolment
from bots.courses import roster
from bots.courses.marksheets import Marksheet
from bots.models import Assignment
from tests.bots.leagues import work
from tests.kit.sources import source

CRASHES = source("raise RuntimeError('broken')")


def enrol(league, name, number="", email="", team=""):
    """An account that has taken its place on the roster."""
    [place] = enrolment.add_students(league, [(name, number, email, team)])
    roster.join(user := User.objects.create(username=name.lower(), email=f"{name.lower()}@example.org"), place.code)
    return user


def api_of(user):
    client = APIClient()
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {tokens.issue(user, 'script')}")
    return client


def tomorrow():
    return timezone.now() + timedelta(days=1)


def reach_deadline(assignment):
    """Have the deadline pass, as it would with time, and do the work that follows."""
    Assignment.objects.filter(pk=assignment.pk).update(deadline=timezone.now())
    work()
    assignment.refresh_from_db()


def end_extensions(assignment):
    assignment.extensions.update(until=timezone.now())
    work()
    assignment.refresh_from_db()


def rows(assignment):
    assignment.refresh_from_db()
    return {row.student.name: row for row in Marksheet(assignment).rows}


def points(assignment):
    return {name: (row.points, row.final) for name, row in rows(assignment).items()}
