"""Sections, divisions and play-offs at the desk."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from league import divisions, leagues, playoffs
from league.draw import entries, sections
from league.models import Event, Player, Season
from league.results import scopes
from league.results.previews import Change
from league.standings import cuts
from league.views.confirmation import confirm
from league.views.desk.forms import DivisionsForm, NameForm
from league.views.desk.leagues import back_to
from league.views.shortcuts import errors_on_form, number, numbers, organised_event, organised_league


class PlacesForm(forms.Form):
    """A section or division for each player. Only the changes are saved, so that two people can edit at once."""

    def __init__(self, data: Any, names: Sequence[str], now: Mapping[Player, int]) -> None:
        super().__init__(data)
        self.players = {f"player-{player.pk}": player for player in sorted(now, key=now.__getitem__)}
        for name, player in self.players.items():
            self.fields[name] = place_field(player, names, now[player])
            self.fields[name].show_hidden_initial = True

    @property
    def changes(self) -> dict[Player, int]:
        return {self.players[name]: self.cleaned_data[name] for name in self.changed_data if self.cleaned_data[name]}


def place_field(player: Player, names: Sequence[str], initial: int, help_text: str = "") -> forms.Field:
    choices = list(enumerate(names, start=1))
    return forms.TypedChoiceField(
        label=player.name, choices=choices, coerce=int, initial=initial, required=False, help_text=help_text
    )


def ask_about_moves(form: forms.Form, season: Season) -> dict[str, Player]:
    """Add a field for each player who is proposed for promotion or relegation, and return the players by field."""
    asked = {}
    for move in divisions.proposal(season):
        way = "up" if move.to < move.division else "down"
        why = f"Level with others for the last place {way}. Choose." if move.tied else f"Goes {way}."
        asked[name := f"player-{move.player.pk}"] = move.player
        form.fields[name] = place_field(
            move.player, season.division_names, move.proposed, f"In division {move.division}. {why}"
        )
    return asked


@login_required
def event_sections(request: HttpRequest, pk: int) -> HttpResponse:
    event = organised_event(request, pk)
    assigned = sections.by_player(event)
    players: Iterable[Player] = event.league.players.filter(entries__event=event, entries__withdrawn=False)
    form = PlacesForm(
        request.POST or None, event.section_names, {p: assigned[p.pk] for p in players if p.pk in assigned}
    )
    if form.is_valid():
        with errors_on_form(form):
            write = partial(entries.move, event, form.changes)
            confirm(request, "Change the sections", Change(write, scopes.of_event(event)))
            messages.success(request, "The sections are saved.")
            return redirect("desk:event", pk)
    lede = "A player can be moved until they have been paired. Anyone who comes later joins the smallest section."
    context = {"title": "Sections", "form": form, "button": "Save", "lede": lede, "back": event}
    return render(request, "desk/places.html", {**context, "back_url": reverse("desk:event", args=[pk])})


@login_required
def season_divisions(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    season = league.current_season()
    form = PlacesForm(
        request.POST or None, season.division_names, divisions.members(season) if season.divisions > 1 else {}
    )
    counts = DivisionsForm(request.POST or None, instance=season)
    if form.is_valid() and counts.is_valid():
        resized = {name: value for name, value in counts.cleaned_data.items() if value != getattr(season, name)}

        @transaction.atomic
        def write() -> None:
            if form.changes:
                divisions.place(season, form.changes)
            if resized:
                leagues.change_season(season, **resized)

        with errors_on_form(form):
            confirm(request, "Change the divisions", Change(write, scopes.of_season(season)))
            if resized.get("divisions", 1) > 1:
                messages.success(request, f"There are {season.divisions} divisions. Now say who is in which.")
                return redirect("desk:divisions", slug)
            messages.success(request, "Saved. Events that have been paired keep their sections.")
            return redirect("desk:league", slug)
    lede = "New members start in the lowest. A player who is moved takes their points with them."
    context = {"title": f"Divisions of season {season}", "form": form, "button": "Save", "lede": lede}
    return render(request, "desk/places.html", {**context, "counts": counts, **back_to(league)})


class PlayoffForm(NameForm):
    format = forms.ChoiceField(choices=Event.PLAYOFF_FORMATS, required=False)
    third_place = forms.BooleanField(label="In a knockout, play for third place", label_suffix="", required=False)


@login_required
def playoff(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    event = Event.objects.filter(season__league=league, pk=number(request, "event") or 0).first()
    source: Event | Season = event or league.current_season()
    lines: list[cuts.Cut] = []
    seats = (
        number(request, "seats")
        or (event and (event.qualifiers or (event.sections > 1 and 2)))
        or league.current_season().playoff_seats
        or 4
    )
    planned = {"format": event.playoff_format, "third_place": event.third_place} if event else {}
    form = PlayoffForm(request.POST or None, initial={"name": "Play-off", **planned})
    preview = NameForm({"name": "-"})  # Collects the errors while nothing has been posted.
    with errors_on_form(form if form.is_bound else preview):
        lines = cuts.cuts(source, seats)
        if form.is_valid():
            ticked = set(numbers(request, "players"))
            players = [row.player for cut in lines for row in cut.rows if row.player.pk in ticked]
            given = {name: value for name, value in form.cleaned_data.items() if value != ""}
            made = playoffs.create_playoff(source, seats, players=players, **given)
            messages.success(request, f"{made} is seeded, with {len(players)} players.")
            return redirect("desk:event", made.pk)
    context = {
        "form": form,
        "cut_errors": preview.non_field_errors(),
        "cuts": lines,
        "seats": seats,
        "event": event,
        "source": source,
    }
    return render(request, "desk/playoff.html", {**context, **back_to(league)})
