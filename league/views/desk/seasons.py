"""Pages that change or close a season, and create, change or delete its events."""

from functools import partial

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from league import access, deletion, events, leagues, repeats, seasons
from league.results import scopes
from league.results.previews import Change
from league.views.confirmation import confirm
from league.views.desk.forms import EventForm, NameForm, RepeatForm, SeasonForm
from league.views.desk.leagues import back_to, tonight
from league.views.desk.rules_form import RulesForm
from league.views.desk.stages import ask_about_moves
from league.views.shortcuts import (
    errors_as_messages,
    errors_on_form,
    form_page,
    organised_event,
    organised_league,
    signed_in,
)


@login_required
def season(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    form = SeasonForm(request.POST or None, instance=league.current_season())
    if form.is_valid():
        with errors_on_form(form):
            write = partial(leagues.change_season, form.instance, **form.cleaned_data)
            confirm(request, "Change how the season adds up", Change(write, scopes.of_season(form.instance)))
            if "divisions" in form.changed_data and form.instance.divisions > 1:
                return redirect("desk:divisions", slug)
            return redirect(form.instance)
    return form_page(request, "How the season adds up", form, **back_to(league))


@login_required
def roll_over(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    form = NameForm(request.POST or None, initial={"name": leagues.next_season_name(league)})
    asked = ask_about_moves(form, league.current_season())
    if form.is_valid():
        with errors_on_form(form):
            moves = {player: form.cleaned_data[name] for name, player in asked.items() if form.cleaned_data[name]}
            write = partial(leagues.roll_over, league, form.cleaned_data["name"], moves=moves, by=signed_in(request))
            change = Change(write, scopes.of_closing(league), seasons.closing_effects(league.current_season()))
            confirm(request, "Start a new season", change)
            messages.success(request, f"Season {league.current_season()} has begun.")
            return redirect("desk:league", slug)
    lede = f"Season {league.current_season()} closes, and its table stays as it is. Members and ratings carry on."
    return form_page(request, "Start a new season", form, "Start it", lede=lede, **back_to(league))


@login_required
def reopen_season(request: HttpRequest, pk: int) -> HttpResponse:
    season = get_object_or_404(access.seasons(request), pk=pk)
    access.require_organiser(request, league := season.league)
    if not season.closed:
        return redirect(season)
    form = forms.Form(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with errors_on_form(form):
            write = partial(seasons.make_current, season, by=signed_in(request))
            running = seasons.closing_effects(league.current_season())
            confirm(request, f"Make {season} the current season", Change(write, scopes.of_reopening(season), running))
            messages.success(request, f"{season} is the current season.")
            return redirect(season)
    lede = (
        f"Season {league.current_season()} closes, and new events go into {season}. "
        "Its table will follow today's tiebreaks, and rank guests who have joined since."
    )
    return form_page(
        request, f"Make {season} the current season", form, "Make it current", lede=lede, **back_to(league)
    )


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


@login_required
def new_event(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    initial = {name: getattr(league, name) for name in events.INHERITED}
    initial |= {"name": "Tournament" if league.of_bots else tonight(league), "date": league.today()}
    initial["by_division"] = True
    form = EventForm(request.POST or None, league=league, initial=initial)
    if form.is_valid():
        with errors_on_form(form):
            return redirect("desk:event", events.create_event(league, **form.cleaned_data).pk)
    return render(
        request,
        "desk/event_form.html",
        {"title": "A new event", "form": form, "button": "Open its desk", **back_to(league)},
    )


@login_required
def event_settings(request: HttpRequest, pk: int) -> HttpResponse:
    event = organised_event(request, pk)
    form = EventForm(request.POST or None, league=event.league, instance=event)
    if form.is_valid():
        with errors_on_form(form):
            write = partial(events.change_event, event, **form.cleaned_data)
            confirm(request, "Change the settings", Change(write, scopes.of_event(event)))
            return redirect("desk:event", pk)
    context = {"title": "Settings", "form": form, "button": "Save", "back": event}
    return render(request, "desk/event_form.html", {**context, "back_url": reverse("desk:event", args=[pk])})


@login_required
def repeat_event(request: HttpRequest, pk: int) -> HttpResponse:
    event, form = organised_event(request, pk), RepeatForm(request.POST or None)
    if form.is_valid():
        with errors_on_form(form):
            count = len(repeats.repeat_weekly(event, form.cleaned_data["until"]))
            added = f"{count} event{pluralize(count, ' has,s have')} been added."
            messages.success(request, added if count else "Each of those weeks has its event already.")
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
        inherited=event.league.rules,
        initial={"preset": event.preset},
    )
    if form.is_valid():
        with errors_on_form(form):
            events.change_event(event, **form.settings)
            messages.success(request, "Saved. A match that has begun keeps the rules that it began with.")
            return redirect("desk:event", pk)
    lede = "Answer only what differs in this event."
    return form_page(request, "Its own rules", form, lede=lede, back=event, back_url=reverse("desk:event", args=[pk]))
