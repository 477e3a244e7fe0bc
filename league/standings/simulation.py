"""Simulate the rest of a season many times, to see who takes the play-off's seats. Players are rows from 0."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.functional import cached_property
from numpy.typing import NDArray

from league.standings.rating_model import Floats, Ints, match_chance

_BATCH, _MOST_BATCHES, _FEWEST_BATCHES = 50, 80, 4
_BUDGET = 3_000_000
"""How many random draws a forecast is worth. A large league is played out fewer times."""


@dataclass(frozen=True)
class RemainingEvent:
    """What is left of one event. Every array but `tables` has an item for each player."""

    #: Points so far, or NaN for a player who has not played in it.
    banked: Floats
    #: The matches that are paired and not over, in two columns.
    tables: Ints
    #: The rounds that are not paired yet, and the chance that each player is there for them.
    rounds: int
    turnout: Floats
    games: int
    #: What a win and a loss are worth, and how much either varies.
    win: float
    loss: float = 0.0
    scatter: float = 0.0


@dataclass(frozen=True)
class SeasonSimulation:
    ratings: Floats
    deviations: Floats
    eligible: NDArray[np.bool_]
    #: A column for each event that has nothing left to play, with NaN for those who were not there.
    scores: Floats
    played: Ints
    ahead: Sequence[RemainingEvent]
    #: Only so many of a player's events count.
    best: int | None = None
    #: The table is an average, among those with so many matches.
    minimum: int | None = None

    def chances(self, seats: int) -> Floats:
        """Return each player's chance of a seat. The seed is fixed, so the same season gives the same chances."""
        luck, players = np.random.default_rng(0), len(self.ratings)
        draws = players * (1 + len(self.ahead) + len(self._counted.T)) + sum(len(event.tables) for event in self.ahead)
        batches = min(max(_BUDGET // (_BATCH * draws), _FEWEST_BATCHES), _MOST_BATCHES)
        seated = np.zeros(players)
        for _ in range(batches):
            points = self._play_out(luck)
            top = np.lexsort((luck.random(points.shape), -points))[:, :seats]
            seated += np.bincount(top[np.take_along_axis(points, top, axis=1) > -np.inf], minlength=players)
        return seated / (batches * _BATCH)

    @cached_property
    def _counted(self) -> Floats:
        """The scores, in no more columns than the table needs."""
        if self.best:
            return _highest(self.scores, self.best)
        return np.where(np.isnan(self.scores).all(axis=1), np.nan, np.nansum(self.scores, axis=1))[:, None]

    def _play_out(self, luck: np.random.Generator) -> Floats:
        """A batch of final tables: each player's points, or minus infinity if they are not ranked."""
        strengths = luck.normal(self.ratings, self.deviations, (_BATCH, len(self.ratings)))
        scores, played = np.broadcast_to(self._counted, (_BATCH, *self._counted.shape)), self.played
        gains = []
        for event in self.ahead:
            points, matches = _play(event, strengths, luck)
            gains.append(points)
            played = played + matches
        scores = np.dstack([scores, *gains])
        totals = np.nansum(_highest(scores, self.best) if self.best else scores, axis=2)
        ranked = self.eligible & ~np.isnan(scores).all(axis=2)
        if self.minimum is not None:
            totals, ranked = totals / np.maximum(played, 1), ranked & (played >= self.minimum)
        return np.where(ranked, totals.round(3), -np.inf)


def _play(event: RemainingEvent, strengths: Floats, luck: np.random.Generator) -> tuple[Floats, Ints]:
    """Each player's points from the whole event, and how many more matches they played."""
    # An opponent who is not known yet is anyone who is likely to come.
    field = event.turnout / (event.turnout.sum() or 1)
    mean = (strengths @ field)[:, None]
    variance = ((strengths - mean) ** 2 @ field)[:, None]
    matches = event.rounds * (luck.random(strengths.shape) < event.turnout)
    wins = luck.binomial(matches, match_chance(strengths - mean, variance, event.games))

    home, away = event.tables.T
    chance = match_chance(strengths[:, home] - strengths[:, away], games=event.games)
    np.add.at(wins, (np.arange(_BATCH)[:, None], np.where(luck.random(chance.shape) < chance, home, away)), 1)
    matches = matches + np.bincount(event.tables.ravel(), minlength=strengths.shape[1])

    gained = event.win * wins + event.loss * (matches - wins)
    if event.scatter:
        gained += luck.normal(0, event.scatter * np.sqrt(matches))
    return np.where(matches, np.nan_to_num(event.banked) + gained, event.banked), matches


def _highest(scores: Floats, count: int) -> Floats:
    return -np.sort(-scores)[..., :count]  # NaN sorts last.
