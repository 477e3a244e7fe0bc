"""Hollywood: one list of hands that scores three games at once."""

from __future__ import annotations

from collections.abc import Iterable

from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import (
    Column,
    GameScore,
    HandFacts,
    HandScore,
    ScoreLine,
    dealer_after,
    score_game,
    score_hand,
)

GAMES = 3


class RunningTotals:
    """The hand points in a sheet's three games, added up one hand at a time.

    A won hand raises its winner's reach by one, and at least to the first open game. It then scores in every open game
    within that reach.
    """

    def __init__(self, target: int) -> None:
        self.open_games = list(range(GAMES))
        self._target, self._reach, self._points = target, [0, 0], [[0, 0] for _ in range(GAMES)]

    @property
    def at_stake(self) -> tuple[int, int]:
        """The hand points of the first open game, or of the last game once all three are over."""
        first, second = self._points[self.open_games[0] if self.open_games else -1]
        return first, second

    def add(self, score: HandScore) -> list[int]:
        """Add a hand, and return the games that it scores in."""
        if (seat := score.winner) is None or not score.points or not self.open_games:
            return []
        self._reach[seat] = max(self._reach[seat], self.open_games[0]) + 1
        reached = [game for game in self.open_games if game < self._reach[seat]]
        for game in reached:
            self._points[game][seat] += score.points
        self.open_games = [game for game in self.open_games if max(self._points[game]) < self._target]
        return reached


def score_hollywood(
    hands: Iterable[HandFacts],
    rules: Rules,
    *,
    first_dealer: int | None = None,
    stopped: bool = False,
    forfeited_by: int | None = None,
) -> GameScore:
    """Score a sheet so far. Its `totals` add up its three `columns`, and its lines count each hand once.

    A stop or a forfeit ends the games that are still open, and leaves the closed ones as they are.

    >>> won = [(0, 30), (1, 20), (0, 40), (0, 35), (1, 45), (0, 28), (1, 60), (1, 42)]
    >>> sheet = score_hollywood([HandFacts(winner=seat, points=points) for seat, points in won], Rules())
    >>> [column.score.totals for column in sheet.columns], sheet.winner
    ([(105, 20), (103, 45), (63, 102)], 0)
    """
    lines: list[ScoreLine] = []
    scored: list[dict[int, HandFacts]] = [{} for _ in range(GAMES)]
    running, points, dealer = RunningTotals(rules.target), [0, 0], first_dealer
    for place, facts in enumerate(hands):
        score = score_hand(facts, rules)
        if score.winner is not None:
            points[score.winner] += score.points
        for game in running.add(score):
            scored[game][place] = facts
        lines.append(ScoreLine(score, (points[0], points[1]), dealer))
        dealer = dealer_after(score, dealer, rules)
        if not running.open_games:
            break

    still_open = running.open_games
    games = [
        score_game(each.values(), rules, stopped=stopped, forfeited_by=forfeited_by if game in still_open else None)
        for game, each in enumerate(scored)
    ]
    totals = (sum(game.totals[0] for game in games), sum(game.totals[1] for game in games))
    first, second = ((sum(game.winner == seat for game in games), totals[seat]) for seat in (0, 1))
    over = all(game.over for game in games)
    winner = int(second > first) if over and first != second else None
    columns = tuple(Column(tuple(each), game) for each, game in zip(scored, games, strict=True))
    return GameScore(tuple(lines), (points[0], points[1]), (), totals, over, winner, None if over else dealer, columns)
