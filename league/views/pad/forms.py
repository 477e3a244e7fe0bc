"""The hands that a pad posts, and the side-by-side question that it may get back."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils import timezone
from django.utils.http import urlencode

from games.actions import MAX_TOTAL, check_hand, facts_from
from games.descriptions import hand_in_words
from games.models import Hand, Match
from games.templatetags.card_faces import card_name
from league.results import disputes
from league.results.disputes import Answer
from league.results.hand_comparison import MOST_COMPARED, Place, Unsent, alike
from league.results.pad_sync import Question
from upcard_kit.gin.cards import DECK
from upcard_kit.gin.notation import write_facts
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import MAX_DEADWOOD, MAX_HAND_POINTS, HandFacts

UPCARDS = [("", "Choose…"), *((card.text, card_name(card)) for card in sorted(DECK))]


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
        except ValidationError as refusal:
            if self.facts.knocker is None:
                raise
            knocker, defender = self.names[self.facts.knocker], self.names[1 - self.facts.knocker]
            named = refusal.message.replace("The knocker", str(knocker)).replace("The defender", str(defender))
            raise ValidationError(named) from None


class PadForm(HandForm):
    gin = forms.BooleanField(required=False)
    key = forms.SlugField(max_length=64)
    position = forms.IntegerField(min_value=1, max_value=10**6, required=False)
    answer = forms.ChoiceField(choices=[(answer.value, answer.value) for answer in Answer], required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("gin") or self.cleaned_data.get("big_gin"):
            self.cleaned_data["knocker_deadwood"] = 0  # The pad hides that box, with whatever was in it.
        super().clean()


class UnsentForm(PadForm):
    """One hand of an outbox. It says what its pad showed by `seen`, or else by `position`."""

    seen = forms.IntegerField(min_value=0, max_value=2**63, required=False)
    after = forms.SlugField(max_length=64, required=False)
    age = forms.IntegerField(min_value=0, max_value=10**9, required=False)  # Seconds: a phone's clock may be wrong.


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


class KeyForm(forms.Form):
    key = forms.SlugField(max_length=64)


class DisputeForm(forms.Form):
    reason = forms.CharField(label="What is wrong", max_length=500, required=False)


class CodeForm(forms.Form):
    code = forms.CharField(
        label="The code on your card",
        max_length=40,
        widget=forms.TextInput({"autocapitalize": "characters", "autocomplete": "off", "autofocus": True}),
    )


_PLACE = re.compile(r"(same|mine|before|nowhere)-([0-9]{1,6})")


def read_unsent(posted: QueryDict, match: Match, names: Sequence[object], table: int) -> list[Unsent]:
    """Each `hand` is the query string of one. A form that is sent with no script is one hand itself."""
    if "hand" not in posted:
        hand = _read(posted, match, names, table)
        # All the forms of a page have one key, and the Back button lets it be used again for another hand.
        key = hashlib.sha256(f"{hand.key} {hand.facts}".encode()).hexdigest()
        return [Unsent(key, hand.facts, hand.typed_at, hand.seen)]
    if len(texts := posted.getlist("hand")) > MOST_COMPARED:
        raise ValidationError(f"A pad sends at most {MOST_COMPARED} hands at a time.")
    hands = (_read(QueryDict(text), match, names, table) for text in texts)
    return list({hand.key: hand for hand in hands}.values())


def _read(fields: QueryDict, match: Match, names: Sequence[object], table: int) -> Unsent:
    form = UnsentForm(fields, match.rules, names)
    if not form.is_valid():
        raise ValidationError(problems(form))
    given = form.cleaned_data
    if (seen := given["seen"]) is None:
        ids = [hand.pk for hand in disputes.hands_of(match, table)]
        seen = min(ids[(given["position"] or 1) - 1 :], default=max(ids, default=0) + 1) - 1
    typed_at = timezone.now() - timedelta(seconds=given["age"] or 0)
    return Unsent(given["key"], form.facts, typed_at, seen, given["after"])


def read_answer(posted: QueryDict, unsent: Sequence[Unsent]) -> dict[str, Place]:
    found = {hand.key: _PLACE.fullmatch(posted.get(f"place-{hand.key}", "")) for hand in unsent}
    return {key: Place(cast(Any, place[1]), int(place[2])) for key, place in found.items() if place}


def shown(question: Question, match: Match, names: Sequence[object]) -> dict[str, Any]:
    """The context of pad/question.html."""
    sheet = question.sheet

    def theirs(index: int) -> dict[str, object]:
        return {"name": _name(sheet[index], match), "words": hand_in_words(sheet[index].facts, match.rules, names)}

    rows: list[tuple[object, object]] = []
    hands, reached = [], question.start
    for number, (hand, place) in enumerate(zip(question.unsent, question.places, strict=True), start=1):
        mine = {
            **{"number": number, "key": hand.key, "place": str(place), "query": _query(hand)},
            "words": hand_in_words(hand.facts, match.rules, names),
            "choices": [(str(choice), label) for choice, label in _choices(hand, question, match)],
        }
        hands.append(mine)
        rows += [(theirs(index), None) for index in range(reached, place.at)]
        rows.append((theirs(place.at) if place.how == "same" else None, mine))
        reached = place.at + (place.how == "same")
    rows += [(theirs(index), None) for index in range(reached, len(sheet))]
    context = {"question": question, "hands": hands, "rows": rows}
    if len(hands) == 1 == len(sheet) - question.start:
        differ = not alike(question.unsent[0].facts, sheet[-1].facts, match.rules)
        return {**context, "rows": [(theirs(question.start), hands[0])], "one_each": True, "differ": differ}
    return context


def _name(hand: Hand, match: Match) -> str:
    several = match.length.most_games > 1 and not match.length.hollywood
    return f"hand {hand.number}" + (f" of game {hand.game.number}" if several else "")


def _choices(hand: Unsent, question: Question, match: Match) -> Iterator[tuple[Place, str]]:
    sheet = question.sheet
    for index in range(question.start, len(sheet)):
        name = _name(sheet[index], match)
        yield Place("before", index), f"New, before {name}"
        if alike(hand.facts, sheet[index].facts, match.rules):
            yield Place("same", index), f"Same as {name}"
        else:
            yield Place("same", index), f"Is {name}: keep the sheet"
            yield Place("mine", index), f"Is {name}: use mine"
    yield Place("before", len(sheet)), f"New, after {_name(sheet[-1], match)}" if sheet else "New"
    yield Place("nowhere"), "A slip: throw it away"


def _query(hand: Unsent) -> str:
    fields = {**write_facts(hand.facts), "key": hand.key, "seen": hand.seen, "after": hand.after}
    return urlencode({name: str(value) for name, value in fields.items()})
