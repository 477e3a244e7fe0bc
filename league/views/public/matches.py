from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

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
