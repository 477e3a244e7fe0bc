"""End a table's streams when one of its readers may have lost the right to it.

Raising its `access_version` ends them all. Each reader then asks again, and gets what they may see now.
"""

from collections.abc import Collection, Mapping
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import Token, User
from cardroom.access import SEAT_KEYS
from cardroom.models import LINGER, Seat, Table
from league.access import LINK_CODES
from league.models import Event, League, Player, PlayerLink


def after_league_edit(instance: PlayerLink | Player | Event | League, created: bool = False, **details: object) -> None:
    """End the streams of a league's tables after a change that may have shut somebody out."""
    if created:
        return
    match instance:
        case PlayerLink():
            reached = Q(match__fixture__event__season__league__players=instance.player_id)
        case Player():
            reached = Q(match__fixture__event__season__league=instance.league_id)
        case Event(hidden=True):
            reached = Q(match__fixture__event=instance)
        case League() if instance.suspended or not instance.public:
            reached = Q(match__fixture__event__season__league=instance)
        case _:
            return
    _end_streams(reached)


def after_sign_out(contents: Mapping[str, Any], **details: object) -> None:
    _end_streams_of(contents.get(SESSION_KEY), contents.get(SEAT_KEYS, ()), contents.get(LINK_CODES, ()))


def after_account_edit(
    instance: User, created: bool = False, update_fields: Collection[str] | None = None, **details: object
) -> None:
    if not created and (update_fields is None or {"password", "is_active", "is_superuser"} & set(update_fields)):
        _end_streams_of(instance.pk)


def after_token_deleted(instance: Token, **details: object) -> None:
    _end_streams_of(instance.user_id)


def _end_streams_of(user: int | str | None, seat_keys: Collection[str] = (), link_codes: Collection[str] = ()) -> None:
    """Only where this reader sees more than a stranger does, so that signing out cannot disturb the whole site."""
    accounts = User.objects.filter(pk=user or 0)
    seats = Seat.objects.filter(Q(user__in=accounts) | Q(key__in=seat_keys))
    _end_streams(Q(pk__in=seats.values("table")))
    leagues = League.objects.filter(public=False)
    if not accounts.filter(is_superuser=True).exists():
        linked = PlayerLink.objects.filter(code__in=link_codes).values("player")
        players = Player.objects.filter(Q(user__in=accounts) | Q(pk__in=linked))
        leagues = leagues.filter(Q(pk__in=accounts.values("organised_leagues")) | Q(pk__in=players.values("league")))
    _end_streams(Q(match__fixture__event__season__league__in=leagues))


def _end_streams(tables: Q) -> None:
    watched = Q(ending="") | Q(changed_at__gt=timezone.now() - LINGER)
    Table.objects.filter(tables, watched).update(access_version=F("access_version") + 1)
