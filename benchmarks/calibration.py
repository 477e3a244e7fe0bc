"""Check the statistics against simulated bots whose true strength is known.

python -m benchmarks.calibration
"""

import math
import random
from bisect import bisect
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations
from statistics import NormalDist, pvariance

import numpy as np

from upcard_kit.arena.blocks import play_block
from upcard_kit.arena.cheat_test import beyond_chance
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


def coverage_after_a_test(matchup: Matchup, trials: int, rng: random.Random) -> tuple[float, float, float]:
    """How often the intervals beside a verdict hold the true win rate and points, and how often a plain one would."""
    test, true_points = SequentialTest(), matchup.points_a_hand()
    rates = points = plain = 0
    for _ in range(trials):
        tally = Tally(sequential=True)
        while test.verdict(tally) is Verdict.UNDECIDED:
            tally += matchup.tally(BLOCK_PAIRS, rng)
        rate, lead, narrow = tally.win_rate, tally.points_a_hand, replace(tally, sequential=False).win_rate
        rates += rate.low <= matchup.win_rate <= rate.high
        points += lead is not None and lead.low <= true_points <= lead.high
        plain += narrow.low <= matchup.win_rate <= narrow.high
    return rates / trials, points / trials, plain / trials


def stopping_table() -> None:
    print("Coverage beside a verdict (win rate / points a hand / a plain interval), 1,000 tests a row")
    for rate in (0.5, 0.5075, 0.515, 0.53, 0.6):
        shares = coverage_after_a_test(Matchup(rate), 1000, random.Random(1))
        print(f"{rate:6.2%}", " / ".join(f"{share:.1%}" for share in shares), sep="   ")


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


def flagged(first: Matchup, second_rate: float, pairs: int, bots: int, seed: int = 1) -> float:
    """The share of bots that are ever flagged as peeking, with a look after every pair.

    Each wins its first legs as `first` says, and `second_rate` of its second legs.
    """
    rng, count = np.random.default_rng(seed), 0
    edges = [NormalDist().inv_cdf(rate) for rate in (first.win_rate, second_rate)]
    enough = np.array([_least_flagged(split) for split in range(pairs + 1)])
    for start in range(0, bots, 500):
        size = (min(500, bots - start), pairs)
        deals = rng.normal(0, math.sqrt(first.luck), size)
        early, late = (
            edge + side * deals + rng.normal(0, math.sqrt(1 - first.luck), size) > 0
            for edge, side in zip(edges, (1, -1), strict=True)
        )
        count += ((late & ~early).cumsum(axis=1) >= enough[(late != early).cumsum(axis=1)]).any(axis=1).sum()
    return float(count / bots)


@cache
def _least_flagged(split: int) -> int:
    """Of so many pairs that were won in one leg only, how many second legs raise the flag."""
    return bisect(range(split + 1), False, key=lambda second: beyond_chance(split - second, second))


def peeking_table() -> None:
    print("Honest bots flagged within 6,000 games, looking after every pair, 100,000 bots a row")
    for seed, matchup in enumerate((Matchup(0.5), Matchup(0.5, luck=0.7), Matchup(0.8))):
        share = flagged(matchup, matchup.win_rate, 3000, 100_000, seed)
        print(f"wins {matchup.win_rate:.0%}, luck {matchup.luck:.0%}: {1000 * share:.2f} in 1,000")
    print("\nPeeking bots flagged, 2,000 a cell. Each wins half of its first legs")
    for rate in (0.55, 0.6, 0.7, 0.9):
        cells = (f"{2 * n} games: {flagged(Matchup(0.5), rate, n, 2000):.1%}" for n in (50, 250, 1000, 3000))
        print(f"second legs {rate:.0%}", *cells, sep="   ")


def duplicate_saving(a: str, b: str, games: int) -> tuple[float, float]:
    """How many fewer games duplicate deals need for the same interval: on the win rate, and on the points.

    It is the variance of a duplicate pair, set against that of two games that share no deals.
    """
    terms = Terms((Contestant(a), Contestant(b)), PRESETS["eaai"], Seed.from_text("calibration"))
    scores = [game.score(terms.rules) for game in play_block(terms, range(1, games + 1)).games]
    wins, leads = [score.winner == 0 for score in scores], [score.totals[0] - score.totals[1] for score in scores]
    pairs = ([first + second for first, second in zip(each[::2], each[1::2], strict=True)] for each in (wins, leads))
    on_wins, on_points = (
        1 - pvariance(paired) / (2 * pvariance(each)) for paired, each in zip(pairs, (wins, leads), strict=True)
    )
    return on_wins, on_points


def main() -> None:
    rng = random.Random(1)
    print("Coverage of the 95% intervals (win rate / points a hand), 4,000 duels a cell")
    for rate in (0.5, 0.6, 0.8, 0.98):
        cells = {pairs: coverage(Matchup(rate), pairs, 4000, rng) for pairs in (2, 10, 50, 250)}
        print(f"{rate:4.0%}", *(f"{2 * n} games: {a:.1%} / {b:.1%}" for n, (a, b) in cells.items()), sep="   ")

    cells = {pairs: coverage(Matchup(0.6, luck=0), pairs, 4000, random.Random(1)) for pairs in (2, 10, 50, 250)}
    print("60%, independent deals", *(f"{2 * n} games: {a:.1%} / {b:.1%}" for n, (a, b) in cells.items()), sep="   ")

    print("\nVerdicts of the sequential test, 2,000 tests a row")
    for rate in (0.5, 0.515, 0.53, 0.55, 0.6, 0.75):
        shares, games = verdicts(Matchup(rate), 2000, rng)
        ends = (f"{end} {shares[end]:.1%}" for end in (Verdict.BETTER, Verdict.LEVEL, Verdict.WORSE))
        print(f"{rate:5.1%}", *ends, f"{games:,.0f} games", sep="   ")

    print()
    stopping_table()

    print("\nLadders of 12 bots after 132 matches, 200 ladders a row")
    for label, directed in (("least sure first", True), ("round robin", False)):
        runs = [ladder(12, 132, random.Random(seed), directed=directed) for seed in range(200)]
        covered, disorder = (sum(column) / len(runs) for column in zip(*runs, strict=True))
        print(f"{label:16}   coverage {covered:.1%}   disorder {disorder:.1f} rating points")

    print()
    peeking_table()

    print("\nGames saved by duplicate deals (win rate / points), over 4,000 real games")
    for a, b in (("simple", "simple"), ("patient", "simple"), ("shark", "simple")):
        print(f"{a} against {b}: {{:.0%}} / {{:.0%}}".format(*duplicate_saving(a, b, 4000)))


if __name__ == "__main__":
    main()
