"""What a request names: its account, a number, a chosen row, or a league or event that it may organise."""

from typing import TypeVar

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from accounts.models import User
from league import access
from league.models import Event, League

Row = TypeVar("Row", bound=Model)


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def number(request: HttpRequest, name: str) -> int | None:
    """A whole number that a button, a list or a hidden field sent."""
    text = request.POST.get(name) or request.GET.get(name, "")
    return int(text) if _is_number(text) else None


def numbers(request: HttpRequest, name: str) -> list[int]:
    return [int(text) for text in request.POST.getlist(name) if _is_number(text)]


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 10


def chosen(request: HttpRequest, name: str, rows: QuerySet[Row]) -> Row:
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
