from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django_htmx.http import HTMX_STOP_POLLING

from games import scoresheet
from league import access
from league.views.shortcuts import league_page, page_of

_GAMES_A_PAGE = 10


def match(request: HttpRequest, pk: int) -> HttpResponse:
    """The score sheet."""
    fixture = get_object_or_404(access.fixtures(request).for_display(), match=pk)
    match = fixture.match
    assert match is not None
    page = page_of(match.games.values_list("number", flat=True), request.GET.get("page"), _GAMES_A_PAGE)
    context = {
        "fixture": fixture,
        "event": fixture.event,
        "match": match,
        "players": fixture.players,
        "page": page,
        "sheets": scoresheet.sheets(match, page[0], page[-1]) if page else [],
        "may_score": not match.over and access.may_score(request, fixture),
        "may_dispute": (match.played_on or match.over)
        and not match.refereed
        and access.seated_player(request, fixture),
    }
    return league_page(request, fixture.league, "league/match.html", context)


@never_cache
def countdowns(request: HttpRequest, pk: int) -> HttpResponse:
    """The part of a pad or a card table that keeps up with the round's time, and with the time to sit down."""
    fixture = get_object_or_404(access.fixtures(request).for_display(), match=pk)
    assert fixture.match is not None
    settled = fixture.match.refereed and not fixture.event.round_minutes  # Both have come, and nothing else is timed.
    status = HTMX_STOP_POLLING if settled and "HX-Request" in request.headers else 200
    return render(request, "schedule/match.html", {"fixture": fixture}, status=status)
