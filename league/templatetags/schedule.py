"""Countdowns, and what an event that runs itself does next."""

from datetime import datetime
from math import ceil
from typing import Any

from django import template
from django.utils import timezone

from league.models import Fixture
from league.schedule import agenda, no_shows

register = template.Library()

register.simple_tag(agenda.next_step, name="next_step")


@register.filter
def on_clock(seconds: float) -> str:
    """As static/js/countdown.js writes it."""
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 24:
        return f"{hours // 24} d {hours % 24} h"
    return f"{hours} h {minutes} min" if hours else f"{minutes}:{seconds:02}"


@register.inclusion_tag("schedule/countdown.html")
def countdown(until: datetime) -> dict[str, Any]:
    """The time that is left, which static/js/countdown.js keeps up to date."""
    now = timezone.now()
    left = max(0, ceil((until - now).total_seconds()))
    return {"until": f"{until.timestamp():.1f}", "now": f"{now.timestamp():.1f}", "left": left, "zero": until <= now}


@register.simple_tag
def absence(fixture: Fixture) -> no_shows.Attendance | None:
    """The match's attendance, if a player's time to sit down is running."""
    found = no_shows.attendance(fixture.event, fixture) if fixture.called_at else []
    return next((each for each in found if each.awaited and not each.begun), None)


@register.filter
def at(by_fixture: dict[int, no_shows.Attendance], fixture: int) -> no_shows.Attendance:
    return by_fixture[fixture]
