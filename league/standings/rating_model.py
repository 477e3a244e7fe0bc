"""Players' strengths from the games that they won and lost. Pure: players are numbered from 0.

The chance of winning a game is logistic in the gap between two strengths, on Elo's scale. Each strength is held as a
normal belief, which every match updates in turn and which loosens as time passes. The results are read forwards,
backwards and forwards again, so that each is weighed by all that is known of the opponent: expectation propagation.
How far apart a club's players are, and how fast they change, is not known beforehand: the results are read under a grid
of guesses at both, and each guess is weighted by how well it explains them.

The kit's `arena.ranking` shares the logistic curve and nothing else. It fits fixed strengths to totals, which suits
programs; people change, so here the order and the dates of the results matter.

An array of beliefs has the precisions and then the means times the precisions, so that evidence adds up. Its last axis
is the guess.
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
_KINDS_OF_CLUB = [(100.0, 0.28, 0.63), (25.0, 0.5, 0.29), (220.0, 0.5, 0.08)]
"""Before any result: a usual spread, how far its logarithm varies, and the share of clubs that are like that."""
_DRIFTS = {0.2: 0.55, 0.7: 0.3, 1.5: 0.15}
"""How far a strength wanders in a year, in spreads, with the chance of each before any result."""
_LONGEST_ABSENCE = 730
_GAMES_A_STEP = 3
"""A longer match is read in several steps, because an update is only accurate while it is small."""
_NEGLIGIBLE = 1e-6
_SIGNS = np.array([[1.0], [-1.0]])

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
    drifts = drifts * spreads
    prior = np.log(np.outer(list(_DRIFTS.values()), _spread_prior(_SPREADS)).ravel())
    # A first reading, which keeps nothing, spares a large league the memory for guesses that it rules out.
    likely = _weights(prior + sum(fit for _, fit, _ in steps.read(spreads, drifts))) > _NEGLIGIBLE
    spreads, drifts, fits = spreads[likely], drifts[likely], prior[likely]

    beliefs = np.zeros((2, *steps.players.shape, len(spreads)))
    for backwards in (False, True):
        for _ in steps.read(spreads, drifts, beliefs, backwards=backwards):
            pass
    for wave, fit, after in steps.read(spreads, drifts, beliefs):
        fits, beliefs[:, wave] = fits + fit, after

    weights, (precisions, shifts) = _weights(fits), beliefs[:, steps.last]
    means = shifts / precisions
    values = means @ weights
    deviations = np.sqrt((1 / precisions + (means - values[..., None]) ** 2) @ weights)
    return Estimates(START + POINTS_A_LOGIT * values, POINTS_A_LOGIT * deviations)


def _spread_prior(spreads: Floats) -> Floats:
    usual, width, share = np.transpose(_KINDS_OF_CLUB)
    chances: Floats = np.exp(-((np.log(spreads[:, None] / usual) / width) ** 2) / 2) @ (share / width)
    return chances


def _weights(fits: Floats) -> Floats:
    odds = np.exp(fits - fits.max())
    weights: Floats = odds / odds.sum()
    return weights


def match_chance(gap: Any, variance: Any = 0.0, games: int = 1) -> Any:
    """The chance of winning most of so many games, for a player `gap` points ahead. It takes arrays too.

    `variance` is the doubt about the gap. Half the games each is an even chance, so four games tell no more than three.
    """
    half = (games - 1) // 2
    slope = (2 * half + 1) * comb(2 * half, half) / 4**half / POINTS_A_LOGIT
    return _logistic(slope * gap * _damping(slope**2 * variance))


class _Steps:
    """The updates to make, grouped in waves. Nobody is in a wave twice, so a whole wave is computed at once."""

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

    def read(
        self, spreads: Floats, drifts: Floats, others: Floats | None = None, *, backwards: bool = False
    ) -> Iterator[tuple[Ints, Floats, Floats]]:
        """Make one pass, and yield each wave with its log likelihood and the beliefs about its players after it.

        `others` holds the evidence from the results that this pass has yet to reach. It is overwritten with the
        evidence from those already passed, ready for a pass in the other direction.
        """
        carried = np.zeros((2, self.count, len(spreads)))
        if not backwards:
            carried[0] = (POINTS_A_LOGIT / spreads) ** 2
        yearly = (drifts / POINTS_A_LOGIT) ** 2
        for wave in reversed(self.waves) if backwards else self.waves:
            players, wander = self.players[wave], self.years[wave, :, None] * yearly
            whole = near = carried[:, players] if backwards else _loosened(carried[:, players], wander)
            if others is not None:
                whole, others[:, wave] = near + others[:, wave], near
            evidence, fit = _evidence(whole, self.games[wave, None], self.share[wave, None])
            if others is not None and not backwards:  # The step has been foretold with hindsight, which is undone.
                fit += (_agreement(near, evidence) - _agreement(whole, evidence)).sum(axis=1)
            after = near + evidence
            carried[:, players] = _loosened(after, wander) if backwards else after
            yield wave, fit.sum(axis=0), after


def _evidence(beliefs: Floats, games: Floats, share: Floats) -> tuple[Floats, Floats]:
    """Return what each result adds to the beliefs about its two players, and its log likelihood under them."""
    variances = 1 / beliefs[0]
    means, doubt = beliefs[1] * variances, variances.sum(axis=1)
    damping = _damping(doubt)
    odds = damping * (means[:, 0] - means[:, 1])
    chance = _logistic(odds)
    curvature = damping**2 * chance * (1 - chance)
    weight = games / (1 + (games - 1) * doubt * curvature)
    pull, stiffness = _SIGNS * (weight * damping * (share - chance))[:, None], (weight * curvature)[:, None]
    kept = 1 - variances * stiffness
    evidence = np.array([stiffness / kept, (pull + means * stiffness) / kept])
    return evidence, games * (np.log(chance) - (1 - share) * odds)


def _loosened(beliefs: Floats, variance: Floats) -> Floats:
    loosened: Floats = beliefs / (1 + beliefs[0] * variance)
    return loosened


def _agreement(beliefs: Floats, evidence: Floats) -> Floats:
    """Return the log of the evidence's likelihood, averaged over a belief."""
    (precision, shift), (new_precision, new_shift) = beliefs, beliefs + evidence
    agreement: Floats = (np.log(precision / new_precision) + new_shift**2 / new_precision - shift**2 / precision) / 2
    return agreement


def _logistic(odds: Any) -> Any:
    return 1 / (1 + np.exp(-odds))


def _damping(variance: Any) -> Any:
    """Return the factor by which the logistic curve flattens when its argument is normal with this variance."""
    return 1 / np.sqrt(1 + pi / 8 * variance)
