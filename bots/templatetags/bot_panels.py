from datetime import timedelta
from typing import Any

from django import template
from django.core.paginator import Page

from bots.courses import integrity
from bots.models import Contest, Duel
from bots.views import panels
from league.models import Event, League

register = template.Library()
register.simple_tag(panels.of_event, name="event_panel")
register.simple_tag(integrity.in_event, name="suspects_in")
register.filter("local", Contest.local)


@register.simple_tag(takes_context=True)
def league_panel(context: template.RequestContext, league: League) -> dict[str, Any]:
    return panels.of_league(context.request, league)


@register.simple_tag(takes_context=True)
def match_panel(context: template.RequestContext, pk: int) -> dict[str, Any]:
    return panels.of_match(context.request, pk)


@register.simple_tag(takes_context=True)
def ladder_panel(context: template.RequestContext, event: Event) -> dict[str, Any]:
    return panels.of_ladder(context.request, event)


@register.simple_tag(takes_context=True)
def yardstick_panel(context: template.RequestContext, event: Event) -> "Page[Duel]":
    return panels.of_yardsticks(context.request, event)


@register.filter
def share(value: float, places: int = 1) -> str:
    return f"{value:.{places}%}"


@register.filter
def roughly(duration: timedelta) -> str:
    minutes = duration.total_seconds() / 60
    if minutes < 90:
        return f"{max(1, round(minutes))} min"
    return f"{minutes / 60:.1f} h" if minutes < 48 * 60 else f"{minutes / 1440:.0f} days"
