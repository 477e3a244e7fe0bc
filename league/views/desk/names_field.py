"""A box for a list of names, which shows what it read and asks when that is in doubt."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from league.names import MAX_NAMES, Person, Reading, listed, read_names

MAX_TEXT = 1_000_000


@dataclass(frozen=True)
class Pasted:
    """The text, and the answers to what was asked about it."""

    text: str
    apart: str = ""
    """How the unsure lines are meant: `one` or `several`."""
    different: frozenset[int] = frozenset()
    seen: str = ""
    """Names the questions that were shown, so that the answers hold for no other list."""

    def __bool__(self) -> bool:
        return bool(self.text)


class Names(list[Person]):
    """The new people, as (name, reference)."""

    def __init__(self, reading: Reading) -> None:
        super().__init__(reading.people)
        self.reading = reading

    @property
    def summary(self) -> str:
        """A message that says who was added and who was not."""
        read = self.reading
        sentences = [
            f"Added {len(self):,}: {listed(person.name for person in self)}." if self else "Added nobody.",
            read.repeated and f"Not added again: {listed(person.name for person in read.repeated)}.",
            read.heading and f"“{read.heading[:80]}” was taken as a heading.",
        ]
        return " ".join(filter(None, sentences))  # type: ignore[arg-type]


class NamesWidget(forms.Textarea):
    known: tuple[Person, ...] = ()

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Pasted:
        ticked = forms.SelectMultiple().value_from_datadict(data, files, f"{name}_different") or ()
        places = frozenset(int(place) for place in ticked if place.isdecimal() and len(place) <= len(str(MAX_NAMES)))
        return Pasted(data.get(name) or "", data.get(f"{name}_apart", ""), places, data.get(f"{name}_seen", ""))

    def read(self, pasted: Pasted) -> tuple[Reading, str]:
        """Read the list, and return it with a hash of its questions. Answers to other questions are ignored."""
        if len(pasted.text) > MAX_TEXT:
            raise ValidationError(f"A list of names is at most {MAX_TEXT:,} characters.")
        several = pasted.apart == "several"
        reading = read_names(pasted.text, self.known, several=several)
        doubts = (reading.namesakes, reading.unsure and pasted.text.split(), reading.left_out)
        asked = hashlib.sha256(ascii(doubts).encode()).hexdigest()[:16] if any(doubts) else ""
        if pasted.different and pasted.seen == asked:
            reading = read_names(pasted.text, self.known, different=pasted.different, several=several)
        return reading, asked

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        pasted = value if isinstance(value, Pasted) else Pasted(value or "")
        box = super().render(name, pasted.text, attrs, renderer)
        try:
            reading, asked = self.read(pasted)
        except ValidationError:  # The field shows it.
            return box
        context = {"box": box, "name": name, "pasted": pasted, "reading": reading, "asked": asked}
        return render_to_string("desk/names_read.html", context) if asked else box


class NamesField(forms.Field):
    """Cleans to `Names`. A list that is in doubt is sent back once, with the questions under the box."""

    widget: Any = NamesWidget(attrs={"rows": 6})

    def knows(self, people: Iterable[tuple[str, str]]) -> None:
        """Set the people who exist already, as (name, reference)."""
        self.widget.known = tuple(Person(*person) for person in people)

    def clean(self, value: Pasted) -> Names:
        self.validate(value.text.strip())
        reading, asked = self.widget.read(value)
        if (asked and value.seen != asked) or (reading.unsure and value.apart not in ("one", "several")):
            raise ValidationError("Nothing is saved yet. Check how the names were read, then send this again.")
        return Names(reading)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(data)
