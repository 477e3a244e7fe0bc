from functools import partial
from typing import Any, cast

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AdminDateWidget
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from games.history import Recorder
from league import events, repeats
from league.admin.base import BaseAdmin, BatchDeleteAdmin, for_each
from league.admin.play import play
from league.draw import entries, manual_pairings, partnerships, rounds
from league.models import Entry, Event, League, Player, Round
from league.models.formats import FORMAT_SPECS
from league.results import endings, scopes
from league.results.scopes import Scope
from league.schedule import controls
from league.views.desk.event_form import FIRST, StartTimeField, as_typed
from league.views.desk.forms import TiebreaksField
from league.views.desk.ladders import StartingOrderField
from league.views.shortcuts import signed_in


class EventForm(forms.ModelForm[Event]):
    start_time = StartTimeField()
    repeat_until = forms.DateField(
        label="Repeat weekly until", required=False, widget=AdminDateWidget, help_text="Each week gets a copy."
    )

    class Meta:
        field_classes = {"tiebreaks": TiebreaksField}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "start_time" in self.fields:
            cast(StartTimeField, self.fields["start_time"]).show(self.instance)
        if isinstance(kind := self.fields.get("format"), forms.ChoiceField):
            kind.label = "Kind of event"
            kind.choices = [(name, f"{spec.title}. {spec.summary}") for name, spec in FORMAT_SPECS.items()]


class LadderForm(EventForm):
    starting_order = StartingOrderField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cast(StartingOrderField, self.fields["starting_order"]).show(self.instance)


class NewEventForm(EventForm):
    date = forms.DateField(required=False, widget=AdminDateWidget, help_text="Empty for today, on the league's clock.")
    league = forms.ModelChoiceField(League.objects.all(), help_text="Match length, points and tiebreaks come from it.")
    everyone = forms.BooleanField(label="Enter all its players", required=False, initial=True)


def _members(event: Event) -> QuerySet[Player]:
    return event.league.players.people().filter(active=True, guest=False)


