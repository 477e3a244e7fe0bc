"""Signing up, for any page: `{% reply event player_id %}` asks a member, and `{% attendance event %}` counts."""

from typing import Any

from django import template
from django.urls import reverse

from league import signups
from league.models import Event

register = template.Library()


@register.inclusion_tag("league/reply.html", takes_context=True)
def reply(context: template.RequestContext, event: Event, player: int) -> dict[str, Any]:
    """The buttons with which one of the visitor's own players answers an upcoming event, and what they have said."""
    if not event.upcoming or event.league.of_bots:
        return {}
    signup = event.signups.filter(player=player).first()
    full = signups.places_left(event) == 0
    has_place = signup is not None and signup.coming and not signup.waiting
    return {
        "request": context.request,
        "event": event,
        "player": player,
        "signup": signup,
        "full": full,
        "position": signups.position(signup) if signup and signup.waiting else None,
        "here": event.entries.filter(player=player, withdrawn=False).exists(),
        "can_check_in": signups.check_in_is_open(event) and (has_place or not full),
    }


@register.simple_tag
def attendance(event: Event) -> dict[str, Any]:
    """An event's sign-ups as `placed`, `waiting` and `declined`, and the places `left`."""
    answers = list(event.signups.select_related("player"))
    return {
        "placed": [each for each in answers if each.coming and not each.waiting],
        "waiting": [each for each in answers if each.waiting],
        "declined": [each for each in answers if not each.coming],
        "left": signups.places_left(event),
    }


@register.simple_tag
def guests_path(event: Event) -> str:
    return reverse("league:ask", args=[event.pk, signups.guests_key(event)])
