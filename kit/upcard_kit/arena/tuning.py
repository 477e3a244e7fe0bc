"""Search for a bot's best parameters by SPSA, and compare the result with the values that it started from.

Each step plays two opposite variations on the same deals, and moves towards the one that did better. The gains fall
with Spall's exponents. A step is divided by the usual size of a difference, so no gain has to suit the bot.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from statistics import fmean
from typing import NamedTuple

from upcard_kit.arena import blocks
from upcard_kit.arena.duels import PlayAll
from upcard_kit.arena.referee import GameRecord, Terms
from upcard_kit.arena.statistics import Estimate, Leg, Tally
from upcard_kit.gin.seeds import Seed

Values = dict[str, int | float]

FIRST_REACH, FIRST_STEP = 0.25, 0.15
"""As shares of a parameter's range: how far the variations lie from the centre, and how far the centre moves."""


class Range(NamedTuple):
    low: int | float
    high: int | float

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @property
    def span(self) -> int | float:
        return self.high - self.low

    def at(self, share: float, rounding: float = 0.5) -> int | float:
        value = self.low + min(max(share, 0), 1) * self.span
        value = math.floor(value + rounding) if self.whole else round(value, 3 - math.floor(math.log10(self.span)))
        return min(max(value, self.low), self.high)


class Spsa:
    """Call `ask` and `tell` in turn. It starts in the middle of each range that has no value in `start`."""

    def __init__(self, ranges: Mapping[str, Range], start: Mapping[str, object], steps: int, random: Random) -> None:
        self._ranges, self._steps, self._random = ranges, steps, random
        centre = dict.fromkeys(ranges, 0.5)
        for name, (low, high) in ranges.items():
            if isinstance(value := start.get(name), int | float) and low <= value <= high:
                centre[name] = (value - low) / (high - low)
        self._path = [centre]
        self._signs: dict[str, int] = {}
        self._squares = 0.0
        self._flat = False

    def ask(self) -> tuple[Values, Values]:
        plus, minus = {}, {}
        # Two variations that played exactly alike give no slope, so look nearer and further.
        stretch = self._random.uniform(0.1, 3)
        for name, each in self._ranges.items():
            self._signs[name] = sign = self._random.choice((-1, 1))
            centre, usual = self._path[-1][name], FIRST_REACH / len(self._path) ** 0.101
            room = max(min(centre, 1 - centre), usual / 2)  # A variation that is cut short would pull towards its end.
            reach = max(stretch * usual if self._flat else min(usual, room), 0.5 / each.span if each.whole else 0)
            # Rounding both by the same lot keeps whole numbers apart, and favours neither direction.
            rounding = self._random.random()
            plus[name], minus[name] = each.at(centre + sign * reach, rounding), each.at(centre - sign * reach, rounding)
        return plus, minus

    def tell(self, difference: float) -> None:
        """Take how much better the first variation did than the second."""
        self._flat = difference == 0
        step, settling = len(self._path), self._steps / 10
        self._squares += (difference**2 - self._squares) / min(step, 20)
        gain = FIRST_STEP * min(1, 6 / self._steps**0.5) * ((1 + settling) / (step + settling)) ** 0.602
        move = gain * difference / math.sqrt(self._squares) if self._squares else 0
        self._path.append({name: min(max(at + move * self._signs[name], 0), 1) for name, at in self._path[-1].items()})

    @property
    def best(self) -> Values:
        """The mean of the last third of its path, which is steadier than the last point."""
        late = self._path[2 * len(self._path) // 3 :]
        return {name: each.at(fmean(point[name] for point in late)) for name, each in self._ranges.items()}


class CannotPlay(Exception):
    """One of the bots forfeited every game of the first step."""

    def __init__(self, game: GameRecord) -> None:
        assert game.forfeit
        self.seat = game.forfeit.seat
        log = "".join(text for _, _, text in game.logs[self.seat])
        super().__init__("\n".join([game.forfeit.reason, *log.splitlines()[-20:]]))


@dataclass
class Tuning:
    """Tunes the bot in seat 0. Two thirds of the games go to the search, and the rest to the confirmation."""

    terms: Terms
    ranges: Mapping[str, Range]
    games: int
    searched: int = 0
    forfeits: Counter[int] = field(default_factory=Counter)
    tuned: Tally = field(default_factory=Tally)
    untuned: Tally = field(default_factory=Tally)
    compared: Tally = field(default_factory=Tally)
    """Here a win is a game that went better with the best values than with the starting ones, on the same deals."""
    finished: bool = False

    def __post_init__(self) -> None:
        budget = 2 * self.games // 3
        self._step_games = max(2, round(math.sqrt(budget) / 4) * 2)
        self._steps = budget // (2 * self._step_games)
        random = Random(self.terms.seed.derived("variations").key)
        self.search = Spsa(self.ranges, self.terms.contestants[0].parameters, self._steps, random)

    @property
    def played(self) -> int:
        return self.searched + self.tuned.games + self.untuned.games

    @property
    def gain(self) -> Estimate:
        """The best values' win rate less that of the starting ones."""
        return Estimate(*(2 * share - 1 for share in self.compared.win_rate))

    @property
    def verdict(self) -> str:
        if not self.finished:
            return "unconfirmed"
        return ("better" if self.compared.ahead else "worse") if self.compared.significant else "undecided"

    def run(self, play_all: PlayAll, jobs: int, block_games: int, show: Callable[[], object]) -> None:
        def play(both: Sequence[Values], label: str, games: int) -> Iterator[tuple[Tally, Tally, Tally]]:
            size = min(block_games, 2 * math.ceil(games / 2 / math.ceil(jobs / 2)))
            seed = replace(self.terms.seed.derived(label), independent=self.terms.seed.independent)
            return self._play(play_all, both, seed, blocks.split(games, size))

        for step in range(self._steps):
            difference = 0.0
            for plus, minus, _ in play(self.search.ask(), f"step {step}", self._step_games):
                difference += self._worth(plus) - self._worth(minus)
                self.searched += plus.games + minus.games
            self.search.tell(difference)
            show()
        left = (self.games - self.searched) // 4 * 2
        for tuned, untuned, compared in play([self.search.best, {}], "confirmation", left):
            self.tuned, self.untuned, self.compared = (
                self.tuned + tuned,
                self.untuned + untuned,
                self.compared + compared,
            )
            show()
        self.finished = True

    def _worth(self, tally: Tally) -> float:
        """Points count beside games, so that a bot which loses nearly all of them still has a slope to climb."""
        return tally.wins - tally.losses + tally.lead / self.terms.rules.target

    def _play(
        self, play_all: PlayAll, both: Sequence[Values], seed: Seed, ranges: Iterator[range]
    ) -> Iterator[tuple[Tally, Tally, Tally]]:
        """Play two sets of values on the same deals. For each block, yield their tallies and their comparison."""
        bot, opponent = self.terms.contestants
        varied = [replace(bot, parameters={**bot.parameters, **values}) for values in both]
        terms = [replace(self.terms, contestants=(each, opponent), seed=seed) for each in varied]
        played = play_all(partial(blocks.play_block, each, numbers) for numbers in ranges for each in terms)
        for first, second in zip(played, played, strict=True):
            games = first.games + second.games
            self.forfeits.update(game.forfeit.seat for game in games if game.forfeit)
            if not self.searched and all(game.forfeit for game in games):
                raise CannotPlay(games[0])
            legs = [self._compare(*same_deals) for same_deals in zip(first.games, second.games, strict=True)]
            yield first.tally, second.tally, Tally.of(zip(legs[::2], legs[1::2], strict=True))

    def _compare(self, *games: GameRecord) -> Leg:
        first, second = ({0: 1, None: 0, 1: -1}[game.score(self.terms.rules).winner] for game in games)
        return Leg(None if first == second else int(first < second), 0, 0)
