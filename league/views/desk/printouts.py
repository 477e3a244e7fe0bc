"""Pages to print: pairings, scorecards, standings and players' cards."""

from collections.abc import Iterator

import segno
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from core.http import public_url
from core.text import plain
from games.models import TABLES
from league import links
from league.draw import byes, rounds
from league.models import Fixture, League, Player, PlayerLink
from league.standings import tables
from league.views.shortcuts import number, organised_event, organised_league

MOST_CARDS = 500


def qr_code(url: str) -> str:
    # Any mask is valid, and trying all eight for the best would take seconds for a club's cards.
    return str(segno.make(url, error="m", mask=2).svg_data_uri(border=2, light="#fff"))


@login_required
def event_printout(request: HttpRequest, pk: int, what: str) -> HttpResponse:
    event = organised_event(request, pk)
    if what not in ("pairings", "scorecards", "standings"):
        raise Http404
    latest = rounds.latest(event)
    fixtures = (latest.fixtures if latest else event.fixtures.in_play()).for_display().order_by("table", "pk")
    if event.partners:
        fixtures = fixtures.with_partners()
    seats = [seat for fixture in fixtures if not fixture.absent for seat in _seats(fixture)]
    seats += [(person, "", None) for person in (byes.unseated(latest) if latest else [])]
    context = {"event": event, "league": event.league, "round": latest, "fixtures": fixtures, "rows": range(1, 13)}
    context |= {"seats": sorted(seats, key=lambda seat: plain(seat[0].name)), "page": tables.event_table(event)}
    return render(request, f"desk/print_{what}.html", context)


def _seats(fixture: Fixture) -> Iterator[tuple[Player, str, Player | None]]:
    """Each person with the table at which they begin, and the other side."""
    for side, against in ((fixture.home, fixture.away), (fixture.away, fixture.home)):
        table = str(fixture.table or "") if against else ""
        if side and side.partners:
            for partner, (_, letter) in zip(side.partners, TABLES, strict=True):
                yield partner, table + letter if against else "", against
        elif side:
            yield side, table, against


@login_required
@never_cache
def player_cards(request: HttpRequest, slug: str) -> HttpResponse:
    league = organised_league(request, slug)
    if league.of_bots:
        raise PermissionDenied("Bots need no cards.")
    players = league.players.people().filter(active=True)
    if only := number(request, "player"):
        players = players.filter(pk=only)
    context = {
        "league": league,
        "cards": _cards(request, league, list(players[:MOST_CARDS])),
        "address": public_url(request, reverse("pad:code")),
    }
    local = public_url(request, "").partition("://")[2].startswith(("127.", "localhost"))
    return render(request, "desk/print_cards.html", {**context, "local": local})


def _cards(request: HttpRequest, league: League, players: list[Player]) -> list[tuple[PlayerLink, str, str]]:
    by_player = links.links_of(league, players)
    found = [(link := by_player[player.pk], public_url(request, link.get_absolute_url())) for player in players]
    return [(link, url, qr_code(url)) for link, url in found]
