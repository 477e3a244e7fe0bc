"""Win rates, intervals and a sequential test for two bots' duplicate games.

The two games of a pair share their deals, so the pair is the independent trial, never the game.
Independent deals are summed in pairs too: those are still independent trials, so the same intervals hold.
Every figure is from bot A's side and comes from a `Tally`, a few sums that add up block by block.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

Z95 = 1.959964
"""The standard errors on either side of an estimate that make a 95% interval."""
Z95_SEQUENTIAL = math.sqrt(2 * math.log(20))
"""The same for games that a sequential test stops, which it tends to do when the estimate has strayed.

It is the least distance at which a test with 5% error rejects a win rate, so the interval agrees with its verdict.
"""

_FORMAT = 1

# About twice the usual spread between pairs. One imaginary pair this far from the mean widens a short
# run's interval much as Student's t would, and also where every pair so far came out the same.
_IMAGINED_POINTS_A_HAND = 10


class Leg(NamedTuple):
    """One game of a pair: who won it (0 for A, 1 for B, None if drawn), A's points less B's, its hands."""

    winner: int | None
    lead: int
    hands: int


class Estimate(NamedTuple):
    """A measured value and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Luck:
    """How much of a tally's net wins, and of their squares, is the luck of the cards.

    A pair whose luck was not measured adds nothing, so blocks with and without it can be joined.
    """

    net_wins: float = 0
    net_wins_squared: float = 0

    @classmethod
    def of(cls, pairs: Sequence[tuple[int, float]]) -> Self:
        """From each pair's wins less its losses, and how much of that was luck."""
        return cls(sum(luck for _, luck in pairs), sum(net**2 - (net - luck) ** 2 for net, luck in pairs))

    def __add__(self, other: "Luck") -> "Luck":
        return Luck(self.net_wins + other.net_wins, self.net_wins_squared + other.net_wins_squared)


@dataclass(frozen=True, slots=True)
class Tally:
    """Sums over duplicate pairs. `Tally()` is empty, and `+` joins two in any order."""

    pairs: int = 0
    wins: int = 0
    losses: int = 0
    lead: int = 0
    hands: int = 0
    net_wins_squared: int = 0
    lead_squared: int = 0
    hands_squared: int = 0
    lead_by_hands: int = 0
    luck: Luck = Luck()
    """Not in `to_dict`, as it cannot be counted again from the scores."""
    sequential: bool = False
    """Whether a sequential test decides when play stops, which widens the intervals. Not in `to_dict`."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[Leg, Leg]]) -> Self:
        rows = []
        for first, second in pairs:
            winners = first.winner, second.winner
            wins, losses = winners.count(0), winners.count(1)
            lead, hands = first.lead + second.lead, first.hands + second.hands
            rows.append((1, wins, losses, lead, hands, (wins - losses) ** 2, lead**2, hands**2, lead * hands))
        sums: list[Any] = [sum(column) for column in zip(*rows, strict=True)]
        return cls(*sums)

    def __add__(self, other: "Tally") -> "Tally":
        names = [field.name for field in fields(self) if field.name != "sequential"]
        sums = {name: getattr(self, name) + getattr(other, name) for name in names}
        return Tally(**sums, sequential=self.sequential or other.sequential)

    def swapped(self) -> "Tally":
        """The same games from B's side."""
        luck = replace(self.luck, net_wins=-self.luck.net_wins)
        return replace(
            self, wins=self.losses, losses=self.wins, lead=-self.lead, lead_by_hands=-self.lead_by_hands, luck=luck
        )

    def to_dict(self) -> dict[str, int]:
        sums = {name: value for name, value in asdict(self).items() if name not in ("luck", "sequential")}
        return {"format": _FORMAT} | sums

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        sums = dict(stored)
        if (found := sums.pop("format", None)) != _FORMAT:
            raise ValueError(f"This tally is in format {found}, and this version of Upcard reads {_FORMAT}.")
        return cls(**sums)

    @property
    def games(self) -> int:
        return 2 * self.pairs

    @property
    def draws(self) -> int:
        return self.games - self.wins - self.losses

    @property
    def win_rate(self) -> Estimate:
        """A's share of the games, from 0 to 1. A draw counts half."""
        return self._share(Luck()) if self.pairs else Estimate(0.5, 0.0, 1.0)

    @property
    def corrected_win_rate(self) -> Estimate | None:
        """The win rate less the luck of the cards. None unless that was measured, and narrows the interval."""
        return self._share(self.luck) if self._luck_helps else None

    @property
    def points_a_hand(self) -> Estimate | None:
        """A's points less B's, per hand dealt. None until a hand has been played."""
        if not self.hands:
            return None
        rate = self.lead / self.hands
        hands_a_pair = self.hands / self.pairs
        # Pairs differ in length, so this is a ratio of two sums, and its error is the delta method's.
        scatter = self.lead_squared - 2 * rate * self.lead_by_hands + rate**2 * self.hands_squared
        scatter += (_IMAGINED_POINTS_A_HAND * hands_a_pair) ** 2
        reach = self._z * math.sqrt(scatter / max(self.pairs - 1, 1) / self.pairs) / hands_a_pair
        return Estimate(rate, rate - reach, rate + reach)

    @property
    def significant(self) -> bool:
        """Whether the narrower of the two intervals leaves out 50%."""
        _, low, high = self.corrected_win_rate or self.win_rate
        return not low <= 0.5 <= high

    @property
    def ahead(self) -> bool:
        return self.smoothed_share()[0] > 0.5

    def smoothed_share(self) -> tuple[float, float]:
        """The mean and variance of A's share of one pair, less the luck if that narrows it."""
        return self._smoothed(self.luck if self._luck_helps else Luck())

    @property
    def _z(self) -> float:
        return Z95_SEQUENTIAL if self.sequential else Z95

    @property
    def _luck_helps(self) -> bool:
        """Whether removing the luck lowers the variance. It does not against a bot that loses with any cards."""
        return self._smoothed(self.luck)[1] < self._smoothed(Luck())[1]

    def _share(self, luck: Luck) -> Estimate:
        centre, variance = self._smoothed(luck)
        reach = self._z * math.sqrt(variance / (self.pairs + 2))
        share = (self.wins + (self.draws - luck.net_wins) / 2) / self.games
        return Estimate(*(min(max(each, 0.0), 1.0) for each in (share, centre - reach, centre + reach)))

    def _smoothed(self, luck: Luck) -> tuple[float, float]:
        """Return the mean and variance of A's share of a pair, with one imaginary pair won by each bot.

        This is Bonett and Price's adjustment for paired proportions. Without it, a bot that won every game, or
        split every pair, would show no uncertainty at all.
        """
        pairs = self.pairs + 2
        edge = (self.wins - self.losses - luck.net_wins) / 4 / pairs
        return 0.5 + edge, (self.net_wins_squared - luck.net_wins_squared + 2 * 2**2) / 4**2 / pairs - edge**2


