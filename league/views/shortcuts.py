"""Helpers for the views inside a league: find what a request names, render the page, and show errors."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.paginator import Page, Paginator
from django.db.models import F, Model, Q, QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers, get_conditional_response, patch_cache_control
from django_htmx.http import HTMX_STOP_POLLING

from accounts.models import User
from core import idempotency
from core.ids import parse_id
from league import access
from league.models import Event, League, Player

PAGE_SIZE = 50


def league_page(request: HttpRequest, league: League, template: str, context: Mapping[str, object]) -> HttpResponse:
    frame = {"league": league, "organising": access.organises(request, league), "mine": mine(request, league)}
    with timezone.override(league.zone):
        return render(request, template, {**frame, **context})


def live_part(request: HttpRequest, event: Event, template: str, *also: object) -> HttpResponse:
    """The part of a page that spectators poll. While the event and `also` are unchanged, the answer is 304.

    Once the event has finished, the answer tells the page to stop asking.
    """
    own = mine(request, event.league)
    etag = '"{}"'.format("-".join(map(str, [event.revision, *also, *own])))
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
    """Render a page that is one form. The context may give a `lede`, and as `back` the object to return to."""
    return render(request, "layout/form.html", {"title": title, "form": form, "button": button, **context})


@contextmanager
def errors_on_form(form: BaseForm) -> Iterator[None]:
    """Catch a write function's ValidationError, and add it to the form's errors."""
    try:
        yield
    except ValidationError as error:
        form.add_error(None, error.messages)


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """Catch a write function's ValidationError, and show it on the next page."""
    try:
        yield
    except ValidationError as error:
        show_error(request, " ".join(error.messages))


def show_error(request: HttpRequest, message: str) -> None:
    """Show an error on the next page, and let the form that caused it be sent again."""
    messages.error(request, message)  # noqa: TID251
    idempotency.mark_failed(request)


Row = TypeVar("Row", bound=Model)


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def number(request: HttpRequest, name: str) -> int | None:
    """A whole number that a button, a list or a hidden field sent."""
    return parse_id(request.POST.get(name) or request.GET.get(name, ""))


def numbers(request: HttpRequest, name: str) -> list[int]:
    return [each for each in map(parse_id, request.POST.getlist(name)) if each is not None]


def chosen(request: HttpRequest, name: str, rows: QuerySet[Row]) -> Row:
    """The one of these rows whose id the request gives under this name."""
    if row := rows.filter(pk=number(request, name) or 0).first():
        return row
    raise ValidationError(f"Choose a {rows.model._meta.verbose_name}. If you did, the page was out of date.")


def organised_league(request: HttpRequest, slug: str) -> League:
    league = get_object_or_404(access.leagues(request), slug=slug)
    access.require_organiser(request, league)
    return league


def organised_event(request: HttpRequest, pk: int) -> Event:
    event = get_object_or_404(access.events(request), pk=pk)
    access.require_organiser(request, event.league)
    return event
