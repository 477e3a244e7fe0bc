from datetime import datetime
from typing import Any, cast

from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import User
from bots.competitions import bounds, duels
from bots.courses import class_lists, contests
from bots.models import Bot, Contest, Student, Version
from league.models import Event, League
from league.models.leagues import MAX_PARTS, site_time_zone, time_zones
from league.views.desk.forms import BrowserZoneMixin, SettingsForm, TimeZoneField
from league.views.desk.rules_form import PRESET_CHOICES
from upcard_kit.arena.runtimes import RUNTIMES
from upcard_kit.gin.rules import PRESETS


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Your bot",
        required=False,
        help_text="A Python, JavaScript or Java file, a jar, a static Linux executable, or a zip. Up to 50 MB.",
    )
    name = forms.CharField(
        max_length=40, required=False, help_text="The name of one of your bots makes this its next version."
    )
    starter = forms.BooleanField(required=False, widget=forms.HiddenInput)
    held = forms.IntegerField(required=False, min_value=1, max_value=2**62, widget=forms.HiddenInput)
    entry = forms.CharField(required=False, max_length=500, widget=forms.HiddenInput)

    def __init__(self, *args: Any, leagues: QuerySet[League], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["league"] = forms.ModelChoiceField(
            leagues, label="Enter it in", required=False, empty_label="Nowhere for now", to_field_name="slug"
        )

    def ask_entry(self, choices: list[str]) -> None:
        self["entry"].label = "Which one plays?"
        self.fields["entry"].widget = forms.Select(choices=[("", "Choose one"), *((each, each) for each in choices)])

    def ask_framework(self) -> None:
        self.fields["framework"] = forms.FileField(label="The EAAI framework", required=False)


class BotField(forms.ModelChoiceField[Bot]):
    def label_from_instance(self, bot: Bot) -> str:
        return f"{bot}{bot.byline}"


class ChallengeForm(forms.Form):
    def __init__(self, *args: Any, own: QuerySet[Version], opponents: QuerySet[Bot], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        lengths = [(games, f"{games:,}") for games in duels.CHALLENGE_GAMES]
        self.fields |= {
            "version": forms.ModelChoiceField(own, label="Your bot", empty_label=None),
            "opponent": BotField(opponents.select_related("owner"), label="Against", empty_label=None),
            "games": forms.TypedChoiceField(choices=lengths, coerce=int, initial=100),
            "rules": forms.ChoiceField(choices=[(name, name) for name in PRESETS], initial="classic"),
        }


class LocalTimeField(forms.DateTimeField):
    """A time on the clock of `zone`, which is not the site's."""

    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    zone = "UTC"

    def prepare_value(self, value: Any) -> Any:
        with timezone.override(self.zone):
            return super().prepare_value(value)

    def to_python(self, value: Any) -> datetime | None:
        with timezone.override(self.zone):
            moment: datetime | None = super().to_python(value)
        if moment and not 2000 <= moment.year <= 2200:
            raise forms.ValidationError("Is the year right?")
        return moment


class ContestForm(SettingsForm):
    runtimes = forms.MultipleChoiceField(
        label="Languages",
        choices=[(name, runtime.label) for name, runtime in RUNTIMES.items()],
        widget=forms.CheckboxSelectMultiple,
        required=False,
        help_text="Tick none to allow them all.",
    )
    time_zone = TimeZoneField()
    field_order = ["admission", "deadline", "time_zone"]

    model = Contest
    field_names = [name for name in contests.SETTINGS if name != "block_games"]
    optional = ["time_zone"]
    first = ["name", "admission", "deadline", "time_zone"]
    fold = "Limits and languages"
    field_classes = {"deadline": LocalTimeField}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        usual = self.initial["time_zone"] = (
            self.instance.league.time_zone if self.instance.league_id else site_time_zone()
        )
        zone = self.data["time_zone"] if self.data.get("time_zone") in time_zones() else usual
        cast(LocalTimeField, self.fields["deadline"]).zone = zone


class NewContestForm(BrowserZoneMixin, ContestForm):
    name = forms.CharField(label="The contest's name", max_length=80)
    preset = forms.ChoiceField(label="Rules", choices=list(PRESET_CHOICES.items()), initial="eaai")
    public = forms.BooleanField(label="Anyone may see the standings", label_suffix="", required=False, initial=True)
    field_order = ["name", "preset", "public", *ContestForm.field_order]
    fold = "Rules, limits and languages"


class RosterForm(forms.Form):
    students = forms.CharField(
        label="Paste the students",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 6, "placeholder": "Cy Young, 20261235, cy@example.edu, Team 3"}),
        help_text="One on each line: a name, and if you like a number, an address and a team.",
    )
    file = forms.FileField(label="Or choose a spreadsheet", required=False, help_text="CSV or xlsx, up to 5 MB.")

    def clean(self) -> dict[str, Any]:
        pasted, file = self.cleaned_data.get("students", ""), self.cleaned_data.get("file")
        if self.errors:
            return {}
        if bool(pasted.strip()) == bool(file):
            raise forms.ValidationError("Paste the students or choose a file, but not both.")
        return {"given": class_lists.read(file.read(class_lists.MAX_BYTES + 1) if file else pasted.encode())}


