"""Which kept hands a player is told of, on which page."""

from datetime import timedelta

from django.db.models import Q
from django.http import HttpRequest
from django.utils import timezone

from games.models import Match
from league import access
from league.models import KeptHands, Player

MOST_SHOWN = 10
LATELY = timedelta(days=14)
"""For so long, a player's own page says what the organiser decided."""

_WAITING = Q(status=KeptHands.Status.WAITING)


def for_any_page(request: HttpRequest) -> list[KeptHands]:
    return _listed(_WAITING & Q(player__in=access.own_players(request)))


def for_pad(request: HttpRequest, match: Match) -> list[KeptHands]:
    """All of this match's, whoever sent them, and the visitor's own that wait in other matches."""
    return _listed(Q(match=match) | (_WAITING & Q(player__in=access.own_players(request))))


def for_player(player: Player) -> list[KeptHands]:
    return _listed(Q(player=player) & (_WAITING | Q(settled_at__gt=timezone.now() - LATELY)))


def _listed(wanted: Q) -> list[KeptHands]:
    """There is seldom any, and a query without the joins finds that out in a fraction of the time."""
    kept = KeptHands.objects.filter(wanted)
    return list(kept.for_display().reverse()[:MOST_SHOWN]) if kept.exists() else []
