"""A teacher's pages: the contest, the plan of an event, its controls and its grades."""

from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.authentication import token_or_login_required
from bots import access
from bots.competitions import estimates, quotas, tournaments
from bots.competitions.entries import Lineup, enter, house_bots
from bots.courses import class_lists, contests, integrity, roster
from bots.courses.grades import Grades
from bots.models import Contest, Entrant, Student
from bots.views.forms import AssistantForm, ContestForm, ExtensionForm, NewContestForm, PlanForm, RosterForm
from core.http import public_url
from core.spreadsheets import download
from jobs.models import Queue, Worker
from league import access as league_access
from league import events
from league.models import Event, League
from league.results import scopes
from league.results.previews import Change
from league.views.confirmation import confirm
from league.views.shortcuts import (
    chosen,
    errors_as_messages,
    errors_on_form,
    form_page,
    league_page,
    number,
    organised_event,
    organised_league,
    signed_in,
)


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


def _staffed_contest(request: HttpRequest, slug: str) -> Contest:
    league = get_object_or_404(access.leagues_to_enter(request), slug=slug)
    access.require_staff(request, league)
    return Contest.of(league)


def graded_event(request: HttpRequest, pk: int) -> Event:
    """An assistant gets the grades of a hidden event too."""
    staffed = Event.objects.filter(season__league__in=access.staffed_leagues(request))
    return staffed.filter(pk=pk).first() or _event(request, pk)


def _back(league: League) -> dict[str, Any]:
    return {"back": league, "back_url": reverse("bots:contest", args=[league.slug])}


@login_required
def start(request: HttpRequest) -> HttpResponse:
    if not quotas.may_start_contests(signed_in(request)):
        raise PermissionDenied(quotas.ADMINISTRATORS_ONLY)
    usual = Contest(admission=Contest.Admission.CODE, bots_per_author=1, house_networks=False).within_quotas()
    form = NewContestForm(request.POST or None, instance=usual)
    if form.is_valid():
        with errors_on_form(form):
            league = contests.create(organiser=signed_in(request), **form.cleaned_data)
            messages.success(request, f"{league} is started.")
            return redirect("bots:contest", league.slug)
    return form_page(request, "Start a contest for bots", form, "Start it", lede="You can change all of this later.")


@token_or_login_required
def contest(request: HttpRequest, slug: str) -> HttpResponse:
    shown = _staffed_contest(request, slug)
    league, action = shown.league, request.POST.get("action")
    if action and action != "extend":
        league_access.require_organiser(request, league)
    shown = shown if shown.pk else contests.change(league)
    forms = {
        "roster": RosterForm(request.POST, request.FILES) if action == "roster" else RosterForm(),
        "extension": ExtensionForm(request.POST if action == "extend" else None, contest=shown),
        "assistant": AssistantForm(request.POST if action == "appoint" else None),
    }
    form = next((form for form in forms.values() if form.is_bound), None)
    if action and (form is None or form.is_valid()):
        with errors_on_form(form) if form else errors_as_messages(request):
            messages.success(request, _act(request, shown, action, form.cleaned_data if form else {}))
        if not (form and form.errors):
            return redirect(shown)
    counting = Lineup(league).by_student()
    students = list(Student.objects.enrolled().filter(league=league).select_related("user"))
    awaited = any(not (student.user or student.account_deleted) for student in students)
    context = {"tab": "manage", "contest": shown, **forms}
    context |= {
        "students": [(student, counting[student.pk]) for student in students],
        "awaited": awaited,
        "strays": [student for student in students if student.self_made] if awaited else [],
        "events": Event.objects.filter(season__league=league),
        "house": house_bots().exclude(pk__in=Entrant.objects.filter(player__league=league).values("bot")),
        "likenesses": integrity.in_league(league),
        "join": public_url(request, reverse("bots:join")),
    }
    return league_page(request, league, "bots/contest.html", context)


