"""The forms with which a teacher sets an assignment, gives an extension and overrides a grade."""

from datetime import datetime
from typing import Any, cast

from django import forms
from django.db.models import QuerySet

from bots.courses import assignments
from bots.models import Assignment, Override, Version
from bots.models.assignments import MAX_POINTS, plain
from bots.views.forms import LocalTimeField
from league.models import League
from league.views.desk.forms import SettingsForm

SPARE_MARKS = 3


class AssignmentForm(SettingsForm):
    model = Assignment
    field_names = assignments.SETTINGS
    field_classes = {"deadline": LocalTimeField}

    def __init__(self, *args: Any, league: League, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        deadline = cast(LocalTimeField, self.fields["deadline"])
        deadline.zone, deadline.label = league.time_zone, f"Deadline ({league.time_zone})"
        cast(forms.ChoiceField, self.fields["tournament"]).choices = [("", "none"), *Assignment.Tournament.choices]

    def clean_deadline(self) -> datetime:
        """The field has no seconds, and dropping those of a stored deadline would reopen the grades."""
        typed: datetime = self.cleaned_data["deadline"]
        stored: datetime | None = self.instance.deadline
        return stored if stored and stored.replace(second=0, microsecond=0) == typed else typed


class MarkForm(forms.Form):
    opponent = forms.ModelChoiceField(Version.objects.none(), label="Against", empty_label="")
    win_rate = forms.DecimalField(label="Win rate, %", min_value=0, max_value=100, decimal_places=2)
    points = forms.DecimalField(min_value=0, max_value=MAX_POINTS, decimal_places=2)

    def __init__(self, *args: Any, yardsticks: QuerySet[Version], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.empty_permitted = True
        cast("forms.ModelChoiceField[Version]", self.fields["opponent"]).queryset = yardsticks

    def has_changed(self) -> bool:
        """A row that is empty is no mark, even if it was one before."""
        return any(self[name].data for name in self.fields)

    def clean_win_rate(self) -> Any:
        return self.cleaned_data["win_rate"] / 100


def marks_formset(data: Any, assignment: Assignment | None, yardsticks: QuerySet[Version]) -> Any:
    most = assignments.MAX_MARKS
    formset = forms.formset_factory(MarkForm, extra=SPARE_MARKS, max_num=most, absolute_max=most, validate_max=True)
    initial = [
        {"opponent": mark.opponent_id, "win_rate": mark.percent, "points": plain(mark.points)}
        for mark in (assignment.marks.all() if assignment else ())
    ]
    return formset(data, initial=initial, prefix="marks", form_kwargs={"yardsticks": yardsticks})


class ExtensionForm(forms.Form):
    until = LocalTimeField(required=False, help_text="It holds for their whole team. Empty takes it back.")

    def __init__(self, *args: Any, league: League, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        until = cast(LocalTimeField, self.fields["until"])
        until.zone, until.label = league.time_zone, f"Until ({league.time_zone})"


class OverrideForm(SettingsForm):
    model = Override
    field_names = ["points", "reason"]
    widgets = {"reason": forms.Textarea({"rows": 3})}
