"""A game reviewed hand by hand, each at the score that it was played for."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from upcard_kit.arena.match_files import PlayedHand, PlayedMatch
from upcard_kit.gin.hollywood import RunningTotals
from upcard_kit.gin.packing import replay
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, score_hand
from upcard_kit.house.orca.stakes import winning_chance
from upcard_kit.review.hands import HandReview, review_hand

POINTS_A_HAND = 12
"""About how many points each of two equal players gains in a hand."""


class Terms(NamedTuple):
    rules: Rules
    hollywood: bool = False
    hand_limit: int | None = None


def review_match(match: PlayedMatch) -> Iterator[HandReview]:
    terms = Terms(match.rules, match.hollywood, match.hand_limit)
    for number, hands in groupby(match.hands, lambda hand: hand.game):
        moves = {hand.number: hand.moves for hand in hands}
        yield from review_game(number, [replay(each, match.rules).facts for each in moves.values()], moves, terms)


def review_game(
    number: int, hands: Sequence[HandFacts], moves: Mapping[int, bytes], terms: Terms
) -> Iterator[HandReview]:
    """Review the hands in `moves`, which is keyed by hand number from 1. `hands` lists all the game's hands."""
    scores = list(scores_at_stake(hands, terms))
    for place in sorted(moves):
        review = review_hand(PlayedHand(number, place, scores[place - 1], moves[place]), terms.rules)
        if terms.hand_limit:
            review.steps[-1] = review.steps[-1]._replace(chance=winning_chance(terms.rules, scores[place]))
        yield review


def scores_at_stake(hands: Sequence[HandFacts], terms: Terms) -> Iterator[tuple[int, int]]:
    """Yield the scores of the ordinary game that is at stake, first before any hand and then after each.

    In Hollywood that game is the first still open.
    """
    rules, left = terms.rules, terms.hand_limit
    columns, points = RunningTotals(rules.target), [0, 0]

    def now() -> tuple[int, int]:
        if terms.hollywood:
            return columns.at_stake
        return (points[0], points[1]) if left is None else _as_if_to_target(points[0] - points[1], left, rules.target)

    yield now()
    for facts in hands:
        columns.add(score := score_hand(facts, rules))
        if score.winner is not None:
            points[score.winner] += score.points
            left = left and left - 1
        yield now()


def _as_if_to_target(lead: int, left: int, target: int) -> tuple[int, int]:
    """Treat a game of a fixed number of hands as a game to the target, with the same lead and about as many left."""
    if not left:
        return target * (lead > 0), target * (lead < 0)
    middle = max(target - POINTS_A_HAND * left, abs(lead) / 2)
    first, second = (max(min(round(middle + half), target - 1), 0) for half in (lead / 2, -lead / 2))
    return first, second
