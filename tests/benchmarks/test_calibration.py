"""Short seeded runs of the simulations. Each bound leaves room for the run's own sampling error."""

import random

import pytest

from benchmarks.calibration import Matchup, coverage, flagged, ladder, verdicts
from upcard_kit.arena.statistics import Verdict


@pytest.mark.parametrize("matchup", [Matchup(0.5, luck=0.7), Matchup(0.6), Matchup(0.8, luck=0)])
def test_intervals_cover_95_percent_and_little_more(matchup):
    for share in coverage(matchup, pairs=50, trials=500, rng=random.Random(1)):
        assert 0.925 < share < 0.985


@pytest.mark.parametrize(("win_rate", "pairs"), [(0.5, 1), (0.7, 3), (0.98, 10)])
def test_intervals_hold_for_very_few_pairs(win_rate, pairs):
    assert min(coverage(Matchup(win_rate), pairs, trials=500, rng=random.Random(1))) > 0.925


@pytest.mark.parametrize(("win_rate", "right"), [(0.5, Verdict.LEVEL), (0.53, Verdict.BETTER), (0.47, Verdict.WORSE)])
@pytest.mark.slow
def test_the_sequential_test_keeps_its_error_rates(win_rate, right):
    shares, _ = verdicts(Matchup(win_rate), trials=100, rng=random.Random(1))
    assert shares[right] >= 0.9


def test_a_clear_difference_ends_the_test_early():
    shares, games = verdicts(Matchup(0.75), trials=50, rng=random.Random(1))
    assert shares[Verdict.BETTER] == 1
    assert games < 200


def test_fewer_than_one_honest_bot_in_a_thousand_is_ever_flagged_as_peeking():
    assert flagged(Matchup(0.5), 0.5, pairs=500, bots=20_000) < 0.001


def test_a_bot_that_wins_more_of_its_second_legs_is_flagged():
    assert flagged(Matchup(0.5), 0.7, pairs=1000, bots=500) > 0.99


@pytest.mark.slow
def test_ladder_intervals_cover_the_true_ratings():
    runs = [ladder(8, 24, random.Random(seed), directed=True) for seed in range(20)]
    assert sum(covered for covered, _ in runs) / len(runs) > 0.93
