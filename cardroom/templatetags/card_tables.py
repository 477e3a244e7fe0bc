"""Template tags for the card room's panels on other pages, and for cards, whose HTML is cached."""

from collections.abc import Collection
from functools import cache
from typing import Any

from django import template
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from bots.models import Bot, Version
from cardroom import access, interruptions, seating
from cardroom.models import OnlineEvent, Seat, Table
from league import access as league_access
from league.models import Fixture, League
from upcard_kit.gin.cards import Card
from upcard_kit.gin.hand import Hand

register = template.Library()

_MOST_LISTED = 20


@register.simple_tag(takes_context=True)
def online_play(context: template.RequestContext, fixture: Fixture) -> dict[str, Any]:
    """The way to a league match's table, for a player, a spectator or the organiser."""
    table = Table.objects.filter(match=fixture.match_id).first()
    terms = OnlineEvent.objects.filter(event=fixture.event_id).first()
    if table is None and terms is None:
        return {}
    seat = league_access.held_seat(context.request, fixture)
    begun = table is not None and table.begun
    vacant = table is not None and begun and not table.over and seat not in table.sitters
    return {
        "terms": terms,
        "table": table if begun else None,
        "seated": seat is not None,
        "your_move": table is not None and seat is not None and table.turn == seat,
        "may_sit": seat is not None and (vacant or not (begun or seating.why_not_online(fixture))),
        "waiting": [fixture.players[each] for each in table.sitters if each != seat]
        if table and not table.over
        else [],
        "interruptions": list(interruptions.history(fixture)) if table else [],
    }


@register.simple_tag
def table_rulings(fixture: Fixture) -> dict[str, Any]:
    """What an organiser can do to a match's table."""
    table = Table.objects.filter(match=fixture.match_id).first()
    if table is None:
        return {"lost": fixture.at_table and fixture.match is not None and not fixture.match.over}
    return {
        "seats": [] if table.over else [(number, fixture.players[number]) for number in sorted(table.sitters)],
        "may_resume": table.begun and table.over and table.ending != Table.Ending.PLAYED,
    }


@register.simple_tag
def unfinished_online(league: League) -> QuerySet[Fixture]:
    return interruptions.unfinished(league)


@register.simple_tag(takes_context=True)
def matches_awaiting_you(context: template.RequestContext) -> list[Table]:
    """League tables where it is the visitor's move, or only their opponent has sat down, the most urgent first."""
    if league_access.is_stranger(context.request):
        return []
    own, awaiting = league_access.own_players(context.request), Q()
    for seat, side in enumerate(("home", "away")):
        sat, opponent_sat = (Exists(Seat.objects.filter(table=OuterRef("pk"), number=n)) for n in (seat, 1 - seat))
        wanted = Q(turn=seat) | Q(opponent_sat, ~sat, stored_game__isnull=True, match__hand_count=0)
        awaiting |= Q(wanted, **{f"match__fixture__{side}__in": own})
    tables = Table.objects.unfinished().filter(awaiting, match__over=False)
    tables = tables.filter(match__fixture__event__in=league_access.events(context.request))
    tables = tables.select_related("match__fixture__home", "match__fixture__away", "match__fixture__event")
    return list(tables.order_by(F("due_at").asc(nulls_last=True))[:_MOST_LISTED])


@register.simple_tag(takes_context=True)
def playable_version(context: template.RequestContext, bot: Bot) -> Version | None:
    return access.opponents(context.request).filter(bot=bot).first()


@register.simple_tag(takes_context=True)
def held_cards(context: template.Context, seat: dict[str, Any]) -> SafeString:
    """A seat's cards in their melds. With `choosing`, those that may go are radio buttons, some `knock_cards`."""
    spread = seat["spread"]
    groups = [("meld", meld) for meld in spread.melds] + [("laid-off", [card for card, _ in spread.lay_offs])]
    cards = [(card, kind, card is group[-1]) for kind, group in groups for card in group]
    cards += [(card, "", False) for card in sorted(spread.deadwood_cards)]
    hand: Hand = context["hand"]
    knocks: Collection[Card] = context.get("knock_cards") or ()
    choosing = bool(context.get("choosing"))
    drawn = (
        _card(card, kind, last, card is seat["fresh"], choosing and card is not hand.taken, choosing and card in knocks)
        for card, kind, last in cards
    )
    return mark_safe("".join(drawn))


@cache
def _card(card: Card, kind: str, last: bool, fresh: bool, choosable: bool, knocks: bool) -> SafeString:
    return render_to_string("cardroom/card.html", locals())


@register.simple_tag
def face_down(count: int) -> SafeString:
    return mark_safe("<i></i>" * count)
