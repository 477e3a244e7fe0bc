"""What one player's reviewed games add up to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self, TypeVar

from upcard_kit.review.hands import Summary

N = TypeVar("N", int, float)


@dataclass(frozen=True)
class Figures:
    """Luck and costs are chances of winning a game, summed over the games."""

    games: int = 0
    hands: int = 0
    decisions: int = 0
    accurate: int = 0
    luck: float = 0
    worst: float = 0
    """The cost of the costliest mistake."""
    costs: dict[str, float] = field(default_factory=dict)
    mistakes: dict[str, int] = field(default_factory=dict)
    """Both are by kind of decision."""

    @classmethod
    def of_game(cls, summary: Summary) -> Self:
        return cls(
            games=1,
            hands=summary.hands,
            decisions=summary.decisions,
            accurate=summary.close,
            luck=summary.luck,
            worst=max((step.decision.cost for _, step in summary.costliest if step.decision), default=0),
            costs={str(kind): cost for kind, cost in summary.loss.items()},
            mistakes={str(kind): count for kind, count in summary.mistakes.items()},
        )

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        return sum(parts, cls())

    def __add__(self, other: Self) -> Self:
        return type(self)(
            games=self.games + other.games,
            hands=self.hands + other.hands,
            decisions=self.decisions + other.decisions,
            accurate=self.accurate + other.accurate,
            luck=self.luck + other.luck,
            worst=max(self.worst, other.worst),
            costs=_added(self.costs, other.costs),
            mistakes=_added(self.mistakes, other.mistakes),
        )

    @property
    def accuracy(self) -> float | None:
        return self.accurate / self.decisions if self.decisions else None

    @property
    def mistake_count(self) -> int:
        return sum(self.mistakes.values())

    @property
    def cost_a_game(self) -> float:
        return sum(self.costs.values()) / self.games

    @property
    def luck_a_game(self) -> float:
        return self.luck / self.games

    @property
    def commonest(self) -> list[tuple[str, int]]:
        """Each kind of mistake and how many. Of two as common, the costlier is first."""
        return sorted(self.mistakes.items(), key=lambda each: (-each[1], -self.costs.get(each[0], 0)))

    @property
    def costliest(self) -> list[tuple[str, float, int]]:
        """Each kind of decision, its cost a game, and its mistakes."""
        kinds = sorted(self.costs.items(), key=lambda each: -each[1])
        return [(kind, cost / self.games, self.mistakes.get(kind, 0)) for kind, cost in kinds]


def _added(first: dict[str, N], second: dict[str, N]) -> dict[str, N]:
    return {kind: first.get(kind, 0) + second.get(kind, 0) for kind in first | second}