def _act(request: HttpRequest, contest: Contest, action: str, given: dict[str, Any]) -> str:
    """Do what one of the contest page's forms asks, and say what was done."""
    league = contest.league
    match action:
        case "roster":
            return class_lists.add(league, given["given"])
        case "extend":
            roster.extend(student := given["student"], until := given["until"])
            who = f"{student}, with the rest of {student.team}," if student.team else student
            return f"{who} has until {contest.local(until)}." if until else f"{student} has no extension."
        case "appoint":
            contests.appoint_assistant(league, given["username"])
            return f"{given['username']} is an assistant."
        case "dismiss":
            contests.dismiss_assistant(league, user := chosen(request, "user", contest.assistants.all()))
            return f"{user} is no longer an assistant."
        case "house":
            enter(bot := chosen(request, "bot", house_bots()), league)
            return f"{bot} is in the contest."
        case "renew_code":
            contests.renew_code(league)
            return "The old link no longer works. Those who joined by it stay."
    raise ValidationError("The page was out of date. Try again.")


@token_or_login_required
def download_roster(request: HttpRequest, slug: str, extension: str) -> HttpResponseBase:
    league = _staffed_contest(request, slug).league
    return download(f"{league} roster", extension, class_lists.HEADINGS, class_lists.rows(league))


@login_required
def settings(request: HttpRequest, slug: str) -> HttpResponse:
    shown = _contest(request, slug)
    form = ContestForm(request.POST or None, instance=shown)
    if form.is_valid():
        with errors_on_form(form):
            changed = contests.change(shown.league, **form.cleaned_data)
            messages.success(request, "The contest's settings are saved.")
            return redirect(changed)
    return form_page(request, "Admission, deadline and limits", form, **_back(shown.league))


@login_required
def plan(request: HttpRequest, slug: str) -> HttpResponse:
    shown, house = _contest(request, slug), house_bots()
    league, typed = shown.league, None
    if "estimate" in request.POST:  # Nothing is started, and what was typed stays.
        typed = {**request.POST.dict(), "yardsticks": request.POST.getlist("yardsticks")}
    form = PlanForm(None if typed else request.POST or None, house=house, initial=typed)
    if form.is_valid():
        format, games = form.cleaned_data.pop("size").split()
        with errors_on_form(form):
            event = tournaments.launch(league, format=format, length_count=int(games), **form.cleaned_data)
            messages.success(request, f"{event} has begun.")
            return redirect(event)
    ticked = [bot for bot in house if str(bot.pk) in (request.POST or request.GET).getlist("yardsticks")]
    field, minutes = estimates.Field(league, ticked), min(number(request, "minutes") or 120, 100_000)
    sizes = [(size, size.duration <= timedelta(minutes=minutes)) for size in field.sizes()]
    best = estimates.recommended([size for size, _ in sizes], timedelta(minutes=minutes))
    now = timezone.now()
    extended = list(league.students.filter(extension__gt=max(shown.deadline, now))) if shown.deadline else []
    context = {
        "form": form,
        "field": field,
        "minutes": minutes,
        "sizes": sizes,
        "recommended": best,
        "chosen": form["size"].value() or (best and best.choice),
        "slots": Worker.objects.slots(Queue.Name.MATCHES),
        "contest": shown,
        "early": shown.deadline and shown.deadline > now,
        "extended": extended,
    }
    return render(request, "bots/plan.html", context | _back(league))


@login_required
@require_POST
def control(request: HttpRequest, pk: int) -> HttpResponse:
    event, action = _event(request, pk), request.POST.get("action")
    with errors_as_messages(request):
        if action == "start":
            tournaments.start(event)
            messages.success(request, f"{event} has begun.")
        elif action in ("pause", "resume"):
            tournaments.pause(event, paused=action == "pause")
            messages.success(request, f"{event} is {action}d.")
        elif action == "cancel":
            write, scope = (
                partial(tournaments.cancel, event, by=signed_in(request)),
                scopes.of_ending(event.league, [event]),
            )
            change = Change(write, scope, ["Matches that are over stand, and the others become void."])
            confirm(request, f"Cancel the rest of {event}", change, back_url=event.get_absolute_url())
            messages.success(request, f"The rest of {event} is cancelled.")
        elif action == "reveal":
            scope = scopes.of_tables(event.league, [event, *event.playoffs.all()])
            change = Change(partial(events.change_event, event, hidden=False), scope)
            confirm(request, f"Reveal {event}", change, back_url=event.get_absolute_url())
            messages.success(request, f"{event} is revealed.")
    return redirect(event)


@token_or_login_required
def grades(request: HttpRequest, pk: int, extension: str) -> HttpResponseBase:
    sheet = Grades(graded_event(request, pk))
    return download(sheet.title("grades"), extension, sheet.headings, sheet.rows())
