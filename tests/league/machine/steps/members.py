"""People come, join, leave, and turn out to have been entered twice."""

from copy import copy
from functools import partial

from league import members, merges
from league.models import Player
from tests.league.machine.club import NAMES
from tests.league.machine.previews import previewed
from tests.league.machine.registry import Write, step


@step()
def guest_walks_in(club):
    taken = {player.name for player in club.players()}
    name = club.one_of(NAMES if club.chance(0.1) else [name for name in NAMES if name not in taken])
    return partial(members.walk_in, club.running_event(), name)


@step(0.7)
def guest_joins(club):
    return Write(partial(members.change_player, club.usually(club.players(), guest=True), guest=False), idempotent=True)


@step(0.5)
def member_leaves(club):
    return Write(partial(members.change_player, club.one_of(club.players()), active=False), idempotent=True)


@step(0.5)
def member_returns(club):
    player = club.usually(club.players(), active=False)
    return partial(members.welcome_back, club.running_event(), player, joining=club.chance(0.5))


@step(0.3)
def remove_member(club):
    player = club.usually(club.players(), home_fixtures=None, away_fixtures=None)
    return Write(partial(members.remove_player, player), amends=list(club.events().filter(entries__player=player)))


def _merges(keep, duplicate):
    """Two pairs with the same other partner become one as well."""
    kept, gone = (
        {frozenset(pair.partner_ids) - {one.pk}: pair.pk for pair in Player.objects.pairs_of([one.pk])}
        for one in (keep, duplicate)
    )
    return {duplicate.pk: keep.pk} | {pk: kept[other] for other, pk in gone.items() if other in kept}


def _prepare_merge(keep, duplicate):
    return merges.change(copy(keep), copy(duplicate))


@step(1.5)
def merge(club):
    keep, duplicate = club.some_of(club.players(), 2, 2)
    return previewed(partial(_prepare_merge, keep, duplicate), merges=_merges(keep, duplicate))
