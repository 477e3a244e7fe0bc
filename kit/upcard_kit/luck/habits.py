"""Running estimates of two players' styles, on which the worth of a card to each depends."""

from dataclasses import dataclass, field
from math import log

from upcard_kit.gin.scoring import HandFacts


@dataclass
class Share:
    """A running proportion, which starts from a prior of one in two."""

    yes: float = 1
    of: int = 2

    def note(self, yes: float) -> None:
        self.yes, self.of = self.yes + yes, self.of + 1

    def __float__(self) -> float:
        return self.yes / self.of


@dataclass
class Habits:
    patience: tuple[Share, Share] = field(default_factory=lambda: (Share(), Share()))
    """By seat, the knocks that were gin."""
    greed: tuple[Share, Share] = field(default_factory=lambda: (Share(), Share()))
    """By seat, the discards that left the least deadwood."""
    wins: Share = field(default_factory=lambda: Share(4, 8))
    """The games that seat 0 won."""

    @property
    def edge(self) -> float:
        """Seat 0's log odds of winning a game."""
        return log(self.wins.yes / (self.wins.of - self.wins.yes))

    def note_knock(self, facts: HandFacts) -> None:
        if facts.knocker is not None:
            self.patience[facts.knocker].note(facts.knocker_deadwood == 0)

    def seen_by(self, seat: int) -> list[float]:
        shares = self.greed[seat], self.greed[1 - seat], self.patience[seat], self.patience[1 - seat]
        return [*map(float, shares), (-self.edge if seat else self.edge) / 2]
