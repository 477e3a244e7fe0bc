"""A league's front page, its seasons, its calendar and the table that a club embeds in its own site."""

from functools import partial

from csp.decorators import csp_replace
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt

from core.http import public_url
from league import access, calendars
from league.models import Event, League, Season
from league.standings import forecasts, honours, tables
from league.views.shortcuts import league_page, page_of

_FEATURED_EVENTS, _LISTED_EVENTS = 2, 5
_FRONT_ROWS = 10
_EMBEDDED_ROWS = 200


def league(request: HttpRequest, slug: str) -> HttpResponse:
    """The league's front page: what is being played and what is next, beside the top of the season's table."""
    league = get_object_or_404(access.leagues(request), slug=slug)
    season = league.current_season()
    events = access.events(request).filter(season__league=league)
    playing = list(events.filter(state=Event.State.UNDER_WAY)[: _FEATURED_EVENTS + _LISTED_EVENTS])
    last_played = [] if playing else list(events.filter(state=Event.State.FINISHED)[:1])
    featured, ahead = [*playing[:_FEATURED_EVENTS], *last_played], list(events.ahead(league)[: 1 + _LISTED_EVENTS])
    counted = set(tables.counted_events(season).exclude(state=Event.State.UPCOMING).values_list("pk", flat=True))
    says_more = len(counted) > 1 or not counted <= {event.pk for event in featured}
    table = tables.season_table(season) if says_more else None
    context = {
        "tab": "now",
        "playing": playing[:_FEATURED_EVENTS],
        "also_playing": playing[_FEATURED_EVENTS:],
        "ahead": ahead,
        "last_played": last_played,
        "calendar": _calendar_path(request, league) if ahead else None,
        "season": season,
        "season_page": page_of(table, 1, _FRONT_ROWS) if table else None,
        "latest": events.exclude(pk__in=events.ahead(league).values("pk"))[:_LISTED_EVENTS],
    }
    return league_page(request, league, "league/league.html", context)


def current_season(request: HttpRequest, slug: str) -> HttpResponse:
    return _season_page(request, get_object_or_404(access.leagues(request), slug=slug).current_season())


def season(request: HttpRequest, pk: int) -> HttpResponse:
    return _season_page(request, get_object_or_404(access.seasons(request), pk=pk))


def _season_page(request: HttpRequest, season: Season) -> HttpResponse:
    table = tables.season_table(season)
    context = {
        "tab": "season",
        "result": honours.of_season(season, table),
        "forecast": forecasts.stored(season),
        "calendar": None if season.closed else _calendar_path(request, season.league),
        "season": season,
        "page": page_of(table, request.GET.get("page")),
        "events": access.events(request).filter(season=season),
        "seasons": honours.newest_first(season.league),
    }
    return league_page(request, season.league, "league/season.html", context)


def _calendar_path(request: HttpRequest, league: League) -> str:
    path = reverse("league:calendar", args=[league.slug])
    return path if league.public else f"{path}?key={calendars.key_for(request, league)}"


@never_cache
def calendar(request: HttpRequest, slug: str) -> HttpResponse:
    league = League.objects.filter(slug=slug).first()
    if league is None or not (
        access.leagues(request).filter(pk=league.pk).exists()
        or calendars.opens(request, request.GET.get("key", ""), league)
    ):
        raise Http404
    feed = calendars.feed(league, partial(public_url, request))
    return HttpResponse(feed, content_type="text/calendar; charset=utf-8")


@xframe_options_exempt
@csp_replace({"frame-ancestors": ["*"]})  # type: ignore[arg-type]
def embed(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    """The current season's table, or one event's. It is the same for everyone, so framing it gives nothing away."""
    league = get_object_or_404(access.public_leagues(), slug=slug)
    shown: Season | Event
    if pk is None:
        shown = league.current_season()
        table = tables.season_table(shown)
    else:
        shown = get_object_or_404(Event, pk=pk, season__league=league, hidden=False)
        table = tables.event_table(shown)
    context = {"league": league, "shown": shown, "page": page_of(table, 1, _EMBEDDED_ROWS)}
    return render(request, "league/embed.html", context)
