"""An event's form, which asks only for the settings that apply to its format."""

from collections.abc import Iterable
from copy import copy
from datetime import time
from decimal import Decimal
from typing import Any, cast

from django import forms
from django.utils.text import capfirst

from league import events
from league.models import Event, League
from league.models.formats import FORMAT_SPECS, STAGES, TIMING, FormatSpec
from league.views.desk.forms import POINTS, LengthMixin, SettingsForm, TiebreaksField

FIRST = ("name", "date", "start_time", "place")
"""What every format asks at once."""


def as_typed(settings: Iterable[str]) -> list[str]:
    """The form fields for these settings."""
    return ["start_time" if name == "starts_at" else name for name in settings]


def offered_formats(league: League) -> dict[str, FormatSpec]:
    return {name: spec for name, spec in FORMAT_SPECS.items() if (spec.for_bots if league.of_bots else spec.for_people)}


def _without_format(help_text: object) -> str:
    """A column's help may begin with the formats that it is for, which the API needs and this form does not."""
    return capfirst(str(help_text).split(": ", 1)[-1])


def _date_input() -> forms.DateInput:
    return forms.DateInput({"type": "date"}, "%Y-%m-%d")


class StartTimeField(forms.TimeField):
    """An event's start on its league's clock, for the write functions' `start_time`."""

    widget = forms.TimeInput({"type": "time"}, "%H:%M")

    def __init__(self) -> None:
        super().__init__(label="Starts at", required=False, help_text="On the league's clock. It may be left empty.")

    def show(self, event: Event) -> None:
        self.initial = (start := event.local_start) and time(start.hour, start.minute)


class RepeatForm(forms.Form):
    until = forms.DateField(label="Repeat weekly until", widget=_date_input())


class EventForm(LengthMixin, SettingsForm):
    """`event` is the one to change, or an unsaved one with its league's defaults."""

    model = Event
    start_time = StartTimeField()
    repeat_until = forms.DateField(
        label="Repeat weekly until", required=False, widget=_date_input(), help_text="Leave it empty for one date."
    )
    field_classes = {"tiebreaks": TiebreaksField}
    widgets = {
        "date": _date_input(),
        "format": forms.HiddenInput(),
        "notes": forms.Textarea({"rows": 3}),
        "prizes": forms.Textarea({"rows": 2}),
    }
    optional = ["sections", "playoff_format", "break_minutes", *events.LADDER]
    headings = {
        "Play": ["partners", *events.LENGTH, "planned_rounds", *TIMING],
        "What members are told": ["notes", "fee", "prizes", *events.SIGNUP, "hidden"],
        "Points": ["counts_for_season", *POINTS],
        "Sections and a play-off": [*STAGES, *events.BRACKET],
    }

    def __init__(self, data: Any, event: Event, format: str) -> None:
        self.league, planned = event.league, copy(event)
        planned.format = format
        elsewhere = ("starts_at", *events.OWN_RULES)
        self.field_names = [name for name in events.applicable_settings(planned) if name not in elsewhere]
        self.first = [*FIRST, *planned.format_spec.main_settings, "repeat_until"]
        super().__init__(data, instance=planned)
        if not event.upcoming or self.league.of_bots or planned.format_spec.has_starting_order:
            del self.fields["repeat_until"]
        for name in self.fields.keys() & {*planned.format_spec.settings, *events.BRACKET}:
            self.fields[name].help_text = _without_format(self.fields[name].help_text)
        self.fields["start_time"].help_text = f"In {self.league.time_zone}. It may be left empty."
        cast(StartTimeField, self.fields["start_time"]).show(event)
        if bye := self.fields.get("bye_points"):
            bye.required = False
            bye.help_text = f"Left empty, it is {self.league.bye_points_in(format).normalize():f}."
            if not event.pk or (not event.finished and event.bye_points == self.league.bye_points_in(event.format)):
                self.initial["bye_points"] = None

    def clean_bye_points(self) -> Decimal:
        given: Decimal | None = self.cleaned_data["bye_points"]
        return self.league.bye_points_in(self.instance.format) if given is None else given
