"""A challenge ladder's places, from its results in order."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

Win = tuple[int, int]
"""The winner and the loser."""


class Drop(NamedTuple):
    player: int


def replay(steps: Iterable[Win | Drop], start: Iterable[int] = ()) -> list[int]:
    """Apply wins and drops to the ladder `start`, and return the players who have a place, from the top."""
    # Each player is one character, because a string is searched twenty times as fast as a list.
    marks: defaultdict[int, str] = defaultdict(lambda: chr(len(marks)))
    ladder = "".join(marks[player] for player in start)
    for step in steps:
        if isinstance(step, Drop):
            ladder = ladder.replace(marks[step.player], "")
            continue
        winner, loser = marks[step[0]], marks[step[1]]
        if (below := ladder.find(winner)) < 0:
            ladder, below = ladder + winner, len(ladder)
        if (above := ladder.find(loser, 0, below)) >= 0:
            place = (above + below) // 2  # Up half the gap, rounded up.
            ladder = ladder[:place] + winner + ladder[place:below] + ladder[below + 1 :]
    players = list(marks)
    return [players[ord(mark)] for mark in ladder]
