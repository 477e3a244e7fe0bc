"""How long a bot plays against a yardstick, so that luck does not decide whether it reaches a win rate.

This is Wald's sequential test with a limit. docs/assignments.md has its error rates, which a test calculates exactly.
"""

from collections.abc import Iterable
from decimal import Decimal

from upcard_kit.arena.statistics import Tally

CLEAR_BY = 20
"""So many wins more or fewer than a threshold asks for leave no real doubt."""
MORE_GAMES = 100
MOST_GAMES = 2000


def surplus(tally: Tally, threshold: Decimal) -> Decimal:
    """The wins beyond those that the threshold asks for. A draw counts half."""
    return tally.wins + Decimal(tally.draws) / 2 - threshold * tally.games


def reached(tally: Tally, threshold: Decimal) -> bool:
    return tally.games > 0 and surplus(tally, threshold) >= 0


def games_to_add(tally: Tally, thresholds: Iterable[Decimal]) -> int:
    if all(abs(surplus(tally, threshold)) >= CLEAR_BY for threshold in thresholds):
        return 0
    return max(0, min(MORE_GAMES, MOST_GAMES - tally.games))
