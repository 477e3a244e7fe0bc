"""The card room's parts of other apps' pages."""

from typing import Any

from django import template

from bots.models import Bot
from cardroom import access, seating
from cardroom.models import OnlineEvent, Table
from league import access as league_access
from league.models import Fixture

register = template.Library()


@register.inclusion_tag("cardroom/on_match.html", takes_context=True)
def online_play(context: template.RequestContext, fixture: Fixture) -> dict[str, Any]:
    """The way to a league match's table, for a player, a spectator or the organiser."""
    table = Table.objects.filter(match=fixture.match_id).first()
    terms = OnlineEvent.objects.filter(event=fixture.event_id).first()
    if table is None and terms is None:
        return {}
    player = league_access.seated_player(context.request, fixture)
    seat = fixture.seat_of(player) if player else None
    begun = table is not None and table.begun
    return {
        **{"fixture": fixture, "terms": terms, "table": table if begun else None},
        **{"seated": player is not None, "organising": context.get("organising")},
        "your_move": table is not None and seat is not None and table.turn == seat,
        "may_sit": player and not begun and not seating.why_not_online(fixture),
        "waiting": [fixture.players[each] for each in table.sitters if each != seat]
        if table and not table.over
        else [],
    }


@register.inclusion_tag("cardroom/on_bot.html", takes_context=True)
def play_bot(context: template.RequestContext, bot: Bot) -> dict[str, Any]:
    version = access.opponents(context.request).filter(bot=bot).first()
    return {"bot": bot, "version": version, "owns": context.get("owns")}


@register.filter
def on_clock(seconds: float) -> str:
    """As static/js/room.js writes it."""
    minutes, seconds = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 24:
        return f"{hours // 24} d {hours % 24} h"
    return f"{hours} h {minutes} min" if hours else f"{minutes}:{seconds:02}"
