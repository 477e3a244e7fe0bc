"""Partnership: two sides at two tables, whose hands are netted deal by deal. Seat 0 is the first side at both."""

from __future__ import annotations

from collections.abc import Iterable

from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, score_hand


def net(deal: Iterable[HandFacts], rules: Rules) -> HandFacts:
    """A deal as one hand of the sides' game: the side that is ahead scores the net, and so one box.

    >>> net([HandFacts(winner=0, points=12), HandFacts(winner=1, points=10)], Rules()).points
    2
    """
    scores = [score_hand(facts, rules) for facts in deal]
    lead = sum(-score.points if score.winner else score.points for score in scores)
    return HandFacts(winner=int(lead < 0), points=abs(lead)) if lead else HandFacts()
