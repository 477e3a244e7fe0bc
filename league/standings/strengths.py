"""Players' strengths from the games that they won and lost. Pure: players are numbered from 0.

The chance of winning a game is logistic in the gap between two strengths, on Elo's scale. Each strength is held as a
normal belief, which every match updates in turn and which loosens as time passes. How far apart a club's players are,
and how fast they change, is not known beforehand: the results are read under a grid of guesses at both, and each guess
is weighted by how well it foretold them.
"""

from collections.abc import Iterator
from math import comb, log, pi
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

START = 1500.0
USUAL_SPREAD = 100.0
"""The standard deviation of strengths that a club is expected to have."""
POINTS_A_LOGIT = 400 / log(10)

_SPREADS = USUAL_SPREAD * 1.3 ** np.arange(-8, 7)
_NARROWER, _WIDER = 0.55, 0.45
"""How far the spread's logarithm may be below or above that, before any result. Gin's luck makes a wide club rare."""
_DRIFTS = {20.0: 0.5, 60.0: 0.35, 150.0: 0.15}
"""How many points a strength wanders in a year, with the chance of each before any result."""
_LONGEST_ABSENCE = 730
_GAMES_A_STEP = 3
"""A longer match is read in several steps, because an update is only accurate while it is small."""
_NEGLIGIBLE = 1e-4

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Results(NamedTuple):
    """Matches in the order of play, with a row for each."""

    #: Two columns: who played.
    players: Ints
    #: How many games' worth of evidence it is.
    games: Floats
    #: The first player's share of them.
    share: Floats
    day: Ints


class Estimates(NamedTuple):
    """Both players' ratings after each match, in the shape of `Results.players`."""

    values: Floats
    deviations: Floats


def estimate(results: Results) -> Estimates:
    steps = _Steps(results)
    spreads, drifts = (grid.ravel() for grid in np.meshgrid(_SPREADS, list(_DRIFTS)))
    fit = np.log(np.repeat(list(_DRIFTS.values()), len(_SPREADS)))
    fit -= (np.log(spreads / USUAL_SPREAD) / np.where(spreads < USUAL_SPREAD, _NARROWER, _WIDER)) ** 2 / 2
    fit += sum(likelihood for _, likelihood, _, _ in steps.read(spreads, drifts))
    weights = np.exp(fit - fit.max())
    likely = weights > _NEGLIGIBLE
    weights = weights[likely] / weights[likely].sum()

    values, squares = np.empty((2, *steps.players.shape))
    for wave, _, means, variances in steps.read(spreads[likely], drifts[likely]):
        values[wave], squares[wave] = means @ weights, (variances + means**2) @ weights
    deviations = np.sqrt(squares - values**2)
    return Estimates(START + POINTS_A_LOGIT * values[steps.last], POINTS_A_LOGIT * deviations[steps.last])


def match_chance(gap: Any, variance: Any = 0.0, games: int = 1) -> Any:
    """The chance of winning most of so many games, for a player `gap` points ahead. It takes arrays too.

    `variance` is the doubt about the gap. Half the games each is an even chance, so four games tell no more than three.
    """
    half = (games - 1) // 2
    slope = (2 * half + 1) * comb(2 * half, half) / 4**half / POINTS_A_LOGIT
    return _logistic(slope * gap * _damping(slope**2 * variance))


class _Steps:
    """The updates to make, in waves that are each made at once, because nobody is in a wave twice."""

    def __init__(self, results: Results) -> None:
        parts = np.ceil(results.games / _GAMES_A_STEP).astype(int)
        self.last = np.cumsum(parts) - 1
        self.players, self.share = np.repeat(results.players, parts, axis=0), np.repeat(results.share, parts)
        self.games = np.repeat(results.games / parts, parts)
        self.count = int(self.players.max()) + 1
        next_wave, waves, waits = [0] * self.count, [], []
        last_day: dict[int, int] = {}
        for (home, away), day in zip(self.players.tolist(), np.repeat(results.day, parts).tolist(), strict=True):
            waves.append(wave := max(next_wave[home], next_wave[away]))
            waits.append((day - last_day.get(home, day), day - last_day.get(away, day)))
            next_wave[home] = next_wave[away] = wave + 1
            last_day[home] = last_day[away] = day
        # Playing changes a player too, so a step counts as a day at least.
        self.years = np.clip(waits, 1, _LONGEST_ABSENCE) / 365
        self.waves = np.split(np.argsort(waves, kind="stable"), np.cumsum(np.bincount(waves))[:-1])

    def read(self, spreads: Floats, drifts: Floats) -> Iterator[tuple[Ints, Floats, Floats, Floats]]:
        """Each wave, its log likelihood, and its players' new means and variances. The last axis is the guess."""
        all_means = np.zeros((self.count, len(spreads)))
        all_variances = all_means + (spreads / POINTS_A_LOGIT) ** 2
        yearly, signs = (drifts / POINTS_A_LOGIT) ** 2, np.array([[1.0], [-1.0]])
        for wave in self.waves:
            players, games, share = self.players[wave], self.games[wave, None], self.share[wave, None]
            means, variances = all_means[players], all_variances[players] + self.years[wave, :, None] * yearly
            doubt = variances[:, 0] + variances[:, 1]
            damping = _damping(doubt)
            odds = damping * (means[:, 0] - means[:, 1])
            chance = _logistic(odds)
            curvature = damping**2 * chance * (1 - chance)
            weight = games / (1 + (games - 1) * doubt * curvature)
            means += variances * signs * (weight * damping * (share - chance))[:, None]
            variances -= variances**2 * (weight * curvature)[:, None]
            all_means[players], all_variances[players] = means, variances
            yield wave, (games * (np.log(chance) - (1 - share) * odds)).sum(axis=0), means, variances


def _logistic(odds: Any) -> Any:
    return 1 / (1 + np.exp(-odds))


def _damping(variance: Any) -> Any:
    """Averaged over a normal doubt about its argument, the logistic curve is flatter by about this factor."""
    return 1 / np.sqrt(1 + pi / 8 * variance)
