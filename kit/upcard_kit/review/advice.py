"""Hints for a player who asks before moving."""

from upcard_kit.gin.moves import Move
from upcard_kit.gin.view import View
from upcard_kit.house.orca.options import Turn
from upcard_kit.review.decisions import options


def ranked(view: View) -> list[tuple[Move, float]]:
    """Return the plausible moves, best first, each with its cost. The player must have a choice."""
    weighed = options(turn := Turn(view))
    return [(option.move, max(weighed[0].worth - option.worth, 0) * turn.stakes.unit) for option in weighed]
