"""A player's summary as plain data, which the command and the site both give."""

from typing import Any

from upcard_kit.arena.match_files import PlayedHand
from upcard_kit.review.hands import Step, Summary
from upcard_kit.review.pytest_files import mistake_as_test
from upcard_kit.review.reasons import explain


def report(summary: Summary, name: str, opponent: str) -> dict[str, Any]:
    return {
        "name": name,
        "loss_a_hand": summary.loss_a_hand,
        "accuracy": summary.accuracy,
        "luck": summary.luck,
        "loss_by_kind": {kind: loss / summary.hands for kind, loss in sorted(summary.loss.items())},
        "mistakes": summary.mistakes.total(),
        "costliest": [_position(hand, step, opponent) for hand, step in summary.costliest],
    }


def _position(hand: PlayedHand, step: Step, opponent: str) -> dict[str, Any]:
    assert step.decision
    played, best, cost, _ = decision = step.decision
    return {
        **{"game": hand.game, "hand": hand.number, "move": step.number, "kind": decision.kind},
        **{"played": repr(played), "best": repr(best), "cost": cost},
        "why": explain(step.view, decision, opponent),
        "test": mistake_as_test(step.view, f"game_{hand.game}_hand_{hand.number}_move_{step.number}"),
    }
