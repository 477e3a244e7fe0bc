from typing import Any

from django import template
from django.db.models import Count

from league import access
from league.models import KeptHands, League
from league.views.pad import notices, partners

register = template.Library()


@register.inclusion_tag("league/kept_hands.html", takes_context=True)
def kept_hands_notices(context: template.RequestContext, league: League | str) -> dict[str, Any]:
    """Tell a player of their hands that wait, and an organiser of those in the page's league, or else in their own."""
    request = context.request
    if access.is_stranger(request) or not KeptHands.objects.waiting().exists():
        return {}
    wanted = League.objects.filter(pk=league.pk) if isinstance(league, League) else access.own_leagues(request)
    to_settle = access.organised_leagues(request).filter(pk__in=wanted, kept_hands__status=KeptHands.Status.WAITING)
    counted = to_settle.annotate(matches=Count("kept_hands__sent_to", distinct=True))
    return {"own_kept": notices.for_any_page(request), "to_settle": counted}


@register.filter
def pad_address(kept: KeptHands) -> str:
    """The address of the pad of their match, or of the one that sent them if that match is gone."""
    with_partners = kept.home is not None and kept.home.is_pair
    return partners.address(kept.match_id or kept.sent_to, kept.table if with_partners else None)
