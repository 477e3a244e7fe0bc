"""A player's link: a secret short enough to type, which lets them score without an account."""

from collections.abc import Collection

from django.db import transaction
from django.utils.crypto import get_random_string

from accounts.invitations import ALPHABET, tidy
from core.ratelimit import RateLimit
from league.models import League, Player, PlayerLink

CODE_LENGTH = 8
WRONG_CODES = RateLimit("wrong codes from this address", 100, 900)
"""A hall shares one address. At this rate, guessing one of a thousand codes takes two centuries."""


def link_of(player: Player) -> PlayerLink:
    """Return the player's link, and create it if they have none."""
    return player.links.first() or links_of(player.league, [player])[player.pk]


def links_of(league: League, players: Collection[Player]) -> dict[int, PlayerLink]:
    """Return each player's link by their id, and create those that are missing."""

    def stored() -> dict[int, PlayerLink]:
        oldest_last = PlayerLink.objects.filter(player__in=players).select_related("player").order_by("-pk")
        return {link.player_id: link for link in oldest_last}

    if len(found := stored()) < len(set(players)):
        with transaction.atomic():
            league.lock()
            found = stored()
            new = [PlayerLink(player=each, code=_new_code()) for each in set(players) if each.pk not in found]
            found |= {link.player_id: link for link in PlayerLink.objects.bulk_create(new)}
    return found


def _new_code() -> str:
    return get_random_string(CODE_LENGTH, ALPHABET)


@transaction.atomic
def revoke(player: Player) -> None:
    """Delete a player's links, also for the phones that have opened them. Printing their card makes a new link."""
    player.league.lock()
    PlayerLink.objects.filter(player=player).delete()


def look_up(typed: str) -> PlayerLink | None:
    return PlayerLink.objects.working().select_related("player__league").filter(code=tidy(typed)).first()


def find(typed: str, address: str) -> PlayerLink | None:
    """Look a code up, and count a wrong one against the address."""
    WRONG_CODES.check(address)
    if (link := look_up(typed)) is None:
        WRONG_CODES.spend(address)
    return link
