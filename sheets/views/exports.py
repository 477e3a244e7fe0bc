"""Download a league's standings, matches or hands as a spreadsheet."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404

from core.downloads import rate_limited
from core.http import client_address
from core.ratelimit import RateLimit
from core.spreadsheets import FORMATS, download
from league import access
from league.standings import tables
from league.views.shortcuts import league_page, number
from sheets import export

DOWNLOADS = RateLimit("downloads to this address", 120, 600)


def exports(request: HttpRequest, slug: str) -> HttpResponse:
    league = get_object_or_404(access.leagues(request), slug=slug)
    context = {
        "formats": FORMATS,
        "tables": ("standings", "matches", "hands"),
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
    chosen = [event] if event else events.filter(season=season) if season else events
    if what == "matches":
        response = download(title, extension, export.MATCHES, export.matches(chosen))
    elif what == "hands":
        response = download(title, extension, export.HANDS, export.hands(chosen))
    else:
        raise Http404
    return response if access.organises(request, league) else rate_limited(request, response)
