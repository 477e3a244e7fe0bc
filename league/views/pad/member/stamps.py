"""Tell cheaply whether a member's page is out of date, since a whole hall has it open.

The page carries a signed stamp of what it shows, so a poll needs no session. If the league is unchanged, that takes
one query. Otherwise a second looks at the member's own matches, because most changes are other people's hands.
"""

import hashlib
from datetime import datetime
from typing import NamedTuple

from django.core.signing import BadSignature, Signer
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

from league.models import Fixture, Notice, Player

PAGES_A_SECOND, LONGEST_DELAY = 4, 300
"""Other people's news reaches a league's pages at about this rate, but within so many seconds."""
_SLOT_SECONDS = 5
"""A little longer than the time between a page's polls."""
_MATCHES = 20


class State(NamedTuple):
    revision: int
    last_notice: int | None
    matches: str


def read(player: Player, sides: list[int]) -> State:
    last_notice = player.notices.values_list("pk", flat=True).first()
    return State(player.league.revision, last_notice, _matches(sides))


def sign(state: State, player: Player, fresh_until: datetime) -> str:
    delay = min(player.league.players.filter(active=True).count() // PAGES_A_SECOND, LONGEST_DELAY)
    now = timezone.now().timestamp()
    # Each member has their own slot in the period, or one change would have all their pages drawn at once.
    next_slot = now + delay - (now + player.pk) % delay if delay else now
    times = [next_slot, delay, fresh_until.timestamp()]
    return _signer(player.pk).sign_object([*state, *times])


def is_current(stamp: str, player: int) -> bool:
    try:
        revision, last_notice, matches, next_slot, delay, fresh_until = _signer(player).unsign_object(stamp)
    except BadSignature:
        return False
    newest = Subquery(Notice.objects.filter(player=OuterRef("pk")).values("pk")[:1])
    sides = Player.objects.filter(Q(pk=player) | Q(partner_0=player) | Q(partner_1=player)).order_by()
    found = {pk: rest for pk, *rest in sides.values_list("pk", "league__revision", newest)}
    now = timezone.now().timestamp()
    if player not in found or found[player][1] != last_notice or now >= fresh_until:
        return False
    has_slot = now >= next_slot and (now - next_slot) % max(delay, 1) < _SLOT_SECONDS
    return bool(found[player][0] == revision or (not has_slot and _matches(list(found)) == matches))


def _matches(sides: list[int]) -> str:
    own = Fixture.objects.involving_any(sides).released().order_by("-pk")
    rows = own.values_list("pk", "called_at", "match__over", "match__winner")[:_MATCHES]
    return hashlib.sha256(repr(list(rows)).encode()).hexdigest()[:16]


def _signer(player: int) -> Signer:
    return Signer(salt=f"page of member {player}")
