"""A player's link: a secret short enough to type, which lets them score without an account."""

from django.db import transaction
from django.utils.crypto import get_random_string

from accounts.invitations import ALPHABET, tidy
from core.ratelimit import RateLimit
from league.models import Player, PlayerLink

CODE_LENGTH = 8
WRONG_CODES = RateLimit("wrong codes from this address", 100, 900)
"""A hall shares one address. At this rate, guessing one of a thousand codes takes two centuries."""


def link_of(player: Player) -> PlayerLink:
    """Return the player's link, and create it if they have none."""
    if link := player.links.first():
        return link
    with transaction.atomic():
        player.league.lock()
        return player.links.first() or player.links.create(code=get_random_string(CODE_LENGTH, ALPHABET))


@transaction.atomic
def revoke(player: Player) -> None:
    """Delete a player's links, also for the phones that have opened them. Printing their card makes a new link."""
    player.league.lock()
    PlayerLink.objects.filter(player=player).delete()


def find(typed: str, address: str) -> PlayerLink | None:
    WRONG_CODES.check(address)
    link = PlayerLink.objects.select_related("player__league").filter(code=tidy(typed), player__active=True).first()
    if link is None:
        WRONG_CODES.spend(address)
    return link
