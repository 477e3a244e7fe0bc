"""Download a league's standings, matches or hands as a spreadsheet."""

from collections.abc import Iterator

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404

from core.downloads import DOWNLOADS
from core.http import client_address
from core.spreadsheets import FORMATS, download, file_name
from jobs import downloads
from jobs.deferred import Progress
from league import access
from league.models import Event
from league.standings import tables
from league.views.shortcuts import league_page, number
from sheets import export

#: So many rows take about a second to write.
MOST_AT_ONCE = {"csv": 20_000, "json": 20_000, "xlsx": 5_000}
_SHEETS = {"matches": (export.MATCHES, export.matches), "hands": (export.HANDS, export.hands)}


def exports(request: HttpRequest, slug: str) -> HttpResponse:
    league = get_object_or_404(access.leagues(request), slug=slug)
    context = {
        "formats": FORMATS,
        "tables": ("standings", *_SHEETS),
        "events": access.events(request).filter(season__league=league)[:200],
    }
    return league_page(request, league, "sheets/exports.html", context)


def table(request: HttpRequest, slug: str, what: str, extension: str) -> HttpResponseBase:
    """Of the league, or of the event or season that the query names."""
    league = get_object_or_404(access.leagues(request), slug=slug)
    DOWNLOADS.spend(client_address(request))
    events = access.events(request).filter(season__league=league)
    event = get_object_or_404(events, pk=pk) if (pk := number(request, "event")) else None
    season = get_object_or_404(league.seasons, pk=pk) if (pk := number(request, "season")) else None
    title = f"{league} {event or season or ''} {what}"
    if what == "standings":
        rows = tables.event_table(event) if event else tables.season_table(season or league.current_season())
        return download(title, extension, export.STANDINGS, export.standings(rows))
    if what not in _SHEETS or extension not in FORMATS:
        raise Http404
    chosen = events.filter(pk=event.pk) if event else events.filter(season=season) if season else events
    ids, most = list(chosen.order_by("pk").values_list("pk", flat=True)), MOST_AT_ONCE[extension]
    return downloads.respond(
        request,
        write_sheet,
        {"events": ids, "what": what, "extension": extension},
        filename=file_name(title, extension),
        content_type=FORMATS[extension].content_type,
        large=export.is_larger(ids, most, by_hand=what == "hands"),
        metered=not access.organises(request, league),
    )


def write_sheet(progress: Progress, events: list[int], what: str, extension: str) -> Iterator[bytes]:
    headings, rows_of = _SHEETS[what]
    rows = rows_of(Event.objects.select_related("season__league").in_bulk(events).values())
    total = export.row_count(events, by_hand=what == "hands")
    return FORMATS[extension].write(headings, progress.track("Writing the rows", rows, total))
