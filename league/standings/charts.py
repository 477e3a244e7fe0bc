"""The geometry of the rating chart. The template draws it."""

from collections.abc import Iterable, Sequence
from datetime import date
from math import ceil, floor

WIDTH, HEIGHT = 400, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 44, 8, 10, 26


class RatingChart:
    """A line through the rating after each day of play, evenly spaced, inside its 95% band."""

    width, height, left, right = WIDTH, HEIGHT, _LEFT, WIDTH - _RIGHT

    def __init__(self, trail: Sequence[tuple[str, int, int]]) -> None:
        self.first_day, self.last_day = date.fromisoformat(trail[0][0]), date.fromisoformat(trail[-1][0])
        self.values = [value for _, value, _ in trail]
        self._lows = [value - 1.96 * deviation for _, value, deviation in trail]
        self._highs = [value + 1.96 * deviation for _, value, deviation in trail]
        spread = max(self._highs) - min(self._lows)
        self._step = next((step for step in (50, 100, 250, 500) if spread <= 5 * step), 1000)
        self._bottom = floor(min(self._lows) / self._step) * self._step
        self._top = ceil(max(self._highs) / self._step) * self._step

    @property
    def line(self) -> str:
        return " ".join(self._points(self.values))

    @property
    def band(self) -> str:
        return " ".join([*self._points(self._highs), *reversed(self._points(self._lows))])

    @property
    def gridlines(self) -> list[tuple[int, int]]:
        """Each line's rating and height."""
        return [(value, round(self._y(value))) for value in range(self._bottom, self._top + 1, self._step)]

    def _points(self, values: Iterable[float]) -> list[str]:
        gap = (self.right - self.left) / (len(self.values) - 1)
        return [f"{self.left + index * gap:.1f},{self._y(value):.1f}" for index, value in enumerate(values)]

    def _y(self, value: float) -> float:
        return _TOP + (HEIGHT - _TOP - _BOTTOM) * (self._top - value) / (self._top - self._bottom)
