"""Players and events as the admin offers them. Their names repeat from league to league, so each says its own."""

from typing import Any

from django.contrib.admin.views.autocomplete import AutocompleteJsonView
from django.db.models import Model

from league.models import Event, Player


def label(row: Model) -> str:
    if isinstance(row, Event):
        return f"{row}, {row.date:%d %b %Y} ({row.league})"
    return f"{row} ({row.league})" if isinstance(row, Player) else str(row)


class Suggestions(AutocompleteJsonView):
    def serialize_result(self, obj: Model, to_field_name: str) -> dict[str, Any]:
        return {**super().serialize_result(obj, to_field_name), "text": label(obj)}
