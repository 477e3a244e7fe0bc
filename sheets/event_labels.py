"""A sheet tells events apart by name, but a season may have twelve called "Club night"."""

from collections import Counter
from collections.abc import Iterable

from league.models import Event
from sheets.reader.values import MAX_NAME, folded


def event_labels(events: Iterable[Event]) -> dict[Event, str]:
    """A name for each event that no other in its season has. The earliest keeps its own."""
    labels = {}
    used: Counter[tuple[int, str]] = Counter()
    for event in sorted(events, key=lambda event: event.pk):
        label = event.name
        while used[event.season_id, folded(label)]:
            used[event.season_id, folded(event.name)] += 1
            label = f"{event.name[: MAX_NAME - 8]} ({used[event.season_id, folded(event.name)]})"
        used[event.season_id, folded(label)] += 1
        labels[event] = label
    return labels
