from datetime import timedelta

from django import template

from bots.courses import integrity
from bots.models import Contest
from bots.models.assignments import plain
from bots.views import panels

register = template.Library()
register.simple_tag(panels.of_league, name="league_panel")
register.simple_tag(panels.of_assignments, name="assignments_panel")
register.simple_tag(panels.of_provisional, name="provisional_panel")
register.simple_tag(panels.of_event, name="event_panel")
register.simple_tag(panels.games_in_play)
register.simple_tag(panels.of_match, name="match_panel")
register.simple_tag(panels.of_ladder, name="ladder_panel")
register.simple_tag(panels.of_yardsticks, name="yardstick_panel")
register.simple_tag(integrity.in_event, name="suspects_in")
register.filter("local", Contest.local)
register.filter(plain)


@register.filter
def share(value: float, places: int = 1) -> str:
    return f"{value:.{places}%}"


@register.filter
def roughly(duration: timedelta) -> str:
    minutes = duration.total_seconds() / 60
    if minutes < 90:
        return f"{max(1, round(minutes))} min"
    return f"{minutes / 60:.1f} h" if minutes < 48 * 60 else f"{minutes / 1440:.0f} days"
