"""Forms for hands, final scores, disputes and card codes, and the parsing of what a pad posts."""

import hashlib
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils import timezone

from games.actions import MAX_TOTAL, check_hand, facts_from
from games.models import Hand, Match
from games.templatetags.card_faces import card_name
from league.results import disputes
from league.results.hand_comparison import MAX_COMPARED, Placement, UnsentHand
from upcard_kit.gin.cards import DECK
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import MAX_DEADWOOD, MAX_HAND_POINTS, HandFacts

UPCARDS = [("", "Choose…"), *((card.text, card_name(card)) for card in sorted(DECK))]
_PLACEMENT = re.compile(r"(same|mine|before|nowhere)-([0-9]{1,6})")


def seat_field(label: str, names: Sequence[object] = (0, 1), *, blank: str | None = "–") -> forms.TypedChoiceField:
    choices = [*([("", blank)] if blank else []), *((str(seat), str(name)) for seat, name in enumerate(names))]
    return forms.TypedChoiceField(label=label, choices=choices, coerce=int, empty_value=None, required=not blank)


def count_field(label: str, most: int, *, required: bool = False) -> forms.IntegerField:
    widget = forms.NumberInput({"inputmode": "numeric"})
    return forms.IntegerField(label=label, min_value=0, max_value=most, required=required, widget=widget)


def problems(form: forms.BaseForm) -> str:
    """A form's errors as one text, for a page that does not show the form's own fields."""
    return " ".join(
        f"{form[name].label}: {message}" if name in form.fields else str(message)
        for name, errors in form.errors.items()
        for message in errors
    )


class HandForm(forms.Form):
    """A knock, or a winner and points, or neither. `facts` is set once it is valid."""

    facts: HandFacts

    def __init__(self, data: Any, rules: Rules, names: Sequence[object], hand: Hand | None = None) -> None:
        initial = Hand.fields_for(hand.facts) if hand else {}
        initial["cancelled"] = hand is not None and hand.knocker is None and hand.winner is None
        super().__init__(data, initial=initial)
        self.rules, self.names = rules, names
        self.fields |= {
            "knocker": seat_field("Who knocked", names),
            "knocker_deadwood": count_field("The knocker's deadwood (0 for gin)", MAX_DEADWOOD),
            "defender_deadwood": count_field("The defender's deadwood, after lay-offs", MAX_DEADWOOD),
            "big_gin": forms.BooleanField(required=False),
            "upcard": forms.ChoiceField(label="The first upcard", choices=UPCARDS, required=False),
            "winner": seat_field("Or, with no deadwoods: who scored", names),
            "points": count_field("Their points", MAX_HAND_POINTS),
            "cancelled": forms.BooleanField(label="Or the hand was cancelled", label_suffix="", required=False),
        }
        for name, used in (("big_gin", rules.big_gin_bonus is not None), ("upcard", rules.needs_upcard)):
            if not used:
                self.fields[name].widget = forms.HiddenInput()

    def clean(self) -> None:
        if self.errors:
            return
        self.facts = facts_from(self.cleaned_data)
        try:
            check_hand(self.facts, self.rules)
        except ValidationError as error:
            if self.facts.knocker is None:
                raise
            knocker, defender = self.names[self.facts.knocker], self.names[1 - self.facts.knocker]
            named = error.message.replace("The knocker", str(knocker)).replace("The defender", str(defender))
            raise ValidationError(named) from None


