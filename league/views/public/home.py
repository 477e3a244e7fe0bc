from datetime import timedelta

from django.db.models import Count, F, OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from core import site_settings
from core.models import unsuspended
from league import access
from league.models import Event, Fixture, League, Player
from league.views.public.leagues import league as front_page
from league.views.shortcuts import page_of

NEW_FOR = timedelta(days=7)


def home(request: HttpRequest) -> HttpResponse:
    """The league that the site has for its home page, if the visitor can see it."""
    chosen = site_settings.current().home_league_id
    if chosen and (league := access.leagues(request).filter(pk=chosen).first()):
        return front_page(request, league.slug)
    return all_leagues(request)


def all_leagues(request: HttpRequest) -> HttpResponse:
    """The first steps, the visitor's own leagues, and the listed ones. Those that played last come first."""
    headcount = Player.objects.people().filter(league=OuterRef("pk"), active=True).values("league")
    leagues = access.leagues(request).annotate(
        player_count=Subquery(headcount.annotate(count=Count("pk")).values("count").order_by())
    )
    leagues = leagues.alias(played_on=_last_played()).order_by(
        F("played_on").desc(nulls_last=True), "name__plain", "pk"
    )
    established = Q(listing=League.Listing.NEW, created_at__lt=timezone.now() - NEW_FOR, played_on__isnull=False)
    listed = leagues.filter(Q(listing=League.Listing.LISTED) | established, unsuspended())
    if site_settings.current().hide_bots:
        listed = listed.filter(kind=League.Kind.PEOPLE)
    own = access.own_leagues(request).values("pk")
    people = access.own_players(request).filter(league__kind=League.Kind.PEOPLE).select_related("league")
    return render(
        request,
        "league/home.html",
        {
            "own_players": [] if access.is_stranger(request) else people,
            "suspended": [] if access.is_stranger(request) else access.own_suspended_leagues(request),
            "own": leagues.filter(pk__in=own),
            "page": page_of(listed.exclude(pk__in=own), request.GET.get("page")),
        },
    )


def _last_played() -> Subquery:
    """The day of a league's latest play. It reads one match of each event, since a league may have millions."""
    tomorrow = timezone.localdate() + timedelta(days=1)  # A night dated next year must not stay on top until then.
    begun = Fixture.objects.filter(event=OuterRef("pk"), match__played_on__lte=tomorrow).order_by("-pk")
    events = Event.objects.filter(season__league=OuterRef("pk"))
    days = events.values(day=Subquery(begun.values("match__played_on")[:1]))
    return Subquery(days.order_by(F("day").desc(nulls_last=True))[:1])
