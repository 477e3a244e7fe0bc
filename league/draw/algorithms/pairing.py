"""The two value types that every format shares."""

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


History = Sequence[Sequence[Pairing]]
"""The rounds paired so far, oldest first."""


Slots = Sequence[Pairing | None]
"""A round's tables in order. None leaves a table's number unused."""


def pairings_in(history: History) -> Iterator[Pairing]:
    for pairings in history:
        yield from pairings
