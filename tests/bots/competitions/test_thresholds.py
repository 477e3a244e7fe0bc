"""The error rates of playing on near a threshold, calculated exactly. Each game is the toss of a weighted coin."""

from decimal import Decimal

import numpy as np
import pytest
from django.conf import settings

from bots.competitions import thresholds
from upcard_kit.arena.statistics import Tally


def tally(wins, games, draws=0):
    return Tally(games // 2, wins, games - wins - draws)


def outcome(threshold, rate, least, prolonged=None):
    """The chance of reaching the threshold, and the games played on average.

    Another mark can keep a match going after this one is clear. The worst that it can do is to let it stop only at the
    wrong verdict. So a match plays on to the limit for as long as its verdict is the one that is `prolonged`.
    """
    chances, games, more, reached, average = np.ones(1), 0, least, 0.0, 0.0
    while more:
        for _ in range(more):
            chances = np.convolve(chances, [1 - rate, rate])
        games, more = games + more, 0
        for wins in np.flatnonzero(chances > 1e-12).tolist():
            so_far = tally(wins, games)
            passed, to_add = thresholds.reached(so_far, threshold), thresholds.games_to_add(so_far, [threshold])
            if passed == prolonged:
                to_add = thresholds.games_to_add(so_far, [Decimal(wins) / games])
            if not to_add:
                reached, average = reached + passed * chances[wins], average + games * chances[wins]
                chances[wins] = 0
            more = max(more, to_add)
    return reached, average


@pytest.mark.parametrize("least", [2, 200, 2000])
@pytest.mark.parametrize("percent", [5, 30, 50, 55, 80, 95])
def test_three_points_from_a_threshold_luck_decides_under_one_time_in_a_hundred(percent, least):
    threshold = Decimal(percent) / 100
    above, _ = outcome(threshold, percent / 100 + 0.03, least, prolonged=True)
    below, _ = outcome(threshold, percent / 100 - 0.03, least, prolonged=False)
    assert above > 0.99
    assert below < 0.01


def row(percent):
    reached, games = outcome(Decimal("0.55"), percent / 100, 200)
    return f"| {percent}% | {reached:.2%} | {round(games, -1):,.0f} |"


@pytest.mark.parametrize("percent", [50, 52, 54, 55, 56, 58, 60])
def test_the_manual_has_the_right_figures(percent):
    assert row(percent) in (settings.ASSETS / "docs/assignments.md").read_text()


def test_a_win_rate_exactly_on_the_threshold_reaches_it():
    assert thresholds.reached(tally(1100, 2000), Decimal("0.55"))
    assert not thresholds.reached(tally(1099, 2000), Decimal("0.55"))


def test_a_draw_counts_half():
    assert thresholds.surplus(tally(50, 100, draws=10), Decimal("0.55")) == 0


def test_play_goes_on_until_every_threshold_is_clear():
    assert thresholds.games_to_add(tally(140, 200), [Decimal("0.5")]) == 0
    assert thresholds.games_to_add(tally(140, 200), [Decimal("0.5"), Decimal("0.7")]) == 100
