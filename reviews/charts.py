"""The geometry of the charts. The templates draw them."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil, floor
from typing import NamedTuple

from reviews.access import Played
from reviews.records import Side
from upcard_kit.review.hands import Step

MOST_POINTS = 160
"""Besides the mistakes and the ends of hands."""
_ROOM_FOR_A_NUMBER = 16


class Frame:
    """Points evenly spaced across, and shares from `least` at the bottom to 1 at the top."""

    width, height, left, right, top, bottom = 360, 170, 40, 350, 12, 146

    def __init__(self, count: int, least: float = 0) -> None:
        self.gap, self._least = (self.right - self.left) / max(count, 1), least

    def x(self, index: float) -> float:
        return round(self.left + (index + 0.5) * self.gap, 1)

    def y(self, share: float) -> float:
        return round(self.top + (self.bottom - self.top) * (1 - share) / (1 - self._least), 1)


class Point(NamedTuple):
    x: float
    y: float
    edge: float
    """The left side of the strip that leads to it."""
    url: str
    hand: int
    step: Step


class Chances(Frame):
    """Seat 0's chance of winning after each turn and each mistake."""

    def __init__(self, game: Played, at: tuple[int, int] | None = None) -> None:
        """`at` is the hand and the move that a replay is showing."""
        stride, shown = ceil(sum(len(hand.steps) for hand in game.hands) / 2 / MOST_POINTS), []
        for played, _, steps in game.hands:
            turns = [step for step in steps if step.view.phase == "discard"][stride - 1 :: stride]
            costly = [step for step in steps if step.decision and step.decision.verdict]
            kept = {step.number: step for step in (*turns, *costly, steps[-1])}
            address = game.subject.replay_url(game.number, played.number)
            shown += [(f"{address}?step={number}", played.number, kept[number]) for number in sorted(kept)]
        super().__init__(len(shown))
        self.names = game.subject.names
        self.points = [
            Point(self.x(index), self.y(step.chance), self.x(index - 0.5), url, hand, step)
            for index, (url, hand, step) in enumerate(shown)
        ]
        self.cursor = at and next((point for point in self.points if (point.hand, point.step.number) >= at), None)
        self.strip, self.even = round(self.gap + 0.1, 1), self.y(0.5)
        self.gridlines = [(share, self.y(share)) for share in (0, 0.5, 1)]

    @property
    def line(self) -> str:
        return " ".join(f"{point.x},{point.y}" for point in self.points)

    @property
    def area(self) -> str:
        return f"{self.points[0].x},{self.even} {self.line} {self.points[-1].x},{self.even}"

    @property
    def mistakes(self) -> list[Point]:
        return [point for point in self.points if point.step.decision and point.step.decision.verdict]

    @property
    def hands(self) -> list[tuple[int, float, float]]:
        """Each hand's number, where it begins and its middle. One that is too narrow for its number is left out."""
        spans = [(number, list(points)) for number, points in groupby(self.points, lambda point: point.hand)]
        wide = [(number, points) for number, points in spans if len(points) * self.gap >= _ROOM_FOR_A_NUMBER]
        return [(number, points[0].edge, round((points[0].x + points[-1].x) / 2, 1)) for number, points in wide]


class Accuracies(Frame):
    """A person's accuracy in each reviewed game, the earliest first."""

    def __init__(self, latest_first: Sequence[Side]) -> None:
        known = [(side, share) for side in reversed(latest_first) if (share := side.figures.accuracy) is not None]
        least = min(floor(min((share for _, share in known), default=0) * 5) / 5, 0.8)
        super().__init__(len(known), least)
        self.points = [(self.x(index), self.y(share), side) for index, (side, share) in enumerate(known)]
        self.gridlines = [(share, self.y(share)) for share in (least, (least + 1) / 2, 1)]

    @property
    def line(self) -> str:
        return " ".join(f"{x},{y}" for x, y, _ in self.points)
