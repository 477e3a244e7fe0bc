from collections.abc import Mapping, Sequence
from typing import Any, cast

from django import forms
from django.db.models import Model, TextChoices

from core.forms import FoldMixin
from games.lengths import MAX_LENGTH, LengthKind
from league import events, members, seasons
from league.models import League, Player, Season
from league.models.leagues import site_time_zone, time_zones
from league.tiebreaks import Tiebreak
from league.views.desk.names_field import NamesField
from league.views.desk.rules_form import RulesForm

POINTS = ["win_points", "draw_points", "bye_points", "net_points", "tiebreaks"]
_TIEBREAKS = [(tiebreak.value, tiebreak.label) for tiebreak in Tiebreak]
_ONE_GAME = "one"
_LENGTHS = [
    (_ONE_GAME, "one game"),
    (LengthKind.BEST_OF.value, "the best of several games"),
    (LengthKind.GAMES.value, "several games, all played"),
    (LengthKind.HANDS.value, "a set number of hands"),
    (LengthKind.HOLLYWOOD.value, LengthKind.HOLLYWOOD.label),
]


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


class LengthMixin(forms.BaseForm):
    """Asks for a match's length. "How many" is left out for one game and for Hollywood, and the page hides it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "length_kind" not in self.fields:  # Bots play a number of games.
            self.fields["length_count"].label, self.fields["length_count"].help_text = "Games in a match", ""
            return
        self.fields["length_kind"] = forms.ChoiceField(label="A match is", choices=_LENGTHS)
        self.fields["length_count"].required = False
        kind, count = self.initial.get("length_kind", LengthKind.GAMES), self.initial.get("length_count", 1)
        if (kind, count) == (LengthKind.GAMES, 1):
            self.initial = {**self.initial, "length_kind": _ONE_GAME, "length_count": None}

    def clean_length_count(self) -> int:
        kind, count = self.cleaned_data.get("length_kind"), self.cleaned_data["length_count"]
        if kind == _ONE_GAME:
            self.cleaned_data["length_kind"] = LengthKind.GAMES
        if kind in (_ONE_GAME, LengthKind.HOLLYWOOD):
            return 1
        if count is None:
            raise forms.ValidationError("Say how many games or hands a match is.")
        return int(count)


class StartForm(BrowserZoneMixin, LengthMixin, RulesForm):
    class Occasion(TextChoices):
        NOW = "now", "We are playing now"
        LATER = "later", "I am planning a date"
        IMPORT = "import", "I have past results to import"

    time_zone = forms.CharField(required=False, widget=forms.HiddenInput)
    name = forms.CharField(label="The club's name", max_length=80)
    members = NamesField(
        required=False, help_text="One on each line, with an email address if you have it. You can add more later."
    )
    occasion = forms.ChoiceField(
        label="What comes first?",
        choices=Occasion.choices,
        initial=Occasion.NOW,
        required=False,
        widget=forms.RadioSelect,
    )
    length_kind = forms.ChoiceField()
    length_count = forms.IntegerField(label="How many", min_value=1, max_value=MAX_LENGTH)
    public = forms.BooleanField(label="Anyone may see the standings", required=False, initial=True)

    field_order = ["preset", *events.LENGTH]
    first = ["name", "members", "occasion", "public"]
    fold = "Our rules differ from classic gin, one game to 100"


class SettingsForm(FoldMixin, forms.Form):
    """Asks for some of a model's fields. Unlike a ModelForm it leaves `instance` alone: write functions save it."""

    model: type[Model]
    field_names: Sequence[str]
    field_classes: Mapping[str, type[forms.Field]] = {}
    widgets: Mapping[str, forms.Widget] = {}
    #: Left empty, these stay as they are.
    optional: Sequence[str] = ()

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
    field_names = ["name", "description", "public", "time_zone", *events.LENGTH, *POINTS]
    field_classes = {"tiebreaks": TiebreaksField, "time_zone": TimeZoneField}
    widgets = {"description": forms.Textarea({"rows": 3})}
    optional = ["time_zone"]
    first = ["name", "description", "public", "time_zone"]
    fold = "Match length, points and tiebreaks"

    def __init__(self, data: Any, instance: League) -> None:
        if instance.of_bots:
            self.field_names = [name for name in self.field_names if name != "length_kind"]
        super().__init__(data, instance=instance)
        self.fields["description"].help_text = f"Plain text for the {instance.noun}'s page."


class DivisionsForm(SettingsForm):
    model = Season
    field_names = ["divisions", "promoted"]
    optional = ["divisions", "promoted"]


class SeasonForm(SettingsForm):
    """The page shows only the number that the chosen method needs."""

    model = Season
    field_names = seasons.SETTINGS
    widgets = {"method": forms.RadioSelect()}
    optional = ["best_events", "minimum_matches", *DivisionsForm.optional]
    first = ["method", "best_events", "minimum_matches"]
    fold = "Its name, its play-off and more"


class PlayerForm(SettingsForm):
    model = Player
    field_names = ["name", "email", "guest", "active"]


class NameForm(forms.Form):
    name = forms.CharField(max_length=80)


class GuestForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=80)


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
