from collections.abc import Mapping, Sequence
from datetime import time
from decimal import Decimal
from typing import Any, cast

from django import forms
from django.db.models import Model

from games.lengths import MAX_LENGTH, LengthKind
from league import events, members, seasons
from league.models import Event, League, Player, Season
from league.models.formats import FORMAT_SPECS
from league.models.leagues import site_time_zone, time_zones
from league.tiebreaks import Tiebreak
from league.views.desk.names_field import NamesField
from league.views.desk.rules_form import RulesForm

_SCORING = ["length_kind", "length_count", "win_points", "draw_points", "bye_points", "net_points", "tiebreaks"]
_TIEBREAKS = [(tiebreak.value, tiebreak.label) for tiebreak in Tiebreak]


class TiebreaksWidget(forms.MultiWidget):
    def __init__(self) -> None:
        choices = [("", "–"), *_TIEBREAKS]
        super().__init__([forms.Select({"aria-label": f"Tiebreak {n + 1}"}, choices) for n in range(len(Tiebreak))])

    def decompress(self, value: Any) -> list[str]:
        return []


class TiebreaksField(forms.MultipleChoiceField):
    widget = TiebreaksWidget

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(
            choices=_TIEBREAKS, label="Tiebreaks, in order", required=False, help_text="For players level on points."
        )

    def to_python(self, value: Any) -> list[str]:
        return list(dict.fromkeys(filter(None, value or ())))


