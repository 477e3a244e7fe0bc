"""The sums that a duel keeps of its stored games. Storing a block adds to them, and `upcard rebuild` starts again."""

from collections.abc import Iterable
from typing import Any

from bots.models import Duel, Run
from games.models import Game, Match
from upcard_kit.arena.statistics import Leg, Luck, Tally

_SUMS = ["sums", "luck", "luck_squared", "won_first_only", "won_second_only"]


def add(duel: Duel, games: Iterable[Game], luck: Luck) -> None:
    """Count these games too. They come in whole pairs, and in order."""
    each = iter(games)
    pairs = list(zip(each, each, strict=False))
    if pairs:
        duel.sums = (duel.tally + Tally.of((_leg(first), _leg(second)) for first, second in pairs)).to_dict()
    # A bot that gives up forfeits more second legs than first, which says nothing of what its opponent knew.
    winners = [(a.winner, b.winner) for a, b in pairs if a.forfeited_by is None and b.forfeited_by is None]
    duel.won_first_only += winners.count((0, 1))
    duel.won_second_only += winners.count((1, 0))
    duel.luck += luck.net_wins
    duel.luck_squared += luck.net_wins_squared
    duel.save(update_fields=_SUMS)


def rebuild(match: Match, **details: Any) -> None:
    if duel := Duel.objects.filter(pk=match.pk).first():
        duel.sums, duel.won_first_only, duel.won_second_only = None, 0, 0
        # The games that an organiser's forfeit added were never dealt. The luck stays, as moves may have been pruned.
        add(duel, match.games.exclude(first_dealer=None).order_by("number"), Luck())
        Run.objects.filter(event=duel.event_id).update(fitted="")  # The next sweep ranks a ladder again.


def _leg(game: Game) -> Leg:
    return Leg(game.winner, game.hand_points_0 - game.hand_points_1, game.hand_count)
