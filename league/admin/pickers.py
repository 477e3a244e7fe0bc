"""Rows as the admin offers and lists them. Their names repeat from league to league, so each says where it is."""

from typing import Any

from django import forms
from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.db.models import Model

from games.descriptions import hand_in_words
from games.models import Hand
from league.models import Event, Fixture, Player, Round


def label(row: Model) -> str:
    match row:
        case Player():
            return f"{row} ({row.league})"
        case Event():
            return f"{row}, {row.date:%d %b %Y} ({row.league})"
        case Round():
            return f"{row} of {label(row.event)}"
        case Fixture():
            return f"{row}, {f'{row.round} of ' if row.round else ''}{label(row.event)}"
        case Hand():
            fixture = row.game.match.fixture
            words = hand_in_words(row.facts, row.game.match.rules, fixture.players)
            return f"{words}: hand {row.number} of game {row.game.number} in {label(fixture)}"
    return str(row)


class Picker(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Model) -> str:
        return label(obj)


class Suggestions(AutocompleteJsonView):
    def serialize_result(self, obj: Model, to_field_name: str) -> dict[str, Any]:
        return {**super().serialize_result(obj, to_field_name), "text": label(obj)}
