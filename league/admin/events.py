from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from league import events
from league.admin.base import BaseAdmin, BatchDeleteAdmin, for_each
from league.draw import entries, manual_pairings, partnerships, rounds
from league.models import Entry, Event, League, Round
from league.views.desk.forms import TiebreaksField


class EventForm(forms.ModelForm[Event]):
    class Meta:
        field_classes = {"tiebreaks": TiebreaksField}


class NewEventForm(forms.ModelForm[Event]):
    league = forms.ModelChoiceField(League.objects.all(), help_text="Match length, points and tiebreaks come from it.")
    everyone = forms.BooleanField(label="Enter all its players", required=False, initial=True)


def _enter_everyone(event: Event) -> None:
    entries.change_field(event, arriving=list(event.league.players.people().filter(active=True, guest=False)))


@admin.register(Event)
class EventAdmin(BatchDeleteAdmin[Event]):
    list_display = ["name", "league", "format", "date", "finished", "desk"]
    list_filter = ["season__league", "format", "finished"]
    list_select_related = ["season__league"]
    search_fields = ["name__plain_contains", "season__league__name__plain_contains"]
    actions = ["enter_everyone", "draw_partners", "schedule", "open_next_round", "finish", "reopen"]

    def get_form(self, request: HttpRequest, obj: Event | None = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, **kwargs, form=EventForm if obj else NewEventForm)

    def get_fields(self, request: HttpRequest, obj: Event | None = None) -> list[Any]:
        return list(events.EVENT_SETTINGS) if obj else ["league", "name", "format", "date", "partners", "everyone"]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Event:
        everyone = values.pop("everyone")
        event = events.create_event(**values)
        if everyone:
            _enter_everyone(event)
        return event

    def change(self, request: HttpRequest, row: Event, values: dict[str, Any]) -> None:
        if values.get("bye_points") == row.bye_points:  # Left alone, it follows a new format.
            del values["bye_points"]
        events.change_event(row, **values)

    def check_removable(self, row: Event) -> None:
        events.check_deletable(row)

    def remove(self, request: HttpRequest, row: Event) -> None:
        events.delete_event(row)

    def desk(self, event: Event) -> str:
        return format_html('<a href="{}">Open the desk</a>', reverse("desk:event", args=[event.pk]))

    @admin.action(description="Enter all the league's players", permissions=["change"])
    def enter_everyone(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, queryset, _enter_everyone)

    @admin.action(description="Draw partners", permissions=["change"])
    def draw_partners(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, queryset, partnerships.draw)

    @admin.action(description="Schedule the round robin", permissions=["change"])
    def schedule(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, queryset, rounds.schedule)

    @admin.action(description="Open the next round", permissions=["change"])
    def open_next_round(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, queryset, rounds.open_next_round)

    @admin.action(description="Finish", permissions=["change"])
    def finish(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, queryset, events.finish_event)

    @admin.action(description="Reopen", permissions=["change"])
    def reopen(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, queryset, events.reopen_event)


@admin.register(Entry)
class EntryAdmin(BaseAdmin[Entry]):
    list_display = ["player", "event", "seed", "section", "withdrawn", "won", "drawn", "lost"]
    list_filter = ["event__season__league", "withdrawn"]
    list_select_related = ["player", "event"]
    search_fields = ["player__name__plain_contains", "event__name__plain_contains"]
    autocomplete_fields = ["event", "player"]
    fields = ["event", "player"]
    actions = ["withdraw", "bring_back"]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Entry:
        return entries.enter(**values)

    def has_change_permission(self, request: HttpRequest, obj: Entry | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Entry | None = None) -> bool:
        return False

    @admin.action(description="Withdraw", permissions=["change"])
    def withdraw(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        for_each(request, queryset, lambda entry: entries.withdraw(entry.event, entry.player))

    @admin.action(description="Bring back", permissions=["change"])
    def bring_back(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        for_each(request, queryset, lambda entry: entries.enter(entry.event, entry.player))


@admin.register(Round)
class RoundAdmin(BaseAdmin[Round]):
    list_display = ["__str__", "event", "status", "matches"]
    list_filter = ["event__season__league", "status"]
    list_select_related = ["event"]
    search_fields = ["event__name__plain_contains"]
    actions = ["open"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Round | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def remove(self, request: HttpRequest, row: Round) -> None:
        manual_pairings.unpair_round(row)

    def matches(self, round: Round) -> str:
        return format_html(
            '<a href="{}?round__id__exact={}">Its matches</a>', reverse("admin:league_fixture_changelist"), round.pk
        )

    @admin.action(description="Open", permissions=["change"])
    def open(self, request: HttpRequest, queryset: QuerySet[Round]) -> None:
        for_each(request, queryset, lambda round: rounds.open_next_round(round.event, number=round.number))
