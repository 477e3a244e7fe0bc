"""The luck of whole games, as a referee recorded them, to be taken out of a duel's result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import score_hand
from upcard_kit.luck.habits import Habits
from upcard_kit.luck.hands import Timeline, measure_luck

if TYPE_CHECKING:
    from upcard_kit.arena.referee import GameRecord

HANDS_AT_ONCE = 16


def luck_of_pairs(games: Sequence[GameRecord], rules: Rules) -> Iterator[float]:
    """For each pair of games, how many of them the cards gave to seat 0.

    Habits are learnt from earlier pairs alone. Using this pair's own play to value its cards would bias the result.
    """
    habits = Habits()
    for pair in zip(games[::2], games[1::2], strict=True):
        timelines = [timeline for game in pair for timeline in timelines_of(game, rules, habits)]
        batches = (measure_luck(timelines[at : at + HANDS_AT_ONCE]) for at in range(0, len(timelines), HANDS_AT_ONCE))
        yield sum(hand.of(0) - hand.of(1) for batch in batches for hand in batch)
        learn(habits, pair, timelines, rules)


def learn(habits: Habits, games: Sequence[GameRecord], timelines: Sequence[Timeline], rules: Rules) -> None:
    for game in games:
        habits.wins.note({0: 1, 1: 0, None: 0.5}[game.score(rules).winner])
        for facts in game.hands:
            habits.note_knock(facts)
    for timeline in timelines:
        for seat, greedy in timeline.greedy:
            habits.greed[seat].note(greedy)


def timelines_of(game: GameRecord, rules: Rules, habits: Habits) -> Iterator[Timeline]:
    """Yield a timeline for each hand, even one cut short by a fault, or crashing on bad cards would seem lucky."""
    points = [0, 0]
    for moves, facts in zip(game.moves, game.hands, strict=True):
        yield Timeline(moves, (points[0], points[1]), rules, habits)
        score = score_hand(facts, rules)
        points[score.winner or 0] += score.points
    if game.forfeit and game.forfeit.moves:
        yield Timeline(game.forfeit.moves, (points[0], points[1]), rules, habits)
