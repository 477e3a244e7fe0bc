"""Addresses and context for the two pads of a match with partners, one at each table."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from games.models import TABLES
from games.scoresheet import GameSheet
from league import access
from league.models import Fixture, Player
from league.views.pad.context import signed


class TableLetter:
    regex = "[ab]"

    def to_python(self, letter: str) -> int:
        return "ab".index(letter)

    def to_url(self, table: int) -> str:
        return "ab"[table]


def address(match: int, table: int | None) -> str:
    return reverse("pad:score", args=[match] if table is None else [match, table])


def choose_table(request: HttpRequest, fixture: Fixture) -> HttpResponse:
    """Ask which table's pad is wanted. A player who stays at one table is sent straight to its pad."""
    assert fixture.match is not None
    person = access.seated_person(request, fixture)
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"error": "Choose a table: each has its own pad."}, status=404)
    if person and person.pk in fixture.home.partner_ids:
        table = fixture.home.partner_ids.index(person.pk)
        return redirect(address(fixture.match.pk, table) + ("?dispute" if "dispute" in request.GET else ""))
    tables = [_table(fixture, table, fixture.match.games.filter(hands__table=table).count()) for table, _ in TABLES]
    return render(request, "pad/tables.html", {"fixture": fixture, "league": fixture.league, "tables": tables})


def at_table(fixture: Fixture, sheets: Sequence[GameSheet], table: int, person: Player | None) -> dict[str, Any]:
    """What one table's pad shows in place of an ordinary pad's."""
    rows = [row for sheet in sheets for row in sheet.rows]
    own = [row for row in rows if row[0].table == table]
    won, beside = [signed(line) for _, line in own], [signed(line) for hand, line in rows if hand.table != table]
    here = _table(fixture, table, len(won))
    return {
        "last": own[-1] if own else None,
        "totals": {"won": won, "beside": beside},
        "here": here,
        "other": _table(fixture, 1 - table, len(beside)),
        "ahead": len(won) - len(beside),
        "moves": person is not None and person.pk in fixture.players[1].partner_ids and person not in here["players"],
    }


def _table(fixture: Fixture, table: int, played: int) -> dict[str, Any]:
    assert fixture.match_id is not None
    shown = {"letter": TABLES[table][1], "address": address(fixture.match_id, table), "deal": played + 1}
    return {**shown, "players": fixture.partners_at(table, played + 1)}