class AssistantForm(forms.Form):
    username = forms.CharField(label="Their username", max_length=150)

    def clean_username(self) -> User:
        user = User.objects.named(name := self.cleaned_data["username"])
        if user is None or not user.is_active:
            raise forms.ValidationError(f"There is no account called {name}. Ask them to sign up first.")
        return user


class StudentForm(forms.ModelForm[Student]):
    class Meta:
        model = Student
        fields = ["name", "number", "email", "team"]
        help_texts = {"team": "Students with the same team share their bots and their grades."}


class StudentField(forms.ModelChoiceField[Student]):
    def label_from_instance(self, student: Student) -> str:
        return student.label


class MergeForm(forms.Form):
    def __init__(self, *args: Any, student: Student) -> None:
        super().__init__(*args)
        others = Student.objects.enrolled().filter(league=student.league).exclude(pk=student.pk)
        self.fields["other"] = StudentField(others, label=f"{student} is the same person as")


class ExtensionForm(forms.Form):
    def __init__(self, *args: Any, contest: Contest, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        until = LocalTimeField(
            label=f"Until ({contest.league.time_zone})", required=False, help_text="Empty takes it back."
        )
        until.zone = contest.league.time_zone
        students = Student.objects.enrolled().filter(league=contest.league)
        self.fields |= {"student": StudentField(students), "until": until}


class PlanForm(forms.Form):
    name = forms.CharField(
        max_length=80, required=False, help_text="Left empty, it is “Final”, or for a ladder “Practice ladder”."
    )
    size = forms.RegexField(
        r"^(round_robin|swiss|knockout|double_knockout|ladder) [0-9]{1,4}$",
        error_messages={"required": "Choose a size."},
    )
    follows_uploads = forms.BooleanField(
        label="Let each round take a bot's newest version",
        label_suffix="",
        required=False,
        help_text="Otherwise a bot plays the whole event with the version that it begins with.",
    )
    sections = forms.IntegerField(
        min_value=1,
        max_value=MAX_PARTS,
        required=False,
        help_text="Each is paired and ranked by itself. With more than one, it takes less time than is shown above.",
    )
    qualifiers = forms.IntegerField(
        min_value=1,
        max_value=1024,
        required=False,
        help_text="So many from each section go on to a play-off, which starts by itself.",
    )
    playoff_format = forms.ChoiceField(label="The play-off's format", choices=Event.PLAYOFF_FORMATS, required=False)
    third_place = forms.BooleanField(label="In a knockout, play for third place", label_suffix="", required=False)
    hidden = forms.BooleanField(label="Hide it until I reveal it", label_suffix="", required=False)
    duplicate_deals = forms.BooleanField(
        label="Play each deal twice, with the seats swapped",
        label_suffix="",
        required=False,
        help_text="It needs fewer games for as sure a ranking, but a determined bot could pass cards from the first "
        "game to the second. Otherwise every game is dealt afresh.",
    )

    def __init__(self, *args: Any, house: QuerySet[Bot], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["yardsticks"] = forms.ModelMultipleChoiceField(
            house, label="For the grades, every entry also plays", required=False, widget=forms.CheckboxSelectMultiple
        )

    def clean(self) -> dict[str, Any]:
        self.cleaned_data["independent_deals"] = not self.cleaned_data.pop("duplicate_deals")
        usual = "Practice ladder" if self.cleaned_data.get("size", "").startswith("ladder") else "Final"
        return {"name": usual} | {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}


class JoinForm(forms.Form):
    code = forms.CharField(label="Your code", max_length=40)
    who = forms.CharField(
        label="Your student number or email address",
        max_length=254,
        required=False,
        widget=forms.HiddenInput,
        help_text="As your teacher has it. If they have neither, give your full name.",
    )
    unlisted = forms.BooleanField(
        label="I am not on the roster. Add me under my username",
        label_suffix="",
        required=False,
        widget=forms.HiddenInput,
    )

    def ask_who(self, question: forms.ValidationError) -> None:
        self.question = "" if self.cleaned_data["who"] else question.message
        if not self.question:
            self.add_error("who", question)
        self.fields["code"].widget = forms.HiddenInput()
        self.fields["who"].widget = forms.TextInput({"autofocus": True, "autocapitalize": "none"})
        self.fields["unlisted"].widget = forms.CheckboxInput()


class NoteForm(forms.Form):
    note = forms.CharField(max_length=200, required=False, help_text="What changed. Only the bot's authors see it.")


class BoundsForm(forms.Form):
    margin = forms.FloatField(
        required=False, initial=3, min_value=bounds.LEAST, max_value=bounds.MOST, help_text=bounds.MARGIN
    )
    error = forms.FloatField(
        required=False, initial=5, min_value=bounds.LEAST, max_value=bounds.MOST, help_text=bounds.ERROR
    )
