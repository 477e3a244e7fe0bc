import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from games.lengths import MAX_LENGTH, LengthKind
from league.checking import tidy
from league.desk.rules_form import RulesForm
from league.models import Event, League, Player, Season
from league.standings.tiebreaks import Tiebreak

_BULLET = re.compile(r"^(?:\d{1,4}[.)]?|[-*•])\s+")
_HEADINGS = {"name", "names", "player", "players", "member", "members", "student", "students", "first name last name"}


class NamesField(forms.CharField):
    """Names as people paste them: a line each or with commas, numbered or not, or cells from a spreadsheet.

    Each comes with whatever else its line held that is an address or a number.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=1_000_000, widget=forms.Textarea({"rows": 6}), **kwargs)

    def clean(self, value: Any) -> list[tuple[str, str]]:
        lines = super().clean(value).splitlines()
        if len(lines) == 1 and "\t" not in lines[0] and "@" not in lines[0]:
            lines = re.split("[,;]", lines[0])
        found: list[tuple[str, str]] = []
        for number, line in enumerate(lines, start=1):
            cells = [
                tidy(cell).strip('"> ')
                for cell in re.split(r"[\t;<]|[, ](?=\s*\S+@)|,(?=\s*\d)", _BULLET.sub("", line.strip()))
            ]
            others = [
                cell
                for cell in cells
                if "@" in cell or not any(map(str.isalpha, cell)) or re.fullmatch(r"\D{,2}\d{4,}", cell)
            ]
            name = " ".join(cell for cell in cells if cell not in others).strip(", ")
            if len(name) > 80:
                raise ValidationError(
                    f"Line {number} is longer than a name can be (80 characters). Put one on each line."
                )
            if not found and (name.casefold() in _HEADINGS or cells[0].casefold() in {*_HEADINGS, "first name"}):
                continue
            if name := name or next((cell for cell in others if "@" in cell), "")[:80]:
                found.append((name, " ".join(filter(None, others))[:120]))
        return found


class TiebreaksWidget(forms.MultiWidget):
    def __init__(self) -> None:
        choices = [("", "–"), *((tiebreak.value, tiebreak.label) for tiebreak in Tiebreak)]
        super().__init__([forms.Select({"aria-label": f"Tiebreak {n + 1}"}, choices) for n in range(len(Tiebreak))])

    def decompress(self, value: Any) -> list[str]:
        return []


class TiebreaksField(forms.MultipleChoiceField):
    widget = TiebreaksWidget

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(label="Tiebreaks, in order", required=False, help_text="For players level on points.")
        self._choices = [(tiebreak.value, tiebreak.label) for tiebreak in Tiebreak]

    def to_python(self, value: Any) -> list[str]:
        return list(dict.fromkeys(filter(None, value or ())))


class StartForm(RulesForm):
    name = forms.CharField(label="The club's name", max_length=80)
    members = NamesField(
        required=False, help_text="One on each line. Paste them from anywhere; you can add more later."
    )
    length_kind = forms.ChoiceField(label="A match is", choices=LengthKind.choices)
    length_count = forms.IntegerField(label="How many", min_value=1, max_value=MAX_LENGTH, initial=1)
    public = forms.BooleanField(label="Anyone may see the standings", required=False, initial=True)


class SettingsForm(forms.ModelForm[Any]):
    """Checks and shows a row's fields. It never saves: the write functions do that."""

    def _post_clean(self) -> None:
        pass


_SCORING = ["length_kind", "length_count", "win_points", "draw_points", "bye_points", "tiebreaks"]


class LeagueForm(SettingsForm):
    class Meta:
        model = League
        fields = ["name", "description", "public", *_SCORING]
        field_classes = {"tiebreaks": TiebreaksField}
        widgets = {"description": forms.Textarea({"rows": 3})}


class EventForm(SettingsForm):
    class Meta:
        model = Event
        fields = ["name", "format", "date", "planned_rounds", "counts_for_season", "hidden", *_SCORING]
        field_classes = {"tiebreaks": TiebreaksField}
        widgets = {"date": forms.DateInput({"type": "date"}, "%Y-%m-%d")}

    def __init__(self, *args: Any, league: League, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        left_out = Event.Format.OPEN if league.of_bots else Event.Format.LADDER
        self.fields["format"] = forms.ChoiceField(
            choices=[choice for choice in Event.Format.choices if choice[0] != left_out],
            help_text="Swiss pairs players on like scores, and suits a night when people come and go.",
        )


class SeasonForm(SettingsForm):
    class Meta:
        model = Season
        fields = ["name", "method", "best_events", "minimum_matches"]


class PlayerForm(SettingsForm):
    class Meta:
        model = Player
        fields = ["name", "guest", "active"]


class NameForm(forms.Form):
    name = forms.CharField(max_length=80)


class MembersForm(forms.Form):
    members = NamesField(label="Add members", help_text="One on each line.")


class MergeForm(forms.Form):
    def __init__(self, data: Any, player: Player) -> None:
        super().__init__(data)
        others = player.league.players.exclude(pk=player.pk)
        self.fields["keep"] = forms.ModelChoiceField(others, label=f"{player} is the same person as")
