from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from league import access
from league.models import League, Player
from league.views.shortcuts import page_of


def home(request: HttpRequest) -> HttpResponse:
    """The first steps, and the leagues that the visitor can see, their own first."""
    headcount = Player.objects.people().filter(league=OuterRef("pk"), active=True).values("league")
    leagues = access.leagues(request).annotate(
        player_count=Subquery(headcount.annotate(count=Count("pk")).values("count").order_by())
    )
    own = access.own_leagues(request).values("pk")
    people = access.own_players(request).filter(league__kind=League.Kind.PEOPLE).select_related("league")
    return render(
        request,
        "league/home.html",
        {
            "own_players": [] if access.is_stranger(request) else people,
            "own": leagues.filter(pk__in=own),
            "page": page_of(leagues.exclude(pk__in=own), request.GET.get("page")),
        },
    )
