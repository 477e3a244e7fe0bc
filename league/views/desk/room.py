"""The room's screen. Nobody scrolls it, so long lists are set in columns, and a script sizes the type."""

from collections.abc import Sequence
from typing import TypeVar

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from core.http import public_url
from league import access
from league.draw import byes, rounds
from league.standings import tables
from league.views.desk.printouts import qr_code

LONGEST_COLUMN = 32
MOST_PLAYERS = 128
LATEST_MATCHES = 12
WIDEST_COLUMN = 8
"""Of a bracket. Its earlier rounds are in the list of tables as they are played."""
Row = TypeVar("Row")


def room(request: HttpRequest, pk: int) -> HttpResponse:
    event = get_object_or_404(access.events(request), pk=pk)
    round = rounds.latest(event)
    listed = round.fixtures.order_by("table", "pk") if round else event.fixtures.order_by("-pk")
    shown = list(listed.for_display().with_partners()[: MOST_PLAYERS // 2 if round else LATEST_MATCHES])
    table = tables.event_table(event) if event.format_spec.has_table else None
    context = {
        "event": event,
        "league": event.league,
        "round": round,
        "fixture_columns": _columns(shown, LONGEST_COLUMN // 2 if event.partners else LONGEST_COLUMN),
        "unseated": byes.unseated(round) if round else [],
        "standing_columns": _columns(table[:MOST_PLAYERS], LONGEST_COLUMN) if table else [],
        "widest": WIDEST_COLUMN,
        "cut_short": event.entries.filter(withdrawn=False).count() > MOST_PLAYERS,
        "qr": qr_code(public_url(request, event.get_absolute_url())),
    }
    return render(request, "desk/room.html", context)


def _columns(rows: Sequence[Row], longest: int) -> list[Sequence[Row]]:
    """Split the rows into as few columns as will hold them, of similar length."""
    count = -(-len(rows) // longest)
    return [rows[len(rows) * column // count : len(rows) * (column + 1) // count] for column in range(count)]
