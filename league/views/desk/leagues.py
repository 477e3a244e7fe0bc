"""Starting a club, and its settings."""

from datetime import date
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import dateformat
from django.views.decorators.http import require_POST

from accounts.models import User
from core.text import folded
from games.descriptions import rules_in_words, variants_in_words
from league import access, events, leagues, members
from league.models import Fixture, League
from league.results import scopes
from league.results.previews import Change
from league.views.confirmation import confirm
from league.views.desk import kept_hands
from league.views.desk.forms import LeagueForm, NameForm, StartForm
from league.views.desk.rules_form import RulesForm
from league.views.shortcuts import (
    chosen,
    errors_as_messages,
    errors_on_form,
    form_page,
    league_page,
    organised_league,
    signed_in,
)


def club_night(day: date) -> str:
    return f"Club night, {dateformat.format(day, 'j F')}"


def back_to(league: League) -> dict[str, Any]:
    return {"back": league, "back_url": reverse("desk:league", args=[league.slug])}


@login_required
def start(request: HttpRequest) -> HttpResponse:
    form, user = StartForm(request.POST or None), signed_in(request)
    if form.is_valid():
        given = {name: form.cleaned_data[name] for name in ("name", "public", "time_zone", *events.LENGTH)}
        with errors_on_form(form), transaction.atomic():
            names = form.cleaned_data["members"]
            league = leagues.create_league(organiser=user, **given, **form.settings)
            members.add_pasted(league, names.reading)
            messages.success(request, f"{league} is started. {names.summary if names else ''}".strip())
            match form.cleaned_data["occasion"]:
                case StartForm.Occasion.LATER:
                    return redirect("desk:new_event", league.slug)
                case StartForm.Occasion.IMPORT:
                    return redirect("sheets:import", league.slug)
            return redirect("desk:event", events.create_event(league, club_night(league.today())).pk)
    return form_page(request, "Start a club", form, "Start the club")


def rules(request: HttpRequest, slug: str) -> HttpResponse:
    league = get_object_or_404(access.leagues(request), slug=slug)
    lengths = [event.length for event in access.events(request).filter(season=league.current_season())]
    words = rules_in_words(league.rules) | variants_in_words([league.length, *lengths])
    return league_page(request, league, "desk/rules.html", {"tab": "rules", "words": words})


@login_required
def manage(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    season, own = league.current_season(), access.events(request).filter(season__league=league)
    context = {
        "tab": "manage",
        "season": season,
        "events": [*own.unfinished().soonest_first()[:60], *own.finished()[:20]],
        "disputes": Fixture.objects.filter(event__season__league=league).exclude(disputed_by=None).for_display(),
        "kept_cases": kept_hands.cases(request, league.kept_hands.waiting()),
        "claims": league.players.exclude(claimed_by=None).select_related("claimed_by"),
    }
    return league_page(request, league, "desk/league.html", context)


@login_required
def settings(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    form = LeagueForm(request.POST or None, instance=league)
    if form.is_valid():
        with errors_on_form(form):
            write = partial(leagues.change_league, league, **form.cleaned_data)
            confirm(request, "Change the settings", Change(write, scopes.of_league(league)))
            messages.success(request, "Saved. Finished events keep their points and tiebreaks.")
            return redirect("desk:league", slug)
    return form_page(request, "Settings", form, **back_to(league))


@login_required
def house_rules(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    form = RulesForm(
        request.POST or None, house_rules=league.house_rules, for_bots=league.of_bots, initial={"preset": league.preset}
    )
    if form.is_valid():
        with errors_on_form(form):
            leagues.change_league(league, **form.settings)
            messages.success(request, "Saved. A match that has begun keeps the rules that it began with.")
            return redirect("desk:rules", slug)
    return form_page(request, "House rules", form, **back_to(league))


@login_required
@require_POST
def organisers(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    with errors_as_messages(request):
        if "dismiss" in request.POST:
            leagues.dismiss(league, leaver := chosen(request, "dismiss", league.organisers.all()))
            messages.success(request, f"{leaver} no longer organises {league}.")
        else:
            form = NameForm(request.POST)
            user = User.objects.named(form.cleaned_data["name"]) if form.is_valid() else None
            if not user or not user.is_active:
                raise ValidationError(
                    f"No account has that name, “{request.POST.get('name', '')[:150]}”. Ask them to sign up first."
                )
            leagues.appoint(league, user)
            messages.success(request, f"{user} now organises {league}.")
    return redirect("desk:league", slug) if access.organises(request, league) else redirect("home")


@login_required
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    form = forms.Form(request.POST if request.method == "POST" else None)
    if not league.sample:
        form.fields["name"] = forms.CharField(label=f"Type “{league}” to confirm")
    if form.is_valid():
        if league.sample or folded(form.cleaned_data["name"]) == folded(league.name):
            leagues.delete_league(league)
            messages.success(request, f"{league} has been deleted.")
            return redirect("home")
        form.add_error("name", "That is not its name.")
    lede = "Every result goes with it, for good. Export it first if you may want it."
    return form_page(request, f"Delete {league}", form, "Delete it", lede=lede, danger=True, **back_to(league))
