"""What orders a table before points do. Pure: players are ids."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby

Key = tuple[int, ...]


@dataclass(frozen=True)
class Arrangement:
    #: In place of points, such as how far each has got in a bracket. The least is first, and anyone left out last.
    places: Mapping[int, Key] = field(default_factory=dict)

    def level_groups(self, points: Mapping[int, Decimal]) -> list[list[int]]:
        """Players from first to last, those who are level grouped together."""

        def key(player: int) -> tuple[bool, Key] | Decimal:
            return (player not in self.places, self.places.get(player, ())) if self.places else -points[player]

        return [list(group) for _, group in groupby(sorted(points, key=key), key=key)]
