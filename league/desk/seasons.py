"""A season's settings, its events, its play-off and its end."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from league import clubs, events
from league.desk.club import back_to, tonight
from league.desk.forms import EventForm, NameForm, SeasonForm
from league.draw import playoffs
from league.models import Event, Season
from league.pages.frame import form_page
from league.pages.refusals import refusals_on
from league.pages.requests import number, organised_event, organised_league


@login_required
def season(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    form = SeasonForm(request.POST or None, instance=league.current_season())
    if form.is_valid():
        with refusals_on(form):
            clubs.change_season(form.instance, **form.cleaned_data)
            return redirect(form.instance)
    return form_page(request, "How the season adds up", form, **back_to(league))


@login_required
def roll_over(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    form = NameForm(request.POST or None, initial={"name": clubs.next_season_name(league)})
    if form.is_valid():
        with refusals_on(form):
            messages.success(request, f"Season {clubs.roll_over(league, form.cleaned_data['name'])} has begun.")
            return redirect("desk:league", slug)
    lede = f"The events of season {league.current_season()} finish and its table stays. Members and ratings carry on."
    return form_page(request, "Start a new season", form, "Start it", lede=lede, **back_to(league))


@login_required
def new_event(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    initial = {name: getattr(league, name) for name in events.INHERITED}
    initial |= {"name": "Tournament" if league.of_bots else tonight(), "date": timezone.localdate()}
    form = EventForm(request.POST or None, league=league, initial=initial)
    if form.is_valid():
        with refusals_on(form):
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
        with refusals_on(form):
            events.change_event(event, **form.cleaned_data)
            return redirect("desk:event", pk)
    return form_page(request, "Settings", form, back=event, back_url=reverse("desk:event", args=[pk]))


@login_required
def playoff(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    event = Event.objects.filter(season__league=league, pk=number(request, "event") or 0).first()
    source: Event | Season = event or league.current_season()
    seats, cut = number(request, "seats") or 4, None
    form = NameForm(request.POST or None, initial={"name": "Play-off"})
    preview = NameForm({"name": "-"})  # Holds a refusal while nothing has been sent.
    with refusals_on(form if form.is_bound else preview):
        cut = playoffs.cut(source, seats)
        if form.is_valid():
            players = [row.player for row in cut.rows if str(row.player.pk) in request.POST.getlist("players")]
            return redirect(
                "desk:event", playoffs.create_playoff(source, seats, form.cleaned_data["name"], players=players).pk
            )
    context = {
        "form": form,
        "refusals": preview.non_field_errors(),
        "cut": cut,
        "seats": seats,
        "event": event,
        "source": source,
    }
    return render(request, "desk/playoff.html", {**context, **back_to(league)})
