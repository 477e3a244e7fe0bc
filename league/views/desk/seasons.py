"""Pages that change, close or reopen a season."""

from functools import partial

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from league import access, leagues, seasons
from league.results import scopes
from league.results.previews import Change
from league.views.confirmation import confirm
from league.views.desk.forms import NameForm, SeasonForm
from league.views.desk.leagues import back_to
from league.views.desk.stages import ask_about_moves
from league.views.shortcuts import (
    errors_on_form,
    form_page,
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
            messages.success(request, f"Season {form.instance} will {form.instance.method_in_words}.")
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
