"""Pages that create, change, repeat or delete an event."""

from datetime import date
from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from league import deletion, events, repeats
from league.models import Event
from league.results import scopes
from league.results.previews import Change
from league.views.confirmation import confirm
from league.views.desk.event_form import EventForm, RepeatForm, offered_formats
from league.views.desk.leagues import back_to, club_night
from league.views.desk.rules_form import RulesForm
from league.views.shortcuts import errors_as_messages, errors_on_form, form_page, organised_event, organised_league


def _format(request: HttpRequest, usual: str = "") -> str:
    return request.POST.get("format", request.GET.get("format", usual))


def _ask_for_format(request: HttpRequest, event: Event, back: dict[str, object]) -> HttpResponse:
    return render(request, "desk/formats.html", {"formats": offered_formats(event.league), **back})


def _repeat(event: Event, until: date | None, *, unannounced: bool = False) -> str:
    """Make any weekly copies, and say how many."""
    if not until:
        return ""
    if count := len(repeats.repeat_weekly(event, until, unannounced=unannounced)):
        return f"{count} weekly event{pluralize(count, ' has,s have')} been added."
    return "Each of those weeks has its event already."


@login_required
def new_event(request: HttpRequest, slug: str) -> HttpResponse:
    league, format = organised_league(request, slug), _format(request)
    season = league.current_season()
    blank = Event(season=season, date=league.today(), by_division=season.divisions > 1)
    if not (spec := offered_formats(league).get(format)):
        return _ask_for_format(request, blank, back_to(league))
    for name in events.INHERITED:
        setattr(blank, name, getattr(league, name))
    form = EventForm(request.POST or None, blank, format)
    form.fields["name"].required = False
    usual = "Tournament" if league.of_bots else "Club night, with its date" if spec.pairs_on_standings else spec.title
    form.fields["name"].widget.attrs["placeholder"] = usual
    if form.is_valid():
        given = dict(form.cleaned_data)
        until, nightly = given.pop("repeat_until", None), spec.pairs_on_standings and not league.of_bots
        given["name"] = given["name"] or (club_night(given["date"]) if nightly else usual)
        with errors_on_form(form), transaction.atomic():
            event = events.create_event(league, quietly=bool(until), **given)
            repeated = _repeat(event, until, unannounced=True)
            told = "The members have been told." if event.notices.exists() else ""
            messages.success(request, " ".join(filter(None, [f"{event} is set for {event.when}.", repeated, told])))
            return redirect("desk:event", event.pk)
    context = {"title": "A new event", "form": form, "button": "Create it", "spec": spec, "may_change_format": True}
    return render(request, "desk/event_form.html", context | back_to(league))


@login_required
def event_settings(request: HttpRequest, pk: int) -> HttpResponse:
    event = organised_event(request, pk)
    back, format = {"back": event, "back_url": reverse("desk:event", args=[pk])}, _format(request, event.format)
    if not (spec := event.format_spec if format == event.format else offered_formats(event.league).get(format)):
        return _ask_for_format(request, event, back)
    form = EventForm(request.POST or None, event, format)
    if form.is_valid():
        given = dict(form.cleaned_data)
        until = given.pop("repeat_until", None)

        @transaction.atomic
        def write() -> str:
            events.change_event(event, **given)
            return _repeat(event, until)

        with errors_on_form(form):
            repeated = confirm(request, "Change the settings", Change(write, scopes.of_event(event))).returned
            messages.success(request, f"The settings of {event} are saved. {repeated}".strip())
            return redirect("desk:event", pk)
    context = {"title": "Settings", "form": form, "button": "Save", "spec": spec, "event": event}
    context["may_change_format"] = not event.fixtures.released().exists()
    return render(request, "desk/event_form.html", context | back)


@login_required
def repeat_event(request: HttpRequest, pk: int) -> HttpResponse:
    event, form = organised_event(request, pk), RepeatForm(request.POST or None)
    if form.is_valid():
        with errors_on_form(form):
            messages.success(request, _repeat(event, form.cleaned_data["until"]))
            return redirect("desk:league", event.league.slug)
    lede = f"Each week after {event.when} gets a copy, at the same hour and with all of its settings as they are now."
    desk = reverse("desk:event", args=[pk])
    return form_page(request, "Repeat weekly", form, "Repeat it", lede=lede, back=event, back_url=desk)


@login_required
def event_rules(request: HttpRequest, pk: int) -> HttpResponse:
    event = organised_event(request, pk)
    form = RulesForm(
        request.POST or None,
        house_rules=event.house_rules,
        inherited=event.league,
        for_bots=event.league.of_bots,
        initial={"preset": event.preset},
    )
    if form.is_valid():
        with errors_on_form(form):
            events.change_event(event, **form.settings)
            messages.success(request, "Saved. A match that has begun keeps the rules that it began with.")
            return redirect("desk:event", pk)
    lede = "Answer only what differs in this event."
    return form_page(request, "Its own rules", form, lede=lede, back=event, back_url=reverse("desk:event", args=[pk]))


@login_required
def delete_event(request: HttpRequest, pk: int) -> HttpResponse:
    event, desk = organised_event(request, pk), reverse("desk:event", args=[pk])
    with errors_as_messages(request):
        events.check_deletable(event)
        warnings = [f"The event {event} goes for good.", *(f"It holds {each}." for each in deletion.summary(event))]
        if event.upcoming and event.notices.exists():
            warnings.append("It has been announced, and nobody is told that it goes. To tell them, cancel it instead.")
        change = Change(partial(events.delete_event, event), scopes.of_deleted_event(event), warnings)
        confirm(request, f"Delete {event}", change, back_url=desk)
        messages.success(request, f"{event} has been deleted.")
        return redirect("desk:league", event.league.slug)
    return redirect(desk)
