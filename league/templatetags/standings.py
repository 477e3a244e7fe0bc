from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django import template
from django.core.paginator import Page

from core.http import public_url
from games.descriptions import what_to_write
from league.draw import advancement, bracket_layout
from league.draw.algorithms.knockout import Side
from league.draw.brackets import Bracket
from league.draw.formats import get_bracket
from league.models import Event, Fixture, Forecast, Player, Round
from league.models.fixtures import FixtureQuerySet
from league.ranking import TableRow
from league.standings import forecasts, tables
from league.views.shortcuts import page_of

register = template.Library()
register.filter(what_to_write)
register.filter(forecasts.pairing_chances)
register.filter(advancement.misplacements)


@register.simple_tag
def standings_page(event: Event, number: str | None = None) -> "Page[Any]":
    return page_of(tables.event_table(event), number)


@register.filter
def has_draws(rows: Iterable[TableRow]) -> bool:
    return any(row.record.drawn for row in rows)


@register.filter
def is_net(rows: Iterable[TableRow]) -> bool:
    return any(row.net for row in rows)


@register.filter
def by_points(rows: Iterable[TableRow]) -> bool:
    return all(row.by_points for row in rows)


@register.simple_tag
def bracket_of(event: Event) -> Bracket:
    return get_bracket(event)


@register.simple_tag
def sides_of(bracket: Bracket, widest: int | None) -> dict[Side, list[bracket_layout.Column]]:
    return bracket_layout.sides(bracket, widest)


@register.simple_tag
def round_in_play(event: Event) -> Round | None:
    return event.rounds.filter(status=Round.Status.OPEN).last()


@register.simple_tag
def fixtures_of(shown: Round | Event, most: int) -> FixtureQuerySet:
    """A round's first tables, or an event's latest matches."""
    order = ("table", "pk") if isinstance(shown, Round) else ("-pk",)
    # They are chosen first, or SQLite may join all of a long ladder's matches to their players before it sorts them.
    chosen = shown.fixtures.order_by(*order).values("pk")[:most]
    return Fixture.objects.filter(pk__in=chosen).for_display().order_by(*order)


@register.simple_tag(takes_context=True)
def public_address(context: template.RequestContext, path: str) -> str:
    return public_url(context.request, path)


@register.filter
def plain(number: Decimal) -> str:
    """2.50 as 2.5, and 2.00 as 2."""
    return f"{Decimal(number).normalize():f}"


@register.filter
def signed(number: int | Decimal) -> str:
    return f"{Decimal(number).normalize():+f}".replace("-", "−") if number else "0"


@register.filter
def as_points_of(points: Decimal, row: TableRow) -> str:
    return signed(points) if row.net else plain(points)


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}" if share >= 0.1 or not share else f"{share:.1%}"


@register.filter
def chance_of(forecast: Forecast, player: Player) -> str:
    """Format a player's chance of a seat. It is never 0% or 100%, because a simulation cannot show certainty."""
    chance = forecast.chances.get(str(player.pk))
    return "–" if chance is None else "<1%" if chance < 0.01 else ">99%" if chance > 0.99 else f"{chance:.0%}"


@register.filter
def webcal(address: str) -> str:
    """The form of a feed's address that opens in a calendar program."""
    return "webcal:" + address.partition(":")[2]


@register.filter
def at_seat(pair: tuple[object, object], seat: int | None) -> object:
    return "" if seat is None or not pair else pair[seat]
