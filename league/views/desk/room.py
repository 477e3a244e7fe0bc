"""The room's screen. Nobody scrolls it, so long lists are set in columns and smaller type."""

from collections.abc import Sequence
from typing import TypeVar

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from core.http import public_url
from league import access
from league.draw import rounds
from league.draw.formats import get_format
from league.standings import tables
from league.views.desk.printouts import qr_code

LINES = (12, 16, 20, 26, 32)
"""The lengths of column that the style sheet has a size of type for."""
MOST_PLAYERS = 128
LATEST_MATCHES = 12
WIDEST_COLUMN = 8
"""Of a bracket. Its earlier rounds are in the list of tables as they are played."""
Row = TypeVar("Row")


def room(request: HttpRequest, pk: int) -> HttpResponse:
    event = get_object_or_404(access.events(request), pk=pk)
    round = rounds.latest(event)
    listed = round.fixtures.order_by("table", "pk") if round else event.fixtures.order_by("-pk")
    fixtures = _columns(list(listed.for_display()[: MOST_PLAYERS // 2 if round else LATEST_MATCHES]))
    table = tables.event_table(event) if event.format_spec.has_table else None
    standings = _columns(table[:MOST_PLAYERS]) if table else []
    longest = max(map(len, [*fixtures, *standings]), default=0)
    drawn = get_format(event).drawn_lines(event, WIDEST_COLUMN)
    longest = min(max(longest + len(event.section_names), drawn), LINES[-1])
    context = {
        "event": event,
        "league": event.league,
        "round": round,
        "fixture_columns": fixtures,
        "standing_columns": standings,
        "widest": WIDEST_COLUMN,
        "lines": next(lines for lines in LINES if lines >= longest),
        "cut_short": event.entries.filter(withdrawn=False).count() > MOST_PLAYERS,
        "qr": qr_code(public_url(request, event.get_absolute_url())),
    }
    return render(request, "desk/room.html", context)


def _columns(rows: Sequence[Row]) -> list[Sequence[Row]]:
    """Split the rows into as few columns as will hold them, of similar length."""
    count = -(-len(rows) // LINES[-1])
    return [rows[len(rows) * column // count : len(rows) * (column + 1) // count] for column in range(count)]
