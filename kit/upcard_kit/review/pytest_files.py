"""A player's mistakes as tests, each of which accepts any move that is close to the best."""

from collections.abc import Iterator

from upcard_kit.gin.view import View
from upcard_kit.review.decisions import CLOSE, close_calls
from upcard_kit.review.hands import Summary
from upcard_kit.review.reasons import explain
from upcard_kit.workbench.positions import as_function, as_test

HEADING = '''\
"""The costliest mistakes that `upcard review` found. A test passes with any move within {close:.0%} of the best."""

from upcard_kit import {names}

MyBot = load_bot({bot!r})
'''


def mistake_as_test(view: View, name: str) -> str:
    return as_test(view, close_calls(view), name)


def pytest_file(summary: Summary, bot: str, opponent: str) -> str:
    """A module with a test for each of the costliest positions. `bot` is named as for a duel."""
    tests = list(_tests(summary, opponent))
    names = ["Rules"] * any("rules=Rules(" in test for test in tests) + ["ask", "load_bot", "position"]
    return "\n\n".join([HEADING.format(close=CLOSE, names=", ".join(names), bot=bot), *tests])


def _tests(summary: Summary, opponent: str) -> Iterator[str]:
    for hand, step in summary.costliest:
        assert step.decision
        played, best, cost, _ = step.decision
        # The opponent's name comes from the match file, and must not be able to end its comment.
        why = "".join(filter(str.isprintable, explain(step.view, step.decision, opponent)))
        name = f"game_{hand.game}_hand_{hand.number}_move_{step.number}"
        test = as_function(step.view, close_calls(step.view), name)
        yield f"# {played} cost {cost:.1%}, against {best}.\n# {why}\n{test}"
