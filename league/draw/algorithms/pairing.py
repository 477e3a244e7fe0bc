"""The value types that the formats share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Pairing(NamedTuple):
    """Two players at one table, or one player with a bye."""

    first: int
    second: int | None = None

    @property
    def is_bye(self) -> bool:
        return self.second is None

    @property
    def players(self) -> frozenset[int]:
        return frozenset(player for player in self if player is not None)


class Attendance(NamedTuple):
    """What a player or pair has done in the rounds so far. The least is the first in line to sit out."""

    #: How often each of its people has sat out, the most first.
    byes: tuple[int, ...] = (0,)
    missed_a_round: bool = False


History = Sequence[Sequence[Pairing]]
"""The rounds paired so far, oldest first."""


Slots = Sequence[Pairing | None]
"""A round's tables in order. None leaves a table's number unused."""


def pairings_in(history: History) -> Iterator[Pairing]:
    for pairings in history:
        yield from pairings
