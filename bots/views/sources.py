"""The zip of a class's sources, for an event or an assignment."""

import tempfile
from collections.abc import Iterator
from functools import partial
from wsgiref.util import FileWrapper

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404

from accounts.authentication import token_or_login_required
from bots import access
from bots.courses import sources
from bots.courses.grades import Grades
from bots.models import Assignment
from bots.views.contests import graded_event
from core.spreadsheets import file_name
from jobs import downloads
from jobs.deferred import Progress
from league.models import Event

MOST_SOURCE_AT_ONCE = 10 * 2**20
"""So many bytes take about a second to pack."""


@token_or_login_required
def of_event(request: HttpRequest, pk: int) -> HttpResponseBase:
    sheet = Grades(graded_event(request, pk))
    return _respond(request, sheet.title("sources"), sheet.sources().size, event=pk)


@token_or_login_required
def of_assignment(request: HttpRequest, pk: int) -> HttpResponseBase:
    assignment = get_object_or_404(access.assignments(request), pk=pk)
    access.require_staff(request, assignment.league)
    return _respond(request, f"{assignment} sources", sources.of_assignment(assignment).size, assignment=pk)


def _respond(request: HttpRequest, title: str, size: int, **which: int) -> HttpResponseBase:
    filename, large = file_name(title, "zip"), size > MOST_SOURCE_AT_ONCE
    return downloads.respond(request, write, which, filename=filename, content_type="application/zip", large=large)


def write(progress: Progress, event: int = 0, assignment: int = 0) -> Iterator[bytes]:
    if event:
        found = Grades(Event.objects.get(pk=event)).sources()
    else:
        found = sources.of_assignment(Assignment.objects.get(pk=assignment))
    with tempfile.TemporaryFile() as file:
        found.write(file, partial(progress.report, "Packing the bots"))
        file.seek(0)
        yield from FileWrapper(file)
