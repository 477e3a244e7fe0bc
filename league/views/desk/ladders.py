"""A challenge ladder's starting order, as the desk and the admin take it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from core.text import folded, tidy
from league.draw import entries, lineup
from league.models import Event, Player
from league.names import listed, without_bullet
from league.views.desk.names_field import MAX_TEXT
from league.views.shortcuts import errors_on_form, organised_event


class StartingOrderField(forms.CharField):
    """A box with a name on each line. It cleans to the players, once it has been given its event."""

    def __init__(self) -> None:
        super().__init__(
            required=False,
            max_length=MAX_TEXT,
            widget=forms.Textarea(attrs={"rows": 12}),
            help_text="One name on each line, from the top of the ladder down. The lines may be numbered.",
        )

    def show(self, event: Event) -> None:
        players = event.league.players.in_bulk()
        self.league, self.players = event.league, list(players.values())
        self.initial = "\n".join(players[pk].name for pk in lineup.starting_order(event))

    def clean(self, value: Any) -> list[Player]:
        known = {folded(player.name): player for player in self.players} | {p.name: p for p in self.players}

        def find(line: str) -> Player | None:
            readings = (spelling for name in (line, without_bullet(line)) for spelling in (name, folded(name)))
            return next((known[reading] for reading in readings if reading in known), None)

        found = [(line, find(line)) for line in filter(None, map(tidy, super().clean(value).splitlines()))]
        if unknown := [f"“{line[:80]}”" for line, player in found if player is None]:
            raise ValidationError(
                f"{self.league} has nobody called {listed(unknown)}. Check the spelling, or add them as members first."
            )
        return [player for _, player in found if player]


@login_required
def starting_order(request: HttpRequest, pk: int) -> HttpResponse:
    event = organised_event(request, pk)
    form, field = forms.Form(request.POST or None), StartingOrderField()
    field.show(event)
    form.fields["names"] = field
    if form.is_valid():
        with errors_on_form(form):
            entries.set_starting_order(event, form.cleaned_data["names"])
            messages.success(request, "The starting order is saved.")
            return redirect("desk:event", pk)
    lede = "If your club already has a ladder, enter its order. Anyone else joins at the foot with their first win."
    if event.fixtures.numbered().exists():
        lede += " The results and drops so far are applied to this order, so give it as it was before them."
    context = {"title": "Starting order", "form": form, "button": "Save", "lede": lede, "back": event}
    return render(request, "layout/form.html", {**context, "back_url": reverse("desk:event", args=[pk])})
