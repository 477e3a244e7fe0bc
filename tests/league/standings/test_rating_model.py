from math import comb

import numpy as np
import pytest

from benchmarks.ratings import accuracy
from league.standings.rating_model import Results, estimate, match_chance


@pytest.mark.parametrize(("spread", "share"), [(50, 0.9), (100, 0.62), (250, 0.4)])
def test_ratings_are_nearer_the_truth_than_calling_everyone_equal_and_their_margins_hold_it(spread, share):
    found = accuracy(40, spread=spread)
    assert found.error < share * found.equal
    assert 0.93 < found.covered < 0.995


def duel(shares, games=1.0, days=1):
    count = len(shares)
    results = Results(np.tile([0, 1], (count, 1)), np.full(count, games), np.array(shares), days * np.arange(count))
    home, away = estimate(results).values[-1]
    return home - away


def test_the_scale_is_elos():
    assert duel([0.76] * 20, games=100) == pytest.approx(200, abs=5)


def test_a_player_who_has_improved_is_rated_on_recent_play():
    assert duel([0.3] * 150 + [0.7] * 150, days=3) > 80


@pytest.mark.parametrize("games", [1, 3, 7])
def test_a_longer_match_favours_the_better_player_as_the_binomial_does(games):
    exact = sum(comb(games, won) * 0.64**won * 0.36 ** (games - won) for won in range(games // 2 + 1, games + 1))
    assert match_chance(100, games=games) == pytest.approx(exact, abs=0.01)
    assert 0.5 < match_chance(100, 150**2, games) < exact
