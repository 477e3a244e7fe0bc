"""House rules as plain questions. A question left blank takes the preset's answer."""

import json
from typing import Any, cast

from django import forms

from core.forms import FoldMixin
from league.models import League
from upcard_kit.gin.rules import BOUNDS, PRESETS

PRESET_CHOICES = {
    "classic": "Classic: knock on 10, game to 100, no bonuses at the end",
    "modern": "Modern: big gin, game bonus, boxes and shutouts",
    "traditional": "Traditional: gin 20, undercut 10, boxes, the winner deals",
    "oklahoma": "Oklahoma: the upcard sets the knock, spades double",
    "straight": "Straight gin: no knocking",
    "eaai": "EAAI: classic, with the upcard offered first",
}
_YES_NO = {"on": "yes", "off": "no"}
QUESTIONS: dict[str, tuple[str, dict[str, str] | None]] = {
    "target": ("How many points win a game?", None),
    "knock_limit": (
        "How much deadwood may you knock with?",
        {"0": "none: gin only", **{str(n): str(n) for n in range(1, 101)}, "upcard": "the first upcard's value"},
    ),
    "gin_bonus": ("What is the bonus for gin?", None),
    "undercut_bonus": ("What is the bonus for an undercut?", None),
    "big_gin_bonus": ("What is the bonus for big gin? (0 if you do not play it)", None),
    "tie": ("What if the deadwoods are equal?", {"undercut": "it is an undercut", "knocker": "nobody scores"}),
    "opening": ("Is the upcard offered to both players first?", {"offer": "yes", "free": "no"}),
    "next_dealer": ("Who deals next?", {"alternate": "take turns", "winner": "the winner", "loser": "the loser"}),
    "game_bonus": ("What is the bonus for winning the game?", None),
    "box_bonus": ("What is each hand won (a box) worth at the end?", None),
    "gin_boxes": ("How many extra boxes does gin earn?", None),
    "undercut_boxes": ("How many extra boxes does an undercut earn?", None),
    "shutout": (
        "What doubles when the loser scored nothing?",
        {"off": "nothing", "hand_points": "the hand points", "game_bonus": "the game bonus", "total": "the total"},
    ),
    "ace_gin_only": ("Does an ace as the first upcard mean gin only?", _YES_NO),
    "spade_doubles": ("Does a spade as the first upcard double the hand?", _YES_NO),
}


def _answer(name: str, value: object) -> str:
    if QUESTIONS[name][1] is None:
        return str(value or 0)
    return "on" if value is True else "off" if value is None or value is False else str(value)


class RulesForm(FoldMixin, forms.Form):
    """Shows the preset, the game's length and the questions that have an answer already."""

    preset = forms.ChoiceField(label="Which rules do you play?", initial="classic")

    first = ["preset", "target"]
    fold = "Knocking, bonuses and the deal"
    headings = {
        "Knocking": ["knock_limit", "tie", "gin_bonus", "undercut_bonus", "big_gin_bonus"],
        "The deal": ["opening", "next_dealer", "ace_gin_only", "spade_doubles"],
        "At the end of a game": ["game_bonus", "box_bonus", "gin_boxes", "undercut_boxes", "shutout"],
    }

    class Media:
        js = ["js/presets.js"]

    def __init__(
        self,
        *args: Any,
        house_rules: dict[str, object] | None = None,
        inherited: League | None = None,
        for_bots: bool = False,
        **kwargs: Any,
    ) -> None:
        """For an event, `inherited` is its league, whose rules stand in for a preset."""
        super().__init__(*args, **kwargs)
        bases = dict(PRESETS)
        offered = [each for each in PRESET_CHOICES.items() if each[0] != "eaai"]  # A bot competition's rules.
        if for_bots or self.initial.get("preset") == "eaai":
            offered = list(PRESET_CHOICES.items())
        cast(forms.ChoiceField, self.fields["preset"]).choices = offered
        if inherited:
            bases[""] = inherited.rules
            offered = [("", f"The {inherited.noun}'s rules"), *offered]
            self.fields["preset"] = forms.ChoiceField(label="Start from", choices=offered, required=False)
        for name, (label, choices) in QUESTIONS.items():
            if choices:
                options = [("", "as in the rules above"), *choices.items()]
                field: forms.Field = forms.ChoiceField(label=label, choices=options, required=False)
            else:
                low, high = BOUNDS[name]
                field = forms.IntegerField(label=label, min_value=low, max_value=high, required=False)
            usual = {preset: _answer(name, getattr(rules, name)) for preset, rules in bases.items()}
            field.widget.attrs["data-usual"] = json.dumps(
                {preset: (choices or {}).get(a, a) for preset, a in usual.items()}
            )
            self.fields[name] = field
        self.first = [*self.first, *(name for name in house_rules or {} if name not in self.first)]
        self.initial = {**self.initial, **{name: _answer(name, value) for name, value in (house_rules or {}).items()}}

    @property
    def settings(self) -> dict[str, Any]:
        given = {name: self.cleaned_data[name] for name in QUESTIONS if self.cleaned_data[name] not in (None, "")}
        return {"preset": self.cleaned_data["preset"], "house_rules": given}
