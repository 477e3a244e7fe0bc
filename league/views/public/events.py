"""An event: its live table, crosstable, rounds and matches."""

from collections.abc import Mapping

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from games.descriptions import rules_in_words, variants_in_words
from league import access
from league.models import Event
from league.standings import tables
from league.standings.crosstable import crosstable as cross
from league.views.shortcuts import league_page, live_part, page_of

_CROSS_ROWS, _CROSS_COLUMNS = 30, 10


def event(request: HttpRequest, pk: int) -> HttpResponse:
    event = get_object_or_404(access.events(request), pk=pk)
    stages = access.events(request).filter(Q(fed_by=event) | Q(pk=event.fed_by_id or 0))
    return _event_page(request, event, "league/event.html", {"view": "standings", "stages": stages})


def live(request: HttpRequest, pk: int) -> HttpResponse:
    return live_part(request, get_object_or_404(access.events(request), pk=pk), "league/live.html")


def crosstable(request: HttpRequest, pk: int) -> HttpResponse:
    event = get_object_or_404(access.events(request), pk=pk)
    table = tables.event_table(event)
    rows = page_of(table, request.GET.get("page"), _CROSS_ROWS)
    columns = page_of(table, request.GET.get("columns"), _CROSS_COLUMNS)
    context = {
        "view": "crosstable",
        "page": rows,
        "columns": columns,
        "grid": cross(event, list(rows), list(columns)),
    }
    return _event_page(request, event, "league/crosstable.html", context)


def matches(request: HttpRequest, pk: int) -> HttpResponse:
    event = get_object_or_404(access.events(request), pk=pk)
    page = page_of(event.fixtures.for_display().order_by("-pk"), request.GET.get("page"))
    return _event_page(request, event, "league/matches.html", {"view": "matches", "page": page})


def rules(request: HttpRequest, pk: int) -> HttpResponse:
    event = get_object_or_404(access.events(request), pk=pk)
    usual = {sentence for part in rules_in_words(event.league.rules).values() for sentence in part}
    words = rules_in_words(event.rules) | variants_in_words([event.length])
    context = {"view": "rules", "words": words, "usual": usual}
    return _event_page(request, event, "league/event_rules.html", context)


def round_(request: HttpRequest, pk: int) -> HttpResponse:
    """A round's pairings and results, and the table as it stood after it."""
    shown = get_object_or_404(access.rounds(request), pk=pk)
    fixtures = shown.fixtures.for_display().order_by("table", "pk")
    context: dict[str, object] = {"view": "round", "round": shown, "fixtures": fixtures}
    if shown.status != shown.Status.SCHEDULED and shown.event.format_spec.has_table:
        table = tables.event_table(shown.event, after_round=shown.number)
        context["page"] = page_of(table, request.GET.get("page"))
    return _event_page(request, shown.event, "league/round.html", context)


def _event_page(request: HttpRequest, event: Event, template: str, context: Mapping[str, object]) -> HttpResponse:
    return league_page(request, event.league, template, {"event": event, **context})
