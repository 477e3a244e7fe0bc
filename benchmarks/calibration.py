"""Check the statistics against simulated bots whose true strength is known.

python -m benchmarks.calibration
"""

import math
import random
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist, pvariance

from upcard_kit.arena.blocks import play_block
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.ranking import Ranking
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.statistics import Leg, SequentialTest, Tally, Verdict
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed

BLOCK_PAIRS = 50


@dataclass(frozen=True)
class Matchup:
    """A wins `win_rate` of its games. `luck` is the share of a result's variance that the deals decide."""

    win_rate: float
    luck: float = 0.4

    def pair(self, rng: random.Random) -> tuple[Leg, Leg]:
        edge = NormalDist().inv_cdf(self.win_rate)
        deals = rng.gauss(0, math.sqrt(self.luck))
        first, second = (edge + side * deals + rng.gauss(0, math.sqrt(1 - self.luck)) for side in (1, -1))
        return _leg(first), _leg(second)

    def tally(self, pairs: int, rng: random.Random) -> Tally:
        return Tally.of(self.pair(rng) for _ in range(pairs))

    def points_a_hand(self) -> float:
        """The true value, by integration over a game's result."""
        results = NormalDist(NormalDist().inv_cdf(self.win_rate))
        legs = [_leg(results.inv_cdf((step + 0.5) / 20_000)) for step in range(20_000)]
        return sum(leg.lead for leg in legs) / sum(leg.hands for leg in legs)


def _leg(result: float) -> Leg:
    """A game as real ones go: the more one-sided, the fewer hands."""
    margin = 10 + round(60 * abs(result))
    return Leg(int(result < 0), margin if result >= 0 else -margin, max(2, 12 - margin // 20))


def coverage(matchup: Matchup, pairs: int, trials: int, rng: random.Random) -> tuple[float, float]:
    """How often the intervals of the win rate and of the points a hand hold the true value."""
    true_points = matchup.points_a_hand()
    rates = points = 0
    for _ in range(trials):
        tally = matchup.tally(pairs, rng)
        rate, lead = tally.win_rate, tally.points_a_hand
        rates += rate.low <= matchup.win_rate <= rate.high
        points += lead is not None and lead.low <= true_points <= lead.high
    return rates / trials, points / trials


def verdicts(
    matchup: Matchup, trials: int, rng: random.Random, block_pairs: int = BLOCK_PAIRS
) -> tuple[dict[Verdict, float], float]:
    """The share of sequential tests that end in each verdict, and the games that one takes on average."""
    test = SequentialTest()
    ends: Counter[Verdict] = Counter()
    games = 0
    for _ in range(trials):
        tally = Tally()
        while (verdict := test.verdict(tally)) is Verdict.UNDECIDED:
            tally += matchup.tally(block_pairs, rng)
        ends[verdict] += 1
        games += tally.games
    return {verdict: ends[verdict] / trials for verdict in Verdict}, games / trials


def ladder(bots: int, matches: int, rng: random.Random, *, directed: bool) -> tuple[float, float]:
    """Play a ladder out: how many rating gaps are within their margins, and how wrong the order still is.

    The second figure adds up the true rating gaps of every two bots that are ranked the wrong way round.
    """
    truth = [rng.gauss(1500, 120) for _ in range(bots)]
    everyone = list(combinations(range(bots), 2))
    rng.shuffle(everyone)
    records: list[tuple[int, int, Tally]] = []
    for number in range(matches):
        a, b = Ranking(range(bots), records).next_pairs()[0] if directed else everyone[number % len(everyone)]
        matchup = Matchup(1 / (1 + 10 ** ((truth[b] - truth[a]) / 400)))
        records.append((a, b, matchup.tally(BLOCK_PAIRS, rng)))
    table = Ranking(range(bots), records).standings
    # Ratings are known only up to a constant, so line the two scales up first.
    shift = sum(row.games * (row.rating.value - truth[row.bot]) for row in table) / (4 * BLOCK_PAIRS * matches)
    covered = sum(row.rating.low <= truth[row.bot] + shift <= row.rating.high for row in table)
    disorder = sum(max(0, truth[below.bot] - truth[above.bot]) for above, below in combinations(table, 2))
    return covered / bots, disorder


def duplicate_saving(a: str, b: str, games: int) -> tuple[float, float]:
    """How many fewer games duplicate deals need for the same interval: on the win rate, and on the points.

    It is the variance of a pair of twins, set against that of two games that share no deals.
    """
    terms = Terms((Contestant(a), Contestant(b)), PRESETS["eaai"], Seed.from_text("calibration"))
    scores = [game.score(terms.rules) for game in play_block(terms, range(1, games + 1)).games]
    wins, leads = [score.winner == 0 for score in scores], [score.totals[0] - score.totals[1] for score in scores]
    pairs = ([one + twin for one, twin in zip(each[::2], each[1::2], strict=True)] for each in (wins, leads))
    on_wins, on_points = (
        1 - pvariance(twins) / (2 * pvariance(each)) for twins, each in zip(pairs, (wins, leads), strict=True)
    )
    return on_wins, on_points


def main() -> None:
    rng = random.Random(1)
    print("Coverage of the 95% intervals (win rate / points a hand), 4,000 duels a cell")
    for rate in (0.5, 0.6, 0.8, 0.98):
        cells = {pairs: coverage(Matchup(rate), pairs, 4000, rng) for pairs in (2, 10, 50, 250)}
        print(f"{rate:4.0%}", *(f"{2 * n} games: {a:.1%} / {b:.1%}" for n, (a, b) in cells.items()), sep="   ")

    print("\nVerdicts of the sequential test, 2,000 tests a row")
    for rate in (0.5, 0.515, 0.53, 0.55, 0.6, 0.75):
        shares, games = verdicts(Matchup(rate), 2000, rng)
        ends = (f"{end} {shares[end]:.1%}" for end in (Verdict.BETTER, Verdict.LEVEL, Verdict.WORSE))
        print(f"{rate:5.1%}", *ends, f"{games:,.0f} games", sep="   ")

    print("\nLadders of 12 bots after 132 matches, 200 ladders a row")
    for label, directed in (("least sure first", True), ("round robin", False)):
        runs = [ladder(12, 132, random.Random(seed), directed=directed) for seed in range(200)]
        covered, disorder = (sum(column) / len(runs) for column in zip(*runs, strict=True))
        print(f"{label:16}   coverage {covered:.1%}   disorder {disorder:.1f} rating points")

    print("\nGames saved by duplicate deals (win rate / points), over 4,000 real games")
    for a, b in (("simple", "simple"), ("patient", "simple"), ("shark", "simple")):
        print(f"{a} against {b}: {{:.0%}} / {{:.0%}}".format(*duplicate_saving(a, b, 4000)))


if __name__ == "__main__":
    main()
