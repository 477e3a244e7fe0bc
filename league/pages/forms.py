"""How pages pass a write function's refusal on to whoever asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Model, QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.models import User
from league import access
from league.models import Event, League

Row = TypeVar("Row", bound=Model)


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except ValidationError as refusal:
        form.add_error(None, refusal.messages)


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))


def form_page(
    request: HttpRequest, title: str, form: BaseForm, button: str = "Save", **context: object
) -> HttpResponse:
    """A page that is one form. It may have a `lede`, and a `back` that has an address."""
    return render(request, "layout/form.html", {"title": title, "form": form, "button": button, **context})


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied("Sign in first.")
    return request.user


def number(request: HttpRequest, name: str) -> int | None:
    """A whole number that a button, a list or a hidden field sent."""
    text = request.POST.get(name) or request.GET.get(name, "")
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None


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
