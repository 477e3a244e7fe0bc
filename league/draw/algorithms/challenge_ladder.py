"""A challenge ladder's places, from its results in order."""

from collections.abc import Iterable
from typing import NamedTuple


class Win(NamedTuple):
    winner: int
    loser: int


class Drop(NamedTuple):
    player: int


def replay(steps: Iterable[Win | Drop]) -> list[int]:
    """The players who have a place, from the top."""
    ladder: list[int] = []
    placed: set[int] = set()
    for step in steps:
        match step:
            case Drop(player) if player in placed:
                ladder.remove(player)
                placed.remove(player)
            case Win(winner, loser):
                if winner not in placed:
                    ladder.append(winner)
                    placed.add(winner)
                if loser in placed and (above := ladder.index(loser)) < (below := ladder.index(winner)):
                    ladder.insert((above + below) // 2, ladder.pop(below))  # Up half the gap, rounded up.
    return ladder
