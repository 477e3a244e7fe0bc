"""A whole hand reviewed move by move, and each player's totals over many hands."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import nlargest
from typing import NamedTuple

from upcard_kit.arena.match_files import PlayedHand
from upcard_kit.gin.moves import Move
from upcard_kit.gin.packing import replay, replay_steps
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import View
from upcard_kit.house.orca.stakes import winning_chance
from upcard_kit.luck.habits import Habits
from upcard_kit.luck.hands import Timeline, measure_luck
from upcard_kit.review.decisions import CLOSE, Decision, Kind, judge

COSTLIEST = 10


class Step(NamedTuple):
    number: int
    """The move's number, from 1."""
    seat: int
    view: View
    decision: Decision | None
    """None where there was no choice."""
    luck: float
    chance: float
    """Seat 0's chance of winning after the move: the mean of what each player then believed."""


class HandReview(NamedTuple):
    hand: PlayedHand
    deal_luck: tuple[float, float]
    steps: list[Step]


def review_hand(played: PlayedHand, rules: Rules) -> HandReview:
    scores, ended = [played.scores, played.scores[::-1]], replay(played.moves, rules)
    [luck] = measure_luck([Timeline(played.moves, played.scores, rules, Habits())])
    beliefs, steps, draws = [winning_chance(rules, each) for each in scores], [], iter(luck.draws)
    for number, ((seat, do, card), hand) in enumerate(
        zip(ended.history, replay_steps(played.moves, rules), strict=False), 1
    ):
        view = hand.view(seat, scores[seat])
        decision = None if hand.phase == "stock" or do == "big_gin" else judge(view, Move(do, card))
        drawn = next(draws)[1] if do == "draw" else 0.0
        beliefs[seat] = (decision.chance if decision else beliefs[seat]) + drawn
        steps.append(Step(number, seat, view, decision, drawn, min(max((beliefs[0] + 1 - beliefs[1]) / 2, 0), 1)))
    if ended.over:
        _, winner, points, *_ = ended.score
        after = (played.scores[0] + points * (winner == 0), played.scores[1] + points * (winner == 1))
        steps[-1] = steps[-1]._replace(chance=winning_chance(rules, after))
    return HandReview(played, luck.deal, steps)


@dataclass
class Summary:
    """One seat's totals over any number of reviewed hands."""

    seat: int
    hands: int = 0
    decisions: int = 0
    close: int = 0
    luck: float = 0
    loss: dict[Kind, float] = field(default_factory=dict)
    mistakes: Counter[Kind] = field(default_factory=Counter)
    costliest: list[tuple[PlayedHand, Step]] = field(default_factory=list)

    def add(self, review: HandReview) -> None:
        own = [step for step in review.steps if step.seat == self.seat]
        self.hands += 1
        self.luck += review.deal_luck[self.seat] + sum(step.luck for step in own)
        for decision in filter(None, (step.decision for step in own)):
            self.decisions += 1
            self.close += decision.cost < CLOSE
            self.loss[decision.kind] = self.loss.get(decision.kind, 0) + decision.cost
            self.mistakes.update([decision.kind] if decision.verdict else [])
        costly = [(review.hand, step) for step in own if step.decision and step.decision.verdict]
        self.costliest = nlargest(COSTLIEST, [*self.costliest, *costly], lambda each: _cost(each[1]))

    @property
    def loss_a_hand(self) -> float:
        return sum(self.loss.values()) / max(self.hands, 1)

    @property
    def accuracy(self) -> float:
        """The share of decisions that were the best or too close to it to tell."""
        return self.close / self.decisions if self.decisions else 1


def _cost(step: Step) -> float:
    return step.decision.cost if step.decision else 0


def summarise(reviews: Iterable[HandReview]) -> tuple[Summary, Summary]:
    summaries = Summary(0), Summary(1)
    for review in reviews:
        for summary in summaries:
            summary.add(review)
    return summaries
