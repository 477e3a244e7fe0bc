"""Rank many bots at once from their head-to-head records, by a Bradley-Terry fit.

Each bot has a strength, and the log-odds that one beats another is the difference of their strengths.
The fit sees only totals, so the order in which the games were played cannot matter.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from upcard_kit.arena.statistics import Z95, Estimate, Tally

Floats = NDArray[np.float64]

AVERAGE_RATING = 1500
_RATING_SCALE = 400 / math.log(10)  # Elo's: 400 points ahead is odds of ten to one.

# Before it has played, a bot's strength is taken as normal with this deviation (about 520 rating points).
# That is too vague to move a real record, and it keeps an unbeaten bot's strength finite.
_PRIOR_DEVIATION = 3.0


@dataclass(frozen=True, slots=True)
class RankedBot:
    """One row of the table. `best_rank` to `worst_rank` are the places that the games leave open."""

    bot: int
    rank: int
    rating: Estimate
    games: int
    best_rank: int
    worst_rank: int
    too_close_to_next: bool

    @property
    def too_close_to_call(self) -> bool:
        return self.best_rank != self.worst_rank


class Ranking:
    """The fit of `records`, each two bots' ids and a tally from the first one's side.

    `standings` has a row for each of `bots`, best first, with those yet to play last. A record may also
    name a bot that is not listed, such as a retired version: its games count, but it gets no row.

    `unplayed` picks out the games of the records that were forfeited without a move: who gave them up, to
    whom, and how many. They are losses for the first and say nothing of the second.
    """

    def __init__(
        self,
        bots: Iterable[int],
        records: Iterable[tuple[int, int, Tally]],
        unplayed: Iterable[tuple[int, int, int]] = (),
    ) -> None:
        listed, records = set(bots), list(records)
        ids = sorted(listed.union(*((a, b) for a, b, _ in records)))
        index = {bot: number for number, bot in enumerate(ids)}
        wins = np.zeros((len(ids), len(ids)))
        for a, b, tally in records:
            if a != b:
                wins[index[a], index[b]] += tally.wins + tally.draws / 2
                wins[index[b], index[a]] += tally.losses + tally.draws / 2
        given_up = np.zeros_like(wins)
        for a, b, count in unplayed:
            if a != b:
                given_up[index[a], index[b]] += count
        wins -= given_up.T
        games = (wins + wins.T + given_up).sum(axis=1)
        strength, covariance = _charge(wins, given_up, *_fit(wins)) if ids else (np.zeros(0), wins)
        # With no win at all, a strength has only the prior to hold it, and so an interval that overlaps others.
        beaten = (given_up.sum(axis=1) > 0) & (wins.sum(axis=1) == 0)

        # Rounding leaves bots with the same record in the order of their ids, not of the arithmetic's noise.
        order = {bot: (beaten[row], not games[row], -round(strength[row], 6), bot) for bot, row in index.items()}
        self._bots = sorted(listed, key=order.__getitem__)
        rows = np.array([index[bot] for bot in self._bots], dtype=int)
        self._strength: Floats = strength[rows]
        self._covariance: Floats = covariance[np.ix_(rows, rows)]
        self.standings = self._table(games[rows], beaten[rows])

    def _table(self, games: Floats, beaten: NDArray[np.bool_]) -> list[RankedBot]:
        clearly_above = _gaps(self._strength) > Z95 * np.sqrt(_gap_variances(self._covariance))
        clearly_above[beaten] = False
        clearly_above[np.ix_(~beaten, beaten)] = True
        ratings = AVERAGE_RATING + _RATING_SCALE * self._strength
        reaches = Z95 * _RATING_SCALE * np.sqrt(self._covariance.diagonal())
        size = len(self._bots)
        return [
            RankedBot(
                bot=bot,
                rank=row + 1,
                rating=Estimate(rating, rating - reach, rating + reach),
                games=round(games[row]),
                best_rank=min(row + 1, 1 + int(clearly_above[:, row].sum())),
                worst_rank=max(row + 1, size - int(clearly_above[row].sum())),
                too_close_to_next=row + 1 < size and not clearly_above[row, row + 1],
            )
            for row, (bot, rating, reach) in enumerate(zip(self._bots, ratings.tolist(), reaches.tolist(), strict=True))
        ]

    def next_pairs(self, games: int = 100) -> list[tuple[int, int]]:
        """Every pair of bots, ordered by how much a match of `games` between them would settle the table.

        A match narrows the gap between every two neighbours in the table by an amount known in advance.
        Each narrowing is worth the rating points by which it is expected to mend their order, so new bots
        come first, then close neighbours, and two equal bots cannot hold the queue for ever.
        """
        if len(self._bots) < 2:
            return []
        variances = _gap_variances(self._covariance)
        errors = np.sqrt(variances.diagonal(1))
        doubt = np.exp(-((np.diff(self._strength) / errors) ** 2) / 2) + 1e-9
        pull = np.diff(self._covariance, axis=0)
        narrowing = _gap_variances(pull.T @ (pull * (doubt / errors)[:, None]))
        chances = _chances(self._strength)
        worth = narrowing / (variances + 1 / (games * chances * chances.T))
        pairs = sorted(combinations(range(len(self._bots)), 2), key=lambda pair: -worth[pair])
        return [(self._bots[a], self._bots[b]) for a, b in pairs]


def rate_against(records: Iterable[tuple[float, int, float]], prior_deviation: float) -> Estimate:
    """Rate one player from each opponent's rating, the games against it and the wins. The opponents are held still.

    `prior_deviation` is how far from average, in rating points, the player is expected to be before any game.
    """
    ratings, games, wins = np.array(list(records), dtype=float).reshape(-1, 3).T
    opponents = (ratings - AVERAGE_RATING) / _RATING_SCALE
    strength, curvature = _fit_one(opponents, games, wins.sum(), prior_deviation / _RATING_SCALE)
    rating, reach = float(AVERAGE_RATING + _RATING_SCALE * strength), Z95 * _RATING_SCALE / math.sqrt(curvature)
    return Estimate(rating, rating - reach, rating + reach)


def _fit(wins: Floats) -> tuple[Floats, Floats]:
    """The likeliest strengths and their covariance, both measured from the field's average."""
    games = wins + wins.T
    prior = np.eye(len(wins)) / _PRIOR_DEVIATION**2
    strength = np.zeros(len(wins))
    for _ in range(200):
        chances = _chances(strength)
        information = games * chances * chances.T
        curvature = np.diag(information.sum(axis=1)) - information + prior
        step = np.linalg.solve(curvature, (wins - games * chances).sum(axis=1) - prior @ strength)
        longest = np.abs(step).max()
        strength += step / max(1.0, longest)  # Newton's full step can overshoot on lopsided records.
        if longest < 1e-8:
            break

    # The average leans on the bots that are best known, or one newcomer would widen everyone's interval.
    weights = curvature.diagonal() / curvature.trace()
    centring = np.eye(len(wins)) - weights
    return centring @ strength, centring @ np.linalg.inv(curvature) @ centring.T