@admin.register(Event)
class EventAdmin(BatchDeleteAdmin[Event]):
    list_display = ["name", "league", "format", "date", "state", "next_step", "desk"]
    list_filter = ["season__league", "format", "state"]
    list_select_related = ["season__league"]
    search_fields = ["name__plain_contains", "season__league__name__plain_contains"]
    actions = ["enter_everyone", "draw_partners", "schedule", "start", "open_next_round"]
    actions += ["pause", "resume", "finish", "stop", "cancel", "reopen"]
    readonly_fields = ["state"]

    def get_form(self, request: HttpRequest, obj: Event | None = None, change: bool = False, **kwargs: Any) -> Any:
        form = NewEventForm if obj is None else LadderForm if obj.format_spec.has_starting_order else EventForm
        return super().get_form(request, obj, change, **kwargs, form=form)

    def get_fieldsets(self, request: HttpRequest, obj: Event | None = None) -> Any:
        """Show the format's few settings, and fold the others that apply."""
        if obj is None:
            first = ["league", "format", *FIRST, "repeat_until", "everyone"]
            rest = as_typed([*events.ANNOUNCED, "partners"])
        elif self.has_change_permission(request, obj):
            rest, spec = [*as_typed(events.applicable_settings(obj)), "repeat_until"], obj.format_spec
            first = ["state", "format", *(name for name in FIRST if name in rest), *spec.main_settings]
            first += ["starting_order"] if spec.has_starting_order else []
        else:
            return [(None, {"fields": ["state", *events.applicable_settings(obj)]})]
        folded = {"fields": [name for name in rest if name not in first], "classes": ["collapse"]}
        return [(None, {"fields": first}), ("More settings", folded)]

    def create(self, request: HttpRequest, values: dict[str, Any]) -> Event:
        everyone, until = values.pop("everyone"), values.pop("repeat_until")
        values["date"] = values["date"] or values["league"].today()
        event = events.create_event(**values, quietly=bool(until))
        if everyone:
            entries.change_field(event, arriving=list(_members(event)))
        if until:
            repeats.repeat_weekly(event, until, unannounced=True)
        return event

    def change(self, request: HttpRequest, row: Event, values: dict[str, Any]) -> None:
        if values.get("bye_points") == row.bye_points:  # Left alone, it follows a new format.
            del values["bye_points"]
        if "starting_order" in values:
            entries.set_starting_order(row, values.pop("starting_order"))
        until = values.pop("repeat_until")
        if values["format"] != row.format:  # The page had the old format's settings.
            values = {name: value for name, value in values.items() if FORMAT_SPECS[values["format"]].takes(name)}
        events.change_event(row, **values)
        if until:
            repeats.repeat_weekly(row, until)

    def scope_of_saving(self, row: Event | None, values: dict[str, Any]) -> Scope:
        return scopes.of_event(row) if row else Scope()

    def scope_of_removing(self, row: Event) -> Scope:
        return scopes.of_deleted_event(row)

    def check_removable(self, row: Event) -> None:
        events.check_deletable(row)

    def remove(self, request: HttpRequest, row: Event) -> None:
        events.delete_event(row)

    def get_urls(self) -> list[URLPattern]:
        return [path("<int:pk>/play/", self.admin_site.admin_view(play), name="league_event_play"), *super().get_urls()]

    def response_add(self, request: HttpRequest, obj: Event, post_url_continue: str | None = None) -> HttpResponse:
        usual = super().response_add(request, obj, post_url_continue)
        goes_on = request.POST.keys().isdisjoint({"_addanother", "_continue", "_popup"})
        return redirect("admin:league_event_play", obj.pk) if goes_on and self.has_change_permission(request) else usual

    @admin.display(description="Next")
    def next_step(self, event: Event) -> str:
        address = reverse("admin:league_event_play", args=[event.pk])
        return "–" if event.finished else format_html('<a href="{}">Pair and record</a>', address)

    def desk(self, event: Event) -> str:
        return format_html('<a href="{}">Open the desk</a>', reverse("desk:event", args=[event.pk]))

    @admin.action(description="Enter all the league's players", permissions=["change"])
    def enter_everyone(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, "Enter everyone in", queryset, _enter_everyone, scopes.of_event)

    @admin.action(description="Draw partners", permissions=["change"])
    def draw_partners(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, "Draw partners in", queryset, _draw_partners)

    @admin.action(description="Schedule the round robin", permissions=["change"])
    def schedule(self, request: HttpRequest, queryset: QuerySet[Event]) -> HttpResponse | None:
        scheduled = for_each(request, "Schedule", queryset, _schedule)
        return redirect("admin:league_event_play", scheduled[0].pk) if len(scheduled) == 1 else None

    @admin.action(description="Open the next round", permissions=["change"])
    def open_next_round(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, "Pair", queryset, lambda event: f"round {rounds.open_next_round(event).number} is open")

    @admin.action(description="Finish", permissions=["change"])
    def finish(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        kept = [
            f"{event}: {ending}" for event in queryset for ending in endings.foretell(event, endings.Unfinished.KEEP)
        ]
        for_each(request, "Finish", queryset, _finish, scopes.of_event, kept)

    @admin.action(description="Finish, and end open matches as they stand", permissions=["change"])
    def stop(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        warnings = [words for event in queryset for words in endings.foretell_if_long(event)]
        stop = partial(_finish, unfinished=endings.Unfinished.STOP, by=signed_in(request))
        for_each(request, "Finish", queryset, stop, lambda event: scopes.of_ending(event.league, [event]), warnings)

    @admin.action(description="Start", permissions=["change"])
    def start(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, "Start", queryset, _start)

    @admin.action(description="Cancel", permissions=["change"])
    def cancel(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        warnings = [words for event in queryset if not event.finished for words in events.cancellation(event).warnings]
        for_each(request, "Cancel", queryset, _cancel, scopes.of_event, warnings)

    @admin.action(description="Pause", permissions=["change"])
    def pause(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, "Pause", queryset, partial(_pause, paused=True))

    @admin.action(description="Resume", permissions=["change"])
    def resume(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, "Resume", queryset, partial(_pause, paused=False))

    @admin.action(description="Reopen", permissions=["change"])
    def reopen(self, request: HttpRequest, queryset: QuerySet[Event]) -> None:
        for_each(request, "Reopen", queryset, _reopen, scopes.of_event)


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

    def scope_of_saving(self, row: Entry | None, values: dict[str, Any]) -> Scope:
        return scopes.of_event(values["event"])

    def has_change_permission(self, request: HttpRequest, obj: Entry | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Entry | None = None) -> bool:
        return False

    @admin.action(description="Withdraw", permissions=["change"])
    def withdraw(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        for_each(request, "Withdraw", queryset, _withdraw, lambda entry: scopes.of_event(entry.event))

    @admin.action(description="Bring back", permissions=["change"])
    def bring_back(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        for_each(request, "Bring back", queryset, _bring_back, lambda entry: scopes.of_event(entry.event))


@admin.register(Round)
class RoundAdmin(BaseAdmin[Round]):
    list_display = ["__str__", "event", "status", "matches"]
    list_filter = ["event__season__league", "status"]
    list_select_related = ["event"]
    search_fields = ["event__name__plain_contains"]
    actions = ["open", "extend"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Round | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def remove(self, request: HttpRequest, row: Round) -> None:
        manual_pairings.unpair_round(row)

    def scope_of_removing(self, row: Round) -> Scope:
        return scopes.of_event(row.event)

    def matches(self, round: Round) -> str:
        return format_html(
            '<a href="{}?round__id__exact={}">Its matches</a>', reverse("admin:league_fixture_changelist"), round.pk
        )

    @admin.action(description="Open", permissions=["change"])
    def open(self, request: HttpRequest, queryset: QuerySet[Round]) -> None:
        for_each(request, "Open", queryset, _open)

    @admin.action(description=f"Add {controls.EXTRA_MINUTES} minutes", permissions=["change"])
    def extend(self, request: HttpRequest, queryset: QuerySet[Round]) -> None:
        for_each(request, "Extend", queryset, _extend)


def _enter_everyone(event: Event) -> str:
    present = event.entries.filter(withdrawn=False).values("player")
    missing = list(_members(event).exclude(pk__in=present))
    if not missing:
        raise ValidationError("Every member is entered already.")
    entries.change_field(event, arriving=missing)
    return f"{len(missing)} entered"


def _draw_partners(event: Event) -> str:
    if not (drawn := partnerships.draw(event)):
        raise ValidationError("It takes two players who have no partner.")
    return f"{len(drawn)} pair{pluralize(len(drawn))} drawn"


def _schedule(event: Event) -> str:
    if not (scheduled := rounds.schedule(event)):
        raise ValidationError("It has no rounds left to schedule.")
    return f"{len(scheduled)} round{pluralize(len(scheduled))} scheduled"


def _finish(event: Event, unfinished: endings.Unfinished = endings.Unfinished.KEEP, by: Recorder = None) -> str:
    if event.finished and (unfinished == endings.Unfinished.KEEP or not event.fixtures.in_play().exists()):
        raise ValidationError(f"It is {event.get_state_display()} already.")
    events.finish_event(event, unfinished=unfinished, by=by)
    return events.finished_in_words(event)


def _start(event: Event) -> str:
    if not event.upcoming:
        raise ValidationError(f"It is {event.get_state_display()}.")
    events.move_event(event, Event.State.UNDER_WAY)
    return "under way"


def _cancel(event: Event) -> str:
    if event.cancelled:
        raise ValidationError("It is cancelled already.")
    events.move_event(event, Event.State.CANCELLED)
    return "cancelled"


def _reopen(event: Event) -> str:
    if not event.finished:
        raise ValidationError("It is not finished.")
    events.reopen_event(event)
    return "reopened"


def _pause(event: Event, paused: bool) -> str:
    if event.paused == paused:
        raise ValidationError("It is paused already." if paused else "It is not paused.")
    controls.pause(event, paused=paused)
    return "paused" if paused else "resumed"


def _extend(round: Round) -> str:
    controls.extend(round)
    return f"{controls.EXTRA_MINUTES} minutes added"


def _withdraw(entry: Entry) -> str:
    if entry.withdrawn:
        raise ValidationError("They have withdrawn already.")
    entries.withdraw(entry.event, entry.player)
    return "withdrawn"


def _bring_back(entry: Entry) -> str:
    if not entry.withdrawn:
        raise ValidationError("They have not withdrawn.")
    entries.enter(entry.event, entry.player)
    return "brought back"


def _open(round: Round) -> str:
    if round.status != Round.Status.SCHEDULED:
        raise ValidationError("It has been opened already.")
    rounds.open_next_round(round.event, number=round.number)
    return "opened"
