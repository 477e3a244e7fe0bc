"""What orders a table before points do. Pure: players are ids."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from math import inf
from typing import Any, TypeVar

Value = TypeVar("Value")


@dataclass(frozen=True)
class Arrangement:
    #: The sections or divisions, each of which is ranked from 1.
    names: Sequence[str] = ()
    #: Which of them each player is in, from 1. Anyone left out is in the last.
    parts: Mapping[int, int] = field(default_factory=dict)
    #: In place of points, such as how far each has got in a bracket. The least is first, and anyone left out last.
    places: Mapping[int, tuple[int, ...]] | None = None
    #: Why a player is listed but not ranked.
    unranked: Mapping[int, str] = field(default_factory=dict)

    def part_of(self, player: int) -> int:
        return min(self.parts.get(player, len(self.names)), len(self.names))

    def name_of_part(self, player: int) -> str:
        return self.names[self.part_of(player) - 1] if self.names else ""

    def shared_out(self, pair_of: Mapping[int, int]) -> "Arrangement":
        """For individuals, each of whom stands where their pair does."""

        def theirs(values: Mapping[int, Value]) -> dict[int, Value]:
            return {person: values[pair] for person, pair in pair_of.items() if pair in values}

        places = None if self.places is None else theirs(self.places)
        return Arrangement(self.names, theirs(self.parts), places, theirs(self.unranked))

    def level_groups(self, points: Mapping[int, Decimal]) -> list[list[int]]:
        """Players from first to last, those who are level grouped together."""
        level: defaultdict[tuple[int, Any], list[int]] = defaultdict(list)
        for player, own in points.items():
            place = own if self.places is None else self.places.get(player, (inf,))
            level[self.part_of(player) if self.names else 0, place].append(player)
        order = sorted(level, key=lambda each: (each[0], -each[1])) if self.places is None else sorted(level)
        return [level[each] for each in order]
