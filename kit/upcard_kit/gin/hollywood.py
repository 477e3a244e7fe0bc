"""Hollywood: one list of hands that scores three games at once."""

from __future__ import annotations

from collections.abc import Iterable

from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import Column, GameScore, HandFacts, ScoreLine, dealer_after, score_game, score_hand

GAMES = 3


def score_hollywood(
    hands: Iterable[HandFacts],
    rules: Rules,
    *,
    first_dealer: int | None = None,
    stopped: bool = False,
    forfeited_by: int | None = None,
) -> GameScore:
    """Score a sheet so far. Its `totals` add up its three `columns`, and its lines count each hand once.

    A won hand raises its winner's reach by one, and at least to the first open game. It then scores in every open game
    within that reach. A stop or a forfeit ends the games that are still open, and leaves the closed ones as they are.

    >>> won = [(0, 30), (1, 20), (0, 40), (0, 35), (1, 45), (0, 28), (1, 60), (1, 42)]
    >>> sheet = score_hollywood([HandFacts(winner=seat, points=points) for seat, points in won], Rules())
    >>> [column.score.totals for column in sheet.columns], sheet.winner
    ([(105, 20), (103, 45), (63, 102)], 0)
    """
    lines: list[ScoreLine] = []
    scored: list[dict[int, HandFacts]] = [{} for _ in range(GAMES)]
    running, still_open = [[0, 0] for _ in range(GAMES)], list(range(GAMES))
    points, reach, dealer = [0, 0], [0, 0], first_dealer
    for place, facts in enumerate(hands):
        score = score_hand(facts, rules)
        if (seat := score.winner) is not None and score.points:
            points[seat] += score.points
            reach[seat] = max(reach[seat] + 1, still_open[0] + 1)
            for game in still_open:
                if game < reach[seat]:
                    scored[game][place] = facts
                    running[game][seat] += score.points
            still_open = [game for game in still_open if max(running[game]) < rules.target]
        lines.append(ScoreLine(score, (points[0], points[1]), dealer))
        dealer = dealer_after(score, dealer, rules)
        if not still_open:
            break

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


def points_at_stake(sheet: GameScore) -> tuple[int, int]:
    """Return the hand points of a sheet's first open game, or of its last game once all three are over."""
    games = [column.score for column in sheet.columns]
    return next((game for game in games if not game.over), games[-1]).hand_points