class Verdict(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    LEVEL = "level"
    UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True)
class SequentialTest:
    """Is A better than B, worse, or level with it? Ask after every block, and stop at the first verdict.

    Two of Wald's sequential probability ratio tests run side by side, one of a 50% win rate against
    50% + `margin` and one against 50% - `margin`. However often it is asked, the test tells equal bots
    apart at most `error` of the time, and misses a difference of `margin` at most as often.
    """

    margin: float = 0.03
    error: float = 0.05

    def __post_init__(self) -> None:
        if not (0 < self.margin < 0.5 and 0 < self.error < 0.5):
            raise ValueError("A sequential test's margin and error rate must each lie between 0 and 0.5.")

    def verdict(self, tally: Tally) -> Verdict:
        evidence = self._evidence(tally)
        if evidence >= self._enough_to_differ:
            return Verdict.BETTER if tally.ahead else Verdict.WORSE
        if evidence <= self._enough_to_be_level:
            return Verdict.LEVEL
        return Verdict.UNDECIDED

    def progress(self, tally: Tally) -> float:
        """How near a verdict is, from 0 to 1. It can fall as well as rise."""
        evidence = self._evidence(tally)
        return min(1.0, max(evidence / self._enough_to_differ, evidence / self._enough_to_be_level))

    def explain(self, tally: Tally, a: str, b: str) -> str:
        """The verdict as a sentence about bots named `a` and `b`."""
        too_few = (
            f"for the test, though {a if tally.ahead else b} leads"
            if tally.significant
            else f"to tell {a} and {b} apart"
        )
        return {
            Verdict.BETTER: f"{a} is better than {b}.",
            Verdict.WORSE: f"{a} is worse than {b}.",
            Verdict.LEVEL: f"{a} and {b} are level: neither wins as much as {50 + 100 * self.margin:g}%.",
            Verdict.UNDECIDED: f"{tally.games:,} games are too few {too_few}.",
        }[self.verdict(tally)]

    def _evidence(self, tally: Tally) -> float:
        """The log-likelihood ratio of "the leader is `margin` ahead" to "they are equal"."""
        share, variance = tally.smoothed_share()
        return tally.pairs * self.margin * (abs(share - 0.5) - self.margin / 2) / variance

    @property
    def _enough_to_differ(self) -> float:
        # Either side can raise a false alarm, so each is allowed half of them.
        return math.log(2 / self.error)

    @property
    def _enough_to_be_level(self) -> float:
        return math.log(self.error)
