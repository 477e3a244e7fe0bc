"""What every page inside a league shares."""

from collections.abc import Mapping
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from league import access
from league.models import League

PAGE_SIZE = 50


def league_page(request: HttpRequest, league: League, template: str, context: Mapping[str, object]) -> HttpResponse:
    frame = {"league": league, "organising": access.organises(request, league), "mine": mine(request, league)}
    return render(request, template, {**frame, **context})


def mine(request: HttpRequest, league: League) -> list[int]:
    """The ids of the visitor's own players, whose rows stand out."""
    return sorted(access.own_players(request).filter(league=league).values_list("pk", flat=True))


def page_of(rows: Any, number: str | int | None, size: int = PAGE_SIZE) -> "Page[Any]":
    """The page of that number, or the nearest that exists."""
    return Paginator(rows, size).get_page(number)
