"""One decision of a reviewed game, as the pages tell it."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.urls import reverse
from django.utils.functional import cached_property

from reviews.access import Played
from upcard_kit.arena.match_files import PlayedHand
from upcard_kit.gin.html import spoken
from upcard_kit.gin.moves import Move
from upcard_kit.gin.view import View
from upcard_kit.review.decisions import Decision
from upcard_kit.review.hands import Step
from upcard_kit.review.pytest_files import mistake_as_test
from upcard_kit.review.reasons import explain

KINDS = {
    "discard": "Choosing a discard",
    "taking": "Taking the face-up card",
    "not taking": "Leaving the face-up card",
    "knocking": "Knocking too soon",
    "not knocking": "Not knocking",
}


def in_words(move: Move, view: View) -> str:
    """As in "discarding the K♦"."""
    card = move.card or view.top_discard
    return {
        "pass": "passing",
        "draw": "drawing from the stock",
        "take": "taking the {}",
        "discard": "discarding the {}",
        "knock": "knocking with the {}",
        "big_gin": "laying down big gin",
    }[move.do].format(card and spoken(card))


@dataclass(frozen=True)
class Moment:
    game: Played
    hand: PlayedHand
    step: Step
    decision: Decision

    @property
    def player(self) -> str:
        return self.game.subject.names[self.step.seat]

    @property
    def played(self) -> str:
        return in_words(self.decision.played, self.step.view)

    @property
    def better(self) -> str:
        return in_words(self.decision.best, self.step.view)

    @cached_property
    def why(self) -> str:
        return explain(self.step.view, self.decision, self.game.subject.names[1 - self.step.seat])

    @property
    def url(self) -> str:
        return f"{self.game.subject.replay_url(self.game.number, self.hand.number)}?step={self.step.number}"

    @property
    def retry_url(self) -> str:
        subject = self.game.subject
        return reverse("reviews:retry", args=[subject.id, self.game.number, self.hand.number, self.step.number])

    @property
    def test(self) -> str:
        """This position as a pytest test that expects a better move, with a name that is unique in a report."""
        place = f"match_{self.game.subject.id}_game_{self.game.number}_hand_{self.hand.number}"
        return mistake_as_test(self.step.view, f"{place}_move_{self.step.number}")


def decisions(game: Played) -> Iterator[Moment]:
    for review in game.hands:
        yield from (Moment(game, review.hand, step, step.decision) for step in review.steps if step.decision)


def mistakes(game: Played, *seats: int) -> list[Moment]:
    """These seats' mistakes and blunders, in the order of play."""
    return [moment for moment in decisions(game) if moment.decision.verdict and moment.step.seat in seats]


def costliest(moments: list[Moment], most: int) -> list[Moment]:
    return sorted(moments, key=lambda moment: -moment.decision.cost)[:most]
