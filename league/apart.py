"""Players whom a Swiss draw keeps from each other, such as a couple. Only organisers see who they are."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.db import transaction

from league.models import League, Player

MOST_KEPT_APART = 100


@transaction.atomic
def keep_apart(player: Player, others: Collection[Player]) -> None:
    """Keep the player apart from these and from nobody else, in the rounds that are paired from here on."""
    player.league.lock()
    check(player, others)
    if Player.objects.filter(pk__in=[each.pk for each in (player, *others)]).count() <= len(set(others)):
        raise ValidationError("One of those players has just been merged or deleted.")
    player.kept_apart_from.set(others)


def check(player: Player, others: Collection[Player]) -> None:
    if player in others or any(other.league_id != player.league_id for other in others):
        raise ValidationError(f"{player} can be kept apart only from other players of {player.league}.")
    if len(others) > MOST_KEPT_APART:
        raise ValidationError(f"A player can be kept apart from at most {MOST_KEPT_APART} others.")


def pairs(league: League) -> set[frozenset[int]]:
    kept = Player.objects.filter(league=league, kept_apart_from__isnull=False).order_by()
    return set(map(frozenset, kept.values_list("pk", "kept_apart_from")))
