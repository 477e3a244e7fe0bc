"""Points, dealers, bonuses and winners, all derived from the facts of each hand and the rules."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from upcard_kit.gin.cards import Card
from upcard_kit.gin.rules import Rules

MAX_DEADWOOD = 98
"""The most deadwood that ten cards can have: two each of the four ten-point ranks, and two nines."""
MAX_HAND_POINTS = 2500
"""More than the largest bonus and the most deadwood make when they are doubled."""


class ImpossibleHand(ValueError):
    """The facts given cannot have happened under the rules."""


class Outcome(StrEnum):
    KNOCK = "knock"
    GIN = "gin"
    UNDERCUT = "undercut"
    CANCELLED = "cancelled"
    POINTS = "points"
    """Only the winner and the points were written down."""


class HandFacts(NamedTuple):
    """What happened in a hand: a knock, a bare winner and points, or (nothing set) a cancelled hand."""

    knocker: int | None = None
    knocker_deadwood: int | None = None
    defender_deadwood: int | None = None
    """Counted after lay-offs."""
    big_gin: bool = False
    upcard: Card | None = None
    winner: int | None = None
    points: int | None = None


class HandScore(NamedTuple):
    outcome: Outcome
    winner: int | None
    points: int
    terms: tuple[int, ...] = ()
    """The numbers that add up to the points, before any doubling."""
    doubled: bool = False

    @property
    def arithmetic(self) -> str:
        """The sum as it is written on a score pad: "25 + 8 − 6"."""
        first, *rest = self.terms or (self.points,)
        text = str(first) + "".join(f" − {-term}" if term < 0 else f" + {term}" for term in rest)
        if self.doubled:
            return f"({text}) × 2" if rest else f"{text} × 2"
        return text


class ScoreLine(NamedTuple):
    """One hand on the score sheet, with the running totals after it."""

    score: HandScore
    totals: tuple[int, int]
    dealer: int | None


class Bonus(NamedTuple):
    seat: int
    label: str
    points: int


class GameScore(NamedTuple):
    lines: tuple[ScoreLine, ...]
    hand_points: tuple[int, int]
    bonuses: tuple[Bonus, ...]
    totals: tuple[int, int]
    over: bool
    winner: int | None
    """None while the game goes on, and when it is drawn."""
    next_dealer: int | None
    columns: tuple[Column, ...] = ()
    """On a Hollywood sheet, its three games."""


class Column(NamedTuple):
    """One game of a Hollywood sheet."""

    places: tuple[int, ...]
    """For each line of `score`, the place on the sheet, from 0, of the hand that it scores."""
    score: GameScore


def score_hand(facts: HandFacts, rules: Rules) -> HandScore:
    """Score one hand, or raise `ImpossibleHand` with the cause.

    >>> score = score_hand(HandFacts(knocker=0, knocker_deadwood=8, defender_deadwood=6), Rules())
    >>> score.winner, score.points, score.arithmetic
    (1, 27, '25 + 8 − 6')
    """
    if facts.knocker is not None:
        return _score_knock(facts, rules)
    if facts.knocker_deadwood is not None or facts.defender_deadwood is not None or facts.big_gin:
        raise ImpossibleHand("The hand has deadwood but no knocker. Say who knocked.")
    if facts.winner is None and facts.points is None:
        return HandScore(Outcome.CANCELLED, None, 0)
    winner = _seat(facts.winner, "The winner")
    return HandScore(Outcome.POINTS, winner, _count(facts.points, "The hand's score", MAX_HAND_POINTS))


def _score_knock(facts: HandFacts, rules: Rules) -> HandScore:
    if facts.winner is not None or facts.points is not None:
        raise ImpossibleHand("Give either the knocker and the deadwood or the winner and the points, not both.")
    winner = _seat(facts.knocker, "The knocker")
    knocker = _count(
        0 if facts.big_gin and facts.knocker_deadwood is None else facts.knocker_deadwood,
        "The knocker's deadwood",
        MAX_DEADWOOD,
    )
    defender = _count(facts.defender_deadwood, "The defender's deadwood", MAX_DEADWOOD)
    _check_knock(knocker, facts, rules)

    terms: tuple[int, ...]
    if knocker == 0:
        bonus = rules.big_gin_bonus if facts.big_gin and rules.big_gin_bonus is not None else rules.gin_bonus
        outcome, terms = Outcome.GIN, (bonus, defender)
    elif rules.undercuts(knocker, defender):
        outcome, winner = Outcome.UNDERCUT, 1 - winner
        terms = (rules.undercut_bonus, knocker, -defender) if defender else (rules.undercut_bonus, knocker)
    else:
        outcome, terms = Outcome.KNOCK, (defender, -knocker)
    doubled = rules.doubles(facts.upcard)
    return HandScore(outcome, winner, sum(terms) * (2 if doubled else 1), terms, doubled)


def _check_knock(deadwood: int, facts: HandFacts, rules: Rules) -> None:
    if facts.big_gin and rules.big_gin_bonus is None:
        raise ImpossibleHand("These rules have no big gin. Record the hand as gin.")
    if facts.big_gin and deadwood:
        raise ImpossibleHand(f"Big gin melds all 11 cards, so the knocker cannot have {deadwood} deadwood.")
    if facts.upcard is None and rules.needs_upcard and (deadwood or rules.spade_doubles):
        raise ImpossibleHand("Under these rules the score depends on the first upcard. Say which card it was.")
    limit = rules.limit_for(facts.upcard)
    if deadwood > limit:
        allowed = f"the limit is {limit}" if limit else "only gin is allowed"
        because = f" when the upcard is {facts.upcard}" if limit != rules.knock_limit else ""
        raise ImpossibleHand(f"The knocker has {deadwood} deadwood, but {allowed}{because}.")


def _seat(seat: object, who: str) -> int:
    if seat is None:
        raise ImpossibleHand(f"{who} is missing.")
    if type(seat) is not int or seat not in (0, 1):
        raise ImpossibleHand(f"{who} must be seat 0 or 1, not {reprlib.repr(seat)}.")
    return seat


def _count(number: object, what: str, most: int) -> int:
    if number is None:
        raise ImpossibleHand(f"{what} is missing.")
    if type(number) is not int or not 0 <= number <= most:
        raise ImpossibleHand(f"{what} must be a whole number from 0 to {most}, not {reprlib.repr(number)}.")
    return number


def dealer_after(score: HandScore, dealer: int | None, rules: Rules) -> int | None:
    """Who deals the next hand; None if that depends on a dealer whom nobody wrote down."""
    if score.winner is None:
        return dealer
    if rules.next_dealer == "alternate":
        return None if dealer is None else 1 - dealer
    return score.winner if rules.next_dealer == "winner" else 1 - score.winner


def score_game(
    hands: Iterable[HandFacts],
    rules: Rules,
    *,
    first_dealer: int | None = None,
    hand_limit: int | None = None,
    stopped: bool = False,
    forfeited_by: int | None = None,
) -> GameScore:
    """Score a game so far. Hands after its end get no line.

    With `hand_limit` there is no target: the game ends after that many scored hands. A `stopped` game
    goes to the leader or is drawn. The end bonuses are added only when the target is reached.
    """
    lines: list[ScoreLine] = []
    points, dealer, scored, finished = [0, 0], first_dealer, 0, False
    for facts in hands:
        score = score_hand(facts, rules)
        if score.winner is not None:
            points[score.winner] += score.points
            scored += 1
        lines.append(ScoreLine(score, (points[0], points[1]), dealer))
        dealer = dealer_after(score, dealer, rules)
        finished = max(points) >= rules.target if hand_limit is None else scored >= hand_limit
        if finished:
            break
    hand_points = (points[0], points[1])

    if forfeited_by is not None:
        totals = (rules.target, 0) if forfeited_by else (0, rules.target)
        return GameScore(tuple(lines), hand_points, (), totals, True, 1 - forfeited_by, None)
    if not (finished or stopped):
        return GameScore(tuple(lines), hand_points, (), hand_points, False, None, dealer)

    winner = None if points[0] == points[1] else points.index(max(points))
    bonuses: list[Bonus] = []
    if finished and hand_limit is None and winner is not None:
        bonuses = _end_bonuses(lines, winner, rules)
    for bonus in bonuses:
        points[bonus.seat] += bonus.points
    return GameScore(tuple(lines), hand_points, tuple(bonuses), (points[0], points[1]), True, winner, None)


def _end_bonuses(lines: list[ScoreLine], winner: int, rules: Rules) -> list[Bonus]:
    bonuses = [Bonus(winner, "Game bonus", rules.game_bonus)]
    for seat in (winner, 1 - winner):
        boxes = sum(_boxes(line.score, rules) for line in lines if line.score.winner == seat)
        label = f"{boxes} {'box' if boxes == 1 else 'boxes'} × {rules.box_bonus}"
        bonuses.append(Bonus(seat, label, boxes * rules.box_bonus))
    hand_points = lines[-1].totals
    if rules.shutout and hand_points[1 - winner] == 0:
        again = {
            "hand_points": hand_points[winner],
            "game_bonus": rules.game_bonus,
            "total": hand_points[winner] + sum(bonus.points for bonus in bonuses if bonus.seat == winner),
        }[rules.shutout]
        bonuses.append(Bonus(winner, f"Shutout: {rules.shutout.replace('_', ' ')} doubled", again))
    return [bonus for bonus in bonuses if bonus.points]


def _boxes(score: HandScore, rules: Rules) -> int:
    if score.outcome is Outcome.GIN:
        return 1 + rules.gin_boxes
    if score.outcome is Outcome.UNDERCUT:
        return 1 + rules.undercut_boxes
    return 1 if score.points else 0
