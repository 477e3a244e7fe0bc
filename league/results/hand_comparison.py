"""A pad's unsent hands beside the sheet's: what is certain, and what is likeliest where nothing is.

A pad's own hands are in order. So its unsent ones can only be, or come among, the hands that others have entered
since its last. Equal scores prove nothing, as the same hand can happen twice; the times at which they were typed do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from games.models import Hand
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, score_hand

TOGETHER = timedelta(minutes=1)
"""Too short a time for a hand to have been dealt and played again."""
JUST_NOW = timedelta(minutes=3)
"""So long may a player take to enter a hand that the other has entered already."""
MOST_COMPARED = 100
"""Hands on each side."""


class Place(NamedTuple):
    """An unsent hand is the sheet's hand of index `at` ("mine" corrects that), or comes before it."""

    how: Literal["same", "mine", "before", "nowhere"]
    at: int = 0

    def __str__(self) -> str:
        return f"{self.how}-{self.at}"


@dataclass(frozen=True)
class Unsent:
    key: str
    facts: HandFacts
    typed_at: datetime
    seen: int
    """When its player began on it, the pad showed the hands whose ids go up to this."""
    after: str = ""
    """The key of the hand that the pad took before it."""


@dataclass(frozen=True)
class OnSheet:
    hand: Hand
    own: bool
    """This pad entered it, or has said that it is one of its own."""
    typed_at: datetime | None
    arrived_at: datetime | None
    """Neither time is known of a hand that came from no pad."""


def alike(one: HandFacts, other: HandFacts, rules: Rules) -> bool:
    """One player may give the deadwoods and the other only the points."""
    if one.knocker is not None and other.knocker is not None:
        return one == other
    return score_hand(one, rules)[1:3] == score_hand(other, rules)[1:3]


def resemble(one: HandFacts, other: HandFacts, rules: Rules) -> bool:
    """They could be one hand, with one slip."""
    if one.knocker is not None and other.knocker is not None:
        return sum(first != second for first, second in zip(one, other, strict=True)) <= 1
    first, second = score_hand(one, rules), score_hand(other, rules)
    return first.points == second.points or (first.winner == second.winner and abs(first.points - second.points) < 3)


def first_in_doubt(unsent: Sequence[Unsent], sheet: Sequence[OnSheet], rules: Rules) -> int:
    """The index of the first hand on the sheet that may not come before all the unsent ones."""
    start = max((index + 1 for index, row in enumerate(sheet) if row.own), default=0)
    for index in range(max(start, len(sheet) - MOST_COMPARED), len(sheet)):
        row, like = sheet[index], resemble if index == len(sheet) - 1 else alike
        recent = row.arrived_at is not None and row.arrived_at > unsent[0].typed_at - JUST_NOW
        if row.hand.pk > unsent[0].seen or recent or any(like(row.hand.facts, each.facts, rules) for each in unsent):
            return index
    return len(sheet)


def certain(unsent: Sequence[Unsent], sheet: Sequence[OnSheet], start: int, rules: Rules) -> list[Place] | None:
    """The places, if nobody else has written meanwhile, or if both pads took the same hands at the same times."""
    if start == len(sheet):
        return [Place("before", start)] * len(unsent)
    if len(unsent) == len(sheet) - start and all(
        row.hand.pk > mine.seen and _apart(mine, row) < TOGETHER and alike(mine.facts, row.hand.facts, rules)
        for mine, row in zip(unsent, sheet[start:], strict=True)
    ):
        return [Place("same", index) for index in range(start, len(sheet))]
    return None


def likeliest(unsent: Sequence[Unsent], sheet: Sequence[OnSheet], start: int, rules: Rules) -> list[Place]:
    """Pair the hands that look the same, and put the others in the order in which they were typed."""
    pairs = _best_pairs([[_likeness(mine, row, rules) for row in sheet[start:]] for mine in unsent])
    places, index = [], start
    for number, mine in enumerate(unsent):
        next_paired = min((start + at for later, at in pairs.items() if later >= number), default=len(sheet))
        if number in pairs:
            places.append(Place("same", next_paired))
            index = next_paired + 1
            continue
        while index < next_paired and (sheet[index].typed_at or mine.typed_at) <= mine.typed_at:
            index += 1
        places.append(Place("before", index))
    return places


def _apart(mine: Unsent, row: OnSheet) -> timedelta:
    return abs(mine.typed_at - row.typed_at) if row.typed_at else JUST_NOW


def _likeness(mine: Unsent, row: OnSheet, rules: Rules) -> float:
    nearness = TOGETHER / (TOGETHER + _apart(mine, row))
    if alike(mine.facts, row.hand.facts, rules):
        return 1 + nearness
    return nearness if _apart(mine, row) <= JUST_NOW and resemble(mine.facts, row.hand.facts, rules) else 0


def _best_pairs(weights: list[list[float]]) -> dict[int, int]:
    """The heaviest pairing of rows with columns that keeps both in order."""
    rows, columns = len(weights), len(weights[0])
    best = [[0.0] * (columns + 1) for _ in range(rows + 1)]
    for row in reversed(range(rows)):
        for column in reversed(range(columns)):
            paired = best[row + 1][column + 1] + weights[row][column]
            best[row][column] = max(paired, best[row + 1][column], best[row][column + 1])
    pairs, row, column = {}, 0, 0
    while row < rows and column < columns:
        if best[row][column] == best[row + 1][column]:
            row += 1
        elif best[row][column] == best[row][column + 1]:
            column += 1
        else:
            pairs[row] = column
            row, column = row + 1, column + 1
    return pairs