class TimeZoneField(forms.ChoiceField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(
            choices=lambda: [(zone, zone.replace("_", " ")) for zone in time_zones()],
            required=False,
            initial=site_time_zone,
            help_text="Dates and times go by its clock.",
        )


class BrowserZoneMixin(forms.BaseForm):
    """Starts the `time_zone` of a new league's form in the zone of the browser."""

    @property
    def media(self) -> forms.Media:
        return super().media + forms.Media(js=[forms.Script("js/time_zone.js", type="module")])  # type: ignore[list-item]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.is_bound:
            self.fields["time_zone"].widget.attrs["data-browser-zone"] = True

    def clean_time_zone(self) -> str:
        """A browser may know a zone that this site does not."""
        zone: str = self.cleaned_data["time_zone"]
        return zone if zone in time_zones() else site_time_zone()


class StartTimeField(forms.TimeField):
    """An event's start on its league's clock, for the write functions' `start_time`."""

    widget = forms.TimeInput({"type": "time"}, "%H:%M")

    def __init__(self) -> None:
        super().__init__(label="Starts at", required=False, help_text="On the league's clock. It may be left empty.")

    def show(self, event: Event) -> None:
        self.initial = (start := event.local_start) and time(start.hour, start.minute)


class LengthMixin(forms.BaseForm):
    """Lets "how many" be left empty for Hollywood, which is always three games and for which the page hides it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["length_count"].required = False

    def clean_length_count(self) -> int:
        if self.cleaned_data.get("length_kind") == LengthKind.HOLLYWOOD:
            return 1
        if (count := self.cleaned_data["length_count"]) is None:
            raise forms.ValidationError("Say how many games or hands a match is.")
        return int(count)


class StartForm(BrowserZoneMixin, LengthMixin, RulesForm):
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(label="The club's name", max_length=80)
    members = NamesField(
        required=False, help_text="One on each line, with an email address if you have it. You can add more later."
    )
    length_kind = forms.ChoiceField(label="A match is", choices=LengthKind.choices)
    length_count = forms.IntegerField(label="How many", min_value=1, max_value=MAX_LENGTH, initial=1)
    public = forms.BooleanField(label="Anyone may see the standings", required=False, initial=True)


class SettingsForm(forms.Form):
    """Asks for some of a model's fields. Unlike a ModelForm it leaves `instance` alone: write functions save it."""

    model: type[Model]
    field_names: Sequence[str]
    field_classes: Mapping[str, type[forms.Field]] = {}
    widgets: Mapping[str, forms.Widget] = {}
    #: Left empty, these stay as they are.
    optional = ("sections", "playoff_format", "divisions", "promoted", "time_zone", "break_minutes", *events.LADDER)

    def __init__(self, *args: Any, instance: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        generated = forms.modelform_factory(
            self.model, fields=list(self.field_names), field_classes=self.field_classes, widgets=dict(self.widgets)
        )(instance=instance)
        self.instance: Any = generated.instance
        self.initial = {**generated.initial, **self.initial}
        self.fields = generated.fields | self.fields
        self.order_fields(self.field_order)
        for name in self.fields.keys() & self.optional:
            self.fields[name].required = False

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data.items()
        return {name: value for name, value in given if name not in self.optional or value not in (None, "")}


class LeagueForm(LengthMixin, SettingsForm):
    model = League
    field_names = ["name", "description", "public", "time_zone", *_SCORING]
    field_classes = {"tiebreaks": TiebreaksField, "time_zone": TimeZoneField}
    widgets = {"description": forms.Textarea({"rows": 3})}


class EventForm(LengthMixin, SettingsForm):
    model = Event
    start_time = StartTimeField()
    field_order = ["name", "format", "date", "start_time"]
    field_names = ["name", "format", "date", "place", "notes", "fee", "prizes", *events.SIGNUP]
    field_names += [*events.TIMING, "planned_rounds", "counts_for_season", "hidden", "partners", *_SCORING]
    field_names += [*events.STAGES, *events.BRACKET, *events.LADDER]
    field_classes = {"tiebreaks": TiebreaksField}
    widgets = {"date": forms.DateInput({"type": "date"}, "%Y-%m-%d"), "notes": forms.Textarea({"rows": 3})}
    widgets |= {"prizes": forms.Textarea({"rows": 2})}

    def __init__(self, *args: Any, league: League, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["start_time"].help_text = f"In {league.time_zone}. It may be left empty."
        cast(StartTimeField, self.fields["start_time"]).show(self.instance)
        self.league, bye = league, self.fields["bye_points"]
        bye.required = False
        bye.help_text = f"Left empty, it is {league.points.bye.normalize():f}, or nothing in a round robin."
        if not self.instance.pk or (
            not self.instance.finished and self.instance.bye_points == league.bye_points_in(self.instance.format)
        ):
            self.initial["bye_points"] = None
        if league.current_season().divisions == 1 and not self.instance.by_division:
            del self.fields["by_division"]
        if league.of_bots:
            for name in (*events.LADDER, *events.SIGNUP, *events.TIMING, "fee", "partners"):
                del self.fields[name]
        offered = [
            name for name, format in FORMAT_SPECS.items() if (format.for_bots if league.of_bots else format.for_people)
        ]
        self.fields["format"] = forms.ChoiceField(
            choices=[choice for choice in Event.Format.choices if choice[0] in offered],
            help_text="Swiss pairs players on like scores, and suits a night when people come and go.",
        )

    def clean_bye_points(self) -> Decimal:
        given: Decimal | None = self.cleaned_data["bye_points"]
        return self.league.bye_points_in(self.cleaned_data.get("format", "")) if given is None else given


class SeasonForm(SettingsForm):
    model = Season
    field_names = seasons.SETTINGS


class PlayerForm(SettingsForm):
    model = Player
    field_names = ["name", "email", "guest", "active"]


class NameForm(forms.Form):
    name = forms.CharField(max_length=80)


class GuestForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=80)


class RepeatForm(forms.Form):
    until = forms.DateField(label="Repeat weekly until", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))


class MembersForm(forms.Form):
    members = NamesField(label="Add members", help_text="One on each line, with an email address if you have it.")

    def __init__(self, data: Any, league: League) -> None:
        super().__init__(data)
        cast(NamesField, self.fields["members"]).knows(members.known(league))


class MergeForm(forms.Form):
    def __init__(self, data: Any, player: Player) -> None:
        super().__init__(data)
        others = player.league.players.people().exclude(pk=player.pk)
        self.fields["keep"] = forms.ModelChoiceField(others, label=f"{player} is the same person as")
