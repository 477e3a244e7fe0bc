"""What every page inside a league shares."""

from collections.abc import Mapping
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import F, Q
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers, get_conditional_response, patch_cache_control
from django_htmx.http import HTMX_STOP_POLLING

from league import access
from league.models import Event, League, Player

PAGE_SIZE = 50


def league_page(request: HttpRequest, league: League, template: str, context: Mapping[str, object]) -> HttpResponse:
    frame = {"league": league, "organising": access.organises(request, league), "mine": mine(request, league)}
    return render(request, template, {**frame, **context})


def live_part(request: HttpRequest, event: Event, template: str) -> HttpResponse:
    """The part of a page that spectators poll. While the league is unchanged, the answer is 304.

    Once the event has finished, the answer tells the page to stop asking.
    """
    own = mine(request, event.league)
    etag = '"{}"'.format("-".join(map(str, [event.league.revision, *own])))
    if event.finished and "HX-Request" in request.headers:
        response = render(request, template, {"event": event, "mine": own}, status=HTMX_STOP_POLLING)
        add_never_cache_headers(response)
        return response
    response = get_conditional_response(request, etag=etag) or render(request, template, {"event": event, "mine": own})
    response["ETag"] = etag
    patch_cache_control(response, private=True, no_cache=True)
    return response


def mine(request: HttpRequest, league: League) -> list[int]:
    """The ids of the visitor's own players and then of their pairs, whose rows stand out."""
    if access.is_stranger(request):
        return []
    own = access.own_players(request).filter(league=league).values("pk")
    sides = Player.objects.filter(Q(pk__in=own) | Q(partner_0__in=own) | Q(partner_1__in=own), league=league)
    return list(sides.order_by(F("partner_0").asc(nulls_first=True), "pk").values_list("pk", flat=True))


def page_of(rows: Any, number: str | int | None, size: int = PAGE_SIZE) -> "Page[Any]":
    """The page of that number, or the nearest that exists."""
    return Paginator(rows, size).get_page(number)


def form_page(
    request: HttpRequest, title: str, form: BaseForm, button: str = "Save", **context: object
) -> HttpResponse:
    """A page that is one form. It may have a `lede`, and a `back` that has an address."""
    return render(request, "layout/form.html", {"title": title, "form": form, "button": button, **context})