def _charge(wins: Floats, given_up: Floats, strength: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    """Refit each bot that forfeited unplayed games, counting them as losses while other strengths stay fixed."""
    charged, narrowing = strength.copy(), np.ones(len(wins))
    for bot in np.flatnonzero(given_up.any(axis=1)):
        played = wins[bot] + wins[:, bot]
        won, curvature = _expected_wins(strength[bot], strength, played, _PRIOR_DEVIATION)
        charged[bot], slope = _fit_one(strength, played + given_up[bot], won, _PRIOR_DEVIATION)
        narrowing[bot] = math.sqrt(min(1, curvature / slope))
    return charged, covariance * np.outer(narrowing, narrowing)


def _fit_one(opponents: Floats, games: Floats, won: float, prior_deviation: float) -> tuple[float, float]:
    """The one strength that explains so many wins against fixed opponents, and the inverse of its variance."""
    own = 0.0
    for _ in range(200):
        expected, slope = _expected_wins(own, opponents, games, prior_deviation)
        own += (step := max(-1, min(1, (won - expected) / slope)))
        if abs(step) < 1e-8:
            break
    return own, slope


def _expected_wins(own: float, opponents: Floats, games: Floats, prior_deviation: float) -> tuple[float, float]:
    """The wins that this strength should give, with the prior's pull, and how fast they rise with it."""
    chances, prior = 1 / (1 + np.exp(opponents - own)), prior_deviation**-2
    return float(games @ chances + prior * own), float(games @ (chances * (1 - chances)) + prior)


def _gaps(strength: Floats) -> Floats:
    return strength[:, None] - strength


def _chances(strength: Floats) -> Floats:
    """The chance that each row's bot beats each column's."""
    chances: Floats = 1 / (1 + np.exp(-_gaps(strength)))
    return chances


def _gap_variances(covariance: Floats) -> Floats:
    own = covariance.diagonal()
    variances: Floats = own[:, None] + own - 2 * covariance
    return variances.clip(min=0.0)
