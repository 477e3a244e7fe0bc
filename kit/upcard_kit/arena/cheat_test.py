"""Test whether a bot does better in second legs than chance allows, as one that remembered the cards would.

Take the pairs of which a bot won one leg and lost the other. Both legs are played by fresh processes, and the
deals are as likely to favour either, so for an honest bot the leg that it won is the toss of a fair coin,
whatever its strength or its opponent's.
"""

import math

ODDS = 2000
"""The evidence against a fair coin that raises the flag. By Ville's inequality, a fair coin ever gives so much
at most once in this many times, however often it is looked at."""

# The shares of those pairs that a peeking bot might win in the second leg.
_EDGES = (0.52, 0.55, 0.6, 0.7, 0.8, 0.95)


def beyond_chance(first_only: int, second_only: int) -> bool:
    """Whether a bot should be flagged, given how many pairs it won only in the first leg and only in the second."""
    logs = [second_only * math.log(2 * edge) + first_only * math.log(2 - 2 * edge) for edge in _EDGES]
    return sum(math.exp(min(log, 100)) for log in logs) / len(_EDGES) >= ODDS
