"""Clubs whose true strengths are known: how close the ratings come, and how honest their margins are."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.rows import Row
from league.standings.rating_model import START, Results, estimate
from upcard_kit.gin.hollywood import score_hollywood
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts

CLUBS = 300
SEED = 2026
"""The model's priors were chosen on other seeds, and must stay so."""


class Accuracy(NamedTuple):
    """The first two are root mean squares, of the ratings' errors and of those of calling everyone 1500."""

    error: float
    equal: float
    covered: float


def club(luck, *, spread, players=16, nights=10, rounds=3, games=1, gain=0):
    """Weekly nights of random pairings, and the strengths at the end. A quarter of the club gains `gain` points."""
    strengths, matches = luck.normal(0, spread, players), []
    for night in range(nights):
        strengths[: players // 4] += gain / nights
        for _ in range(rounds):
            tables = luck.permutation(players).reshape(-1, 2)
            chance = 1 / (1 + 10 ** ((strengths[tables[:, 1]] - strengths[tables[:, 0]]) / 400))
            each = np.ones(len(tables), int)
            matches.append((tables, games * each, luck.binomial(games, chance) / games, 7 * night * each))
    return Results(*map(np.concatenate, zip(*matches, strict=True))), START + strengths - strengths.mean()


def accuracy(clubs=CLUBS, **kind) -> Accuracy:
    luck, found = np.random.default_rng(SEED), []
    for _ in range(clubs):
        results, truth = club(luck, **kind)
        last_round = slice(-len(truth) // 2, None)
        values, deviations = (column[last_round].ravel() for column in estimate(results))
        truth = truth[results.players[last_round].ravel()]
        found.append((values - truth, truth - START, deviations))
    errors, gaps, deviations = np.concatenate(found, axis=1)
    covered = np.mean(abs(errors) <= 1.96 * deviations)
    return Accuracy(np.sqrt(np.mean(errors**2)), np.sqrt(np.mean(gaps**2)), covered)


def hollywood_in_games(matches=4000) -> float:
    """How many separate games vary as little as the three of a Hollywood match do, between equal players."""
    luck, rules, shares = np.random.default_rng(1), Rules(), []
    for _ in range(matches):
        winners, points = luck.integers(2, size=40).tolist(), luck.geometric(1 / 22, 40).tolist()
        hands = [HandFacts(winner=winner, points=scored) for winner, scored in zip(winners, points, strict=True)]
        shares.append(np.mean([column.score.winner for column in score_hollywood(hands, rules).columns]))
    return 0.25 / np.var(shares)


def measure() -> Iterator[Row]:
    kinds = {f"a spread of {spread}": {"spread": spread} for spread in (90, 100, 30, 40, 50, 200, 300)}
    kinds["three games a match"] = {"spread": 100, "games": 3}
    kinds["four gain 200 points in a year"] = {"spread": 100, "nights": 52, "gain": 200}
    for name, kind in kinds.items():
        found = accuracy(CLUBS * 10 // kind.get("nights", 10), **kind)
        yield Row(name, f"{found.error:.1f} out, {found.covered:.1%} inside; everyone equal is {found.equal:.1f} out")
    results, _ = club(np.random.default_rng(1), spread=100, players=1000, nights=50, rounds=4)
    started = time.process_time()
    estimate(results)
    seconds = time.process_time() - started
    yield Row("fitting 1,000 players and 100,000 matches", f"{seconds:.1f} s of CPU")
    worth = hollywood_in_games()
    yield Row("a Hollywood match, in games", f"{worth:.2f}")
