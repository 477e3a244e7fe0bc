"""The bounds of a version test, as a person types them."""

from upcard_kit.arena.statistics import SequentialTest

LEAST, MOST = 0.1, 49.9
MARGIN = "The least difference from a 50% win rate that matters, in percent. A smaller one takes more games."
ERROR = "How often the test may be wrong, in percent."


def in_percent(margin: float | None, error: float | None) -> SequentialTest:
    usual = SequentialTest()
    return SequentialTest(margin / 100 if margin else usual.margin, error / 100 if error else usual.error)
