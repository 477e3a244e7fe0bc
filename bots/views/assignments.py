"""Assignments and the gradebook, for a contest's staff and for its students."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone

from accounts.authentication import token_or_login_required
from bots import access
from bots.courses import assignments
from bots.courses.gradebook import SHAPES, Gradebook
from bots.courses.marksheets import Course, Marksheet
from bots.models import Assignment, Contest, Student
from bots.views.assignment_forms import AssignmentForm, ExtensionForm, OverrideForm, marks_formset
from core.spreadsheets import download
from league import access as league_access
from league.models import League
from league.views.shortcuts import errors_on_form, form_page, league_page, signed_in


def _staffed_league(request: HttpRequest, slug: str) -> League:
    league = get_object_or_404(access.leagues_to_enter(request), slug=slug)
    access.require_staff(request, league)
    return league


def _organised_assignment(request: HttpRequest, pk: int) -> Assignment:
    found = get_object_or_404(access.assignments(request), pk=pk)
    league_access.require_organiser(request, found.league)
    return found


def assignment(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(access.assignments(request), pk=pk)
    league, staff = shown.league, access.is_staff(request, shown.league)
    context: dict[str, object] = {"assignment": shown, "contest": Contest.of(league), "staff": staff}
    context["marks"] = shown.marks.select_related("opponent__bot")
    if staff:
        context["rows"] = Marksheet(shown).rows
    elif student := access.own_place(request, league):
        context |= _grade_context(request, Marksheet(shown, Course(league, student)), student)
    return league_page(request, league, "bots/assignment.html", context)


def _grade_context(request: HttpRequest, sheet: Marksheet, student: Student) -> dict[str, object]:
    row = sheet.row_of(student)
    seen = access.duels(request).filter(pk__in=[result.duel.pk for result in row.results])
    return {"row": row, "seen": set(seen.values_list("pk", flat=True)), "open": row.deadline > timezone.now()}


@login_required
def new(request: HttpRequest, slug: str) -> HttpResponse:
    league = _staffed_league(request, slug)
    league_access.require_organiser(request, league)
    return _edit(request, league, None)


@login_required
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    shown = _organised_assignment(request, pk)
    return _edit(request, shown.league, shown)


def _edit(request: HttpRequest, league: League, shown: Assignment | None) -> HttpResponse:
    form = AssignmentForm(request.POST or None, league=league, instance=shown)
    rows = marks_formset(request.POST or None, shown, assignments.yardsticks(signed_in(request), league))
    if form.is_valid() and rows.is_valid():
        values = form.cleaned_data | {"marks": [row.cleaned_data for row in rows if row.cleaned_data]}
        with errors_on_form(form):
            saved = assignments.change(shown, **values) if shown else assignments.create(league, **values)
            messages.success(request, f"{saved} is saved.")
            return redirect(saved)
    context = {"form": form, "rows": rows, "assignment": shown, "button": "Save", "back": shown or Contest.of(league)}
    context["title"] = f"Change {shown}" if shown else "Set an assignment"
    return render(request, "bots/assignment_form.html", context)


@login_required
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    shown = _organised_assignment(request, pk)
    form = forms.Form(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_on_form(form):
            assignments.delete(shown)
            messages.success(request, f"{shown} has been deleted.")
            return redirect("bots:contest", shown.league.slug)
    lede = "Its grades, games, extensions and overrides are deleted for good. The students' bots stay."
    return form_page(request, f"Delete {shown}", form, "Delete it", lede=lede, danger=True, back=shown)


@login_required
def grade(request: HttpRequest, pk: int, student: int) -> HttpResponse:
    """One student's grade, with the forms for an extension and an override."""
    shown = get_object_or_404(access.assignments(request), pk=pk)
    league, action = shown.league, request.POST.get("action")
    access.require_staff(request, league)
    place = get_object_or_404(access.students(request), pk=student, league=league)
    sheet = Marksheet(shown, Course(league, place))
    until = deadline if (deadline := sheet.deadline(place)) > shown.deadline else None
    extension = ExtensionForm(request.POST if action == "extend" else None, league=league, initial={"until": until})
    override = OverrideForm(request.POST if action == "override" else None)
    if override.is_bound:
        league_access.require_organiser(request, league)
    here = reverse("bots:grade", args=[pk, student])
    if extension.is_valid():
        with errors_on_form(extension):
            assignments.extend(shown, place, **extension.cleaned_data)
            messages.success(request, "The deadline is saved.")
            return redirect(here)
    elif override.is_valid():
        with errors_on_form(override):
            assignments.override(shown, place, **override.cleaned_data, by=signed_in(request))
            messages.success(request, "The grade is saved.")
            return redirect(here)
    context: dict[str, object] = {"assignment": shown, "contest": sheet.course.contest, "staff": True}
    context |= {"extension": extension, "override": override, **_grade_context(request, sheet, place)}
    version = sheet.row_of(place).version
    context["source"] = version and version.file_id and access.may_read_source(request, version)
    return league_page(request, league, "bots/grade.html", context)


@login_required
def gradebook(request: HttpRequest, slug: str) -> HttpResponse:
    league = _staffed_league(request, slug)
    return league_page(request, league, "bots/gradebook.html", {"book": Gradebook(league)})


@token_or_login_required
def download_gradebook(request: HttpRequest, slug: str, shape: str, extension: str) -> HttpResponseBase:
    league = _staffed_league(request, slug)
    if shape not in SHAPES:
        raise Http404
    return download(f"{league} {shape}", extension, *SHAPES[shape](Gradebook(league)))
