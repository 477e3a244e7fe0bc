"""A teacher's pages, and a student's way in."""

import tempfile
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from accounts.addresses import client_address, public_url
from bots import tasks
from bots.competitions import contests, entering, estimates, tournaments
from bots.competitions.grades import Grades
from bots.models import Contest, Entrant, Queue, Worker
from bots.pages.forms import ContestForm, ExtensionForm, JoinForm, NewContestForm, PlanForm, RosterForm
from league import events
from league.links import WRONG_CODES
from league.models import Event, League
from league.pages.frame import form_page, league_page
from league.pages.refusals import refusals_on, refusals_shown
from league.pages.requests import chosen, number, organised_event, organised_league, signed_in
from league.spreadsheets import download
from wakeups.sending import wake


def _contest(request: HttpRequest, slug: str) -> Contest:
    league = organised_league(request, slug)
    if not league.of_bots:
        raise Http404
    return Contest.of(league)


def _event(request: HttpRequest, pk: int) -> Event:
    event = organised_event(request, pk)
    if not event.league.of_bots:
        raise Http404
    return event


def _back(league: League) -> dict[str, Any]:
    return {"back": league, "back_url": reverse("bots:contest", args=[league.slug])}


@login_required
def start(request: HttpRequest) -> HttpResponse:
    usual = Contest(admission=Contest.Admission.CODE, bots_per_author=1)
    form = NewContestForm(request.POST or None, instance=usual)
    if form.is_valid():
        with refusals_on(form):
            return redirect("bots:contest", contests.create(organiser=signed_in(request), **form.cleaned_data).slug)
    return form_page(request, "Start a contest for bots", form, "Start it", lede="You can change all of this later.")


@login_required
def contest(request: HttpRequest, slug: str) -> HttpResponse:
    shown = _contest(request, slug)
    league, action = shown.league, request.POST.get("action")
    shown = shown if shown.pk else contests.change(league)
    roster = RosterForm(request.POST if action == "roster" else None)
    extension = ExtensionForm(request.POST if action == "extend" else None, contest=shown)
    with refusals_shown(request):
        if roster.is_valid():
            messages.success(request, f"Added {len(contests.add_students(league, roster.cleaned_data['students']))}.")
        elif extension.is_valid():
            contests.extend(**extension.cleaned_data)
        elif action == "house":
            entering.enter(chosen(request, "bot", entering.house_bots()), league)
        if action and not (roster.errors or extension.errors):
            return redirect(shown)
    lineup = entering.Lineup(league).versions.values()
    students = [
        (student, [version for version in lineup if student.user_id and version.bot.owner_id == student.user_id])
        for student in league.students.select_related("user")
    ]
    context = {"tab": "manage", "contest": shown, "roster": roster, "extension": extension, "students": students}
    context |= {
        "events": Event.objects.filter(season__league=league),
        "house": entering.house_bots().exclude(pk__in=Entrant.objects.filter(player__league=league).values("bot")),
        "join": public_url(request, reverse("bots:join")),
    }
    return league_page(request, league, "bots/contest.html", context)


@login_required
def settings(request: HttpRequest, slug: str) -> HttpResponse:
    shown = _contest(request, slug)
    form = ContestForm(request.POST or None, instance=shown)
    if form.is_valid():
        with refusals_on(form):
            return redirect(contests.change(shown.league, **form.cleaned_data))
    return form_page(request, "Admission, deadline and limits", form, **_back(shown.league))


@login_required
def plan(request: HttpRequest, slug: str) -> HttpResponse:
    league = _contest(request, slug).league
    form = PlanForm(request.POST or None, house=entering.house_bots())
    if form.is_valid():
        format, games = form.cleaned_data.pop("size").split()
        with refusals_on(form):
            twin = Event.objects.filter(season__league=league, name=form.cleaned_data["name"], finished=False).first()
            event = twin or tournaments.launch(league, format=format, length_count=int(games), **form.cleaned_data)
            wake(tasks.sweep)
            return redirect(event)
    field, minutes = estimates.Field(league), min(number(request, "minutes") or 120, 100_000)
    sizes = [(size, size.duration <= timedelta(minutes=minutes)) for size in field.sizes()]
    context = {
        "form": form,
        "field": field,
        "minutes": minutes,
        "sizes": sizes,
        "slots": Worker.objects.slots(Queue.Name.MATCHES),
    }
    return render(
        request,
        "bots/plan.html",
        {**context, "best": next((size for size, fits in sizes if fits), None), **_back(league)},
    )


@login_required
@require_POST
def control(request: HttpRequest, pk: int) -> HttpResponse:
    event, action = _event(request, pk), request.POST.get("action")
    with refusals_shown(request):
        if action == "start":
            tournaments.start(event)
        elif action in ("pause", "resume"):
            tournaments.pause(event, paused=action == "pause")
        elif action == "cancel":
            tournaments.cancel(event, by=signed_in(request))
        elif action == "reveal":
            events.change_event(event, hidden=False)
        wake(tasks.sweep)
    return redirect(event)


@login_required
def grades(request: HttpRequest, pk: int, extension: str) -> HttpResponseBase:
    sheet = Grades(_event(request, pk))
    return download(f"{sheet.event} grades", extension, sheet.headings, sheet.rows())


@login_required
def sources(request: HttpRequest, pk: int) -> HttpResponseBase:
    event = _event(request, pk)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    Grades(event).write_sources(file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{slugify(event.name)}-sources.zip")


def join(request: HttpRequest) -> HttpResponse:
    form = JoinForm(request.POST or None, initial=request.GET.dict())
    if request.user.is_authenticated and form.is_valid():
        WRONG_CODES.check(client_address(request))
        try:
            league = contests.join(signed_in(request), form.cleaned_data["code"])
        except ValidationError as refusal:
            WRONG_CODES.spend(client_address(request))
            form.add_error("code", refusal)
        else:
            messages.success(request, f"You have joined {league}.")
            return redirect(f"{reverse('bots:upload')}?league={league.slug}")
    lede = "The contest's organisers will get the source of the bots that you enter in it."
    return render(request, "bots/join.html", {"title": "Join a contest", "form": form, "button": "Join", "lede": lede})
