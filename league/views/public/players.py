from django.db.models import F, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from league import access
from league.models import Entry, Fixture
from league.standings.careers import career
from league.standings.charts import RatingChart
from league.standings.partners import partnerships
from league.views.shortcuts import league_page, page_of

_MATCHES_A_PAGE = 15
_OPPONENTS_A_PAGE = 20


def players(request: HttpRequest, slug: str) -> HttpResponse:
    """Everyone in the league, the highest rated first."""
    league = get_object_or_404(access.leagues(request), slug=slug)
    highest = F("rating__value").desc(nulls_last=True)
    listed = league.players.people().select_related("rating").order_by("-active", highest, "name__plain")
    if name := request.GET.get("name", "").replace("\0", "").strip()[:80]:
        listed = listed.filter(name__plain_contains=name)
    page = page_of(listed, request.GET.get("page"))
    # Not the rating's own count, which leaves out forfeits and lags behind.
    entries = Entry.objects.filter(player__in=list(page), event__in=access.events(request))
    played = dict(entries.values_list("player").annotate(matches=Sum(F("won") + F("drawn") + F("lost"))))
    context = {"tab": "players", "name": name, "page": page, "rows": [(each, played.get(each.pk, 0)) for each in page]}
    return league_page(request, league, "league/players.html", context)


def player(request: HttpRequest, pk: int) -> HttpResponse:
    player = get_object_or_404(access.players(request).select_related("rating"), pk=pk)
    fixtures = Fixture.objects.filter(event__in=access.events_in(request, player.league))
    total = career(player, fixtures)
    rating = getattr(player, "rating", None)
    newest_first = (
        fixtures.involving_any(player.sides()).released().order_by(F("match__played_on").desc(nulls_first=True), "-pk")
    )
    opponents = page_of(total.opponents, request.GET.get("opponents"), _OPPONENTS_A_PAGE)
    opponents.object_list = total.head_to_head(list(opponents))
    context = {
        "player": player,
        "may_claim": access.may_claim(request, player),
        "career": total,
        "partnerships": partnerships(player, fixtures),
        "opponents": opponents,
        "rating": rating,
        "chart": RatingChart(rating.trail) if rating and len(rating.trail) > 1 else None,
        "page": page_of(newest_first.exclude(away=None).for_display(), request.GET.get("page"), _MATCHES_A_PAGE),
    }
    return league_page(request, player.league, "league/player.html", context)
