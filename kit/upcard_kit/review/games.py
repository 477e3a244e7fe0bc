"""A game reviewed hand by hand, each at the score that it was played for."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from upcard_kit.arena.match_files import PlayedHand, PlayedMatch
from upcard_kit.gin.hollywood import points_at_stake, score_hollywood
from upcard_kit.gin.packing import replay
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, score_game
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
    for place in sorted(moves):
        played = PlayedHand(number, place, scores_after(hands[: place - 1], terms), moves[place])
        review = review_hand(played, terms.rules)
        if terms.hand_limit:
            chance = winning_chance(terms.rules, scores_after(hands[:place], terms))
            review.steps[-1] = review.steps[-1]._replace(chance=chance)
        yield review


def scores_after(hands: Sequence[HandFacts], terms: Terms) -> tuple[int, int]:
    """Return the scores of the ordinary game that is at stake. In Hollywood that is the first still open.

    A game of a fixed number of hands is treated as a game to the target, with the same lead and about as many
    hands left.
    """
    if terms.hollywood:
        return points_at_stake(score_hollywood(hands, terms.rules))
    score = score_game(hands, terms.rules, hand_limit=terms.hand_limit)
    if not terms.hand_limit:
        return score.hand_points
    target, lead = terms.rules.target, score.hand_points[0] - score.hand_points[1]
    left = terms.hand_limit - sum(line.score.winner is not None for line in score.lines)
    if not left:
        return target * (lead > 0), target * (lead < 0)
    middle = max(target - POINTS_A_HAND * left, abs(lead) / 2)
    first, second = (max(min(round(middle + half), target - 1), 0) for half in (lead / 2, -lead / 2))
    return first, second
