from typing import Any

from django import forms
from django.template.defaultfilters import pluralize

from cardroom import clocks
from cardroom.models import DAY, MOST_DAYS, MOST_SECONDS, OnlineEvent
from league import online

CLOCKS = {
    "live": ("Live: a minute a move, and 5 minutes in reserve", clocks.live()),
    "quick": ("Quick: 15 seconds a move, and a minute in reserve", clocks.live(15, 60)),
    "slow": ("Slow: 3 days a move", clocks.slow()),
}


class NameForm(forms.Form):
    name = forms.CharField(label="Your name, if you like", max_length=30, required=False)


class CodeForm(forms.Form):
    code = forms.CharField(
        label="Your friend's code",
        max_length=40,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "characters"}),
    )


class OnlineForm(forms.Form):
    mode = forms.ChoiceField(
        label="Its matches",
        required=False,
        widget=forms.RadioSelect,
        choices={
            "": "are played with real cards",
            online.ALLOWED: "may be played online, where both players choose to",
            online.REQUIRED: "must be played online",
        },
    )
    clock = forms.ChoiceField(
        widget=forms.RadioSelect, choices={"live": "Live: seconds a move, and a reserve", "slow": "Slow: days a move"}
    )
    seconds = forms.IntegerField(label="Live: seconds a move", min_value=1, max_value=MOST_SECONDS, required=False)
    reserve = forms.IntegerField(
        label="Live: seconds in reserve",
        min_value=0,
        max_value=MOST_SECONDS,
        required=False,
        help_text="Each player's, for the whole match.",
    )
    days = forms.IntegerField(label="Slow: days a move", min_value=1, max_value=MOST_DAYS, required=False)
    memory_aid = forms.BooleanField(
        label="Show each player what their opponent has taken and discarded", required=False
    )

    def __init__(self, data: Any, terms: OnlineEvent | None, later_weeks: int = 0) -> None:
        initial: dict[str, object] = {"mode": "", "clock": "live", "seconds": 60, "reserve": 300, "days": 3}
        if terms:
            initial["mode"] = online.REQUIRED if terms.required else online.ALLOWED
            initial["memory_aid"] = terms.memory_aid
            live = {"seconds": terms.move_seconds, "reserve": terms.reserve_seconds}
            initial |= {"clock": "slow", "days": terms.move_seconds // DAY} if terms.slow else live
        super().__init__(data, initial=initial)
        if later_weeks:
            label = f"Do the same for its {later_weeks} later week{pluralize(later_weeks)}"
            self.fields["later_weeks"] = forms.BooleanField(label=label, required=False, initial=terms is None)

    def clean(self) -> None:
        given = self.cleaned_data
        for name in {"slow": ["days"], "live": ["seconds", "reserve"]}.get(given.get("clock", ""), []):
            if given.get(name) is None and name not in self.errors:
                self.add_error(name, "This clock needs a number here.")

    @property
    def terms(self) -> dict[str, int]:
        given = self.cleaned_data
        slow = given["clock"] == "slow"
        clock = clocks.slow(given["days"]) if slow else clocks.live(given["seconds"], given["reserve"])
        return {**clock, "required": given["mode"] == online.REQUIRED, "memory_aid": given["memory_aid"]}


class OpeningForm(forms.Form):
    tables = forms.IntegerField(
        label="How many people may play it at once",
        min_value=0,
        max_value=20,
        help_text="With 0, only you can. A guest's games count against your share of the workers.",
    )