class PadForm(HandForm):
    """A hand as the pad's own forms post it. `position` is the number that the page expected it to have."""

    gin = forms.BooleanField(required=False)
    key = forms.SlugField(max_length=64)
    position = forms.IntegerField(min_value=1, max_value=10**6, required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("gin") or self.cleaned_data.get("big_gin"):
            self.cleaned_data["knocker_deadwood"] = 0  # The pad hides that box, with whatever was in it.
        super().clean()


class UnsentForm(PadForm):
    """One hand of a phone's outbox. `seen` says which hands its pad showed, or else `position` does."""

    seen = forms.IntegerField(min_value=0, max_value=2**63, required=False)
    after = forms.SlugField(max_length=64, required=False)
    age = forms.IntegerField(min_value=0, max_value=10**9, required=False)  # Seconds: a phone's clock may be wrong.


def read_unsent(
    posted: QueryDict, match: Match | None, names: Sequence[object], table: int, shown: Rules | None = None
) -> list[UnsentHand]:
    """The script posts each hand as a query string in a `hand` field. A plain form is one hand itself.

    A hand must be possible under the match's rules or under those that its pad had `shown`, which may be older.
    """
    rule_sets = [rules for rules in (match.rules if match else None, shown) if rules]
    if "hand" not in posted:
        hand = _read_hand(posted, match, rule_sets, names, table)
        # All the forms of a page have one key, and the Back button lets it be used again for another hand.
        key = hashlib.sha256(f"{hand.key} {hand.facts}".encode()).hexdigest()
        return [UnsentHand(key, hand.facts, hand.typed_at, hand.seen)]
    if len(texts := posted.getlist("hand")) > MAX_COMPARED:
        raise ValidationError(f"A pad sends at most {MAX_COMPARED} hands at a time.")
    hands = (_read_hand(QueryDict(text), match, rule_sets, names, table) for text in texts)
    return list({hand.key: hand for hand in hands}.values())


def _read_hand(
    fields: QueryDict, match: Match | None, rule_sets: Sequence[Rules], names: Sequence[object], table: int
) -> UnsentHand:
    readings = [UnsentForm(fields, rules, names) for rules in rule_sets]
    if (form := next((each for each in readings if each.is_valid()), None)) is None:
        raise ValidationError(problems(readings[0]))
    given = form.cleaned_data
    if (seen := given["seen"]) is None:
        ids = [hand.pk for hand in disputes.hands_of(match, table)] if match else []
        seen = min(ids[(given["position"] or 1) - 1 :], default=max(ids, default=0) + 1) - 1
    typed_at = timezone.now() - timedelta(seconds=given["age"] or 0)
    return UnsentHand(given["key"], form.facts, typed_at, seen, given["after"])


def read_answer(posted: QueryDict, unsent: Sequence[UnsentHand]) -> dict[str, Placement]:
    """The placements that the player chose in reply to a question, by each hand's key."""
    found = {hand.key: _PLACEMENT.fullmatch(posted.get(f"place-{hand.key}", "")) for hand in unsent}
    return {key: Placement(cast(Any, place[1]), int(place[2])) for key, place in found.items() if place}


class TotalsForm(forms.Form):
    def __init__(self, data: Any, names: Sequence[object], totals: tuple[int, int] | None = None) -> None:
        super().__init__(data, initial=dict(zip(("first", "second"), totals or (), strict=False)))
        self.fields |= {
            "first": count_field(f"{names[0]}'s final score", MAX_TOTAL, required=True),
            "second": count_field(f"{names[1]}'s final score", MAX_TOTAL, required=True),
            "winner": seat_field("Who won", names, blank="Whoever has more"),
        }


class FinalsForm(forms.Form):
    """The final scores of several games, such as the three of a Hollywood card."""

    def __init__(self, data: Any, names: Sequence[object], games: Sequence[int]) -> None:
        super().__init__(data)
        self.games = games
        for game in games:
            for seat, name in enumerate(names):
                label = f"{name}'s final score" + (f" in game {game}" if len(games) > 1 else "")
                self.fields[f"{game}-{seat}"] = count_field(label, MAX_TOTAL, required=True)

    @property
    def finals(self) -> list[tuple[int, int]]:
        return [(self.cleaned_data[f"{game}-0"], self.cleaned_data[f"{game}-1"]) for game in self.games]


class WithdrawalForm(forms.Form):
    key = forms.SlugField(max_length=64)


class DisputeForm(forms.Form):
    reason = forms.CharField(label="What is wrong", max_length=500, required=False)


class CodeForm(forms.Form):
    code = forms.CharField(
        label="The code on your card",
        help_text="A class's code or a card table's works here too.",
        max_length=40,
        widget=forms.TextInput({"autocapitalize": "characters", "autocomplete": "off", "autofocus": True}),
    )
