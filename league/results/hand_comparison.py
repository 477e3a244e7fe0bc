"""Decide whether a pad's unsent hands are already on the sheet, and where they belong if they are not.

A pad keeps its own hands in order, so its unsent ones are compared only with those that others have entered since its
last. Equal scores alone prove nothing, because the same score can happen twice. The times of typing count too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from games.models import Hand
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, score_hand

SAME_MOMENT = timedelta(minutes=1)
"""Too short a time for a hand to have been dealt and played again."""
RECENT = timedelta(minutes=3)
"""How long a player may take to enter a hand that the other has already entered."""
MAX_COMPARED = 100
"""The most unsent hands, and the most hands of the sheet, that are compared at once."""


class Placement(NamedTuple):
    """Where an unsent hand belongs, given the sheet's hand at index `at`.

    It is the "same" hand, it replaces that hand ("mine"), it is a new hand "before" it, or it goes "nowhere".
    """

    how: Literal["same", "mine", "before", "nowhere"]
    at: int = 0

    def __str__(self) -> str:
        return f"{self.how}-{self.at}"


@dataclass(frozen=True)
class UnsentHand:
    key: str
    facts: HandFacts
    typed_at: datetime
    seen: int
    """The highest hand id that the pad showed when the player began to type this one."""
    after: str = ""
    """The key of the hand that the pad took before it."""


@dataclass(frozen=True)
class SheetHand:
    hand: Hand
    own: bool
    """This pad entered it, or has said that it is one of its own."""
    typed_at: datetime | None
    arrived_at: datetime | None
    """Both times are None for a hand that has no receipt, such as an organiser's correction."""


def same_score(one: HandFacts, other: HandFacts, rules: Rules) -> bool:
    """Whether two entries agree. One player may give the deadwoods and the other only the points."""
    if one.knocker is not None and other.knocker is not None:
        return one == other
    return score_hand(one, rules)[1:3] == score_hand(other, rules)[1:3]


def nearly_same(one: HandFacts, other: HandFacts, rules: Rules) -> bool:
    """Whether two entries could be one hand with one typing error."""
    if one.knocker is not None and other.knocker is not None:
        return sum(first != second for first, second in zip(one, other, strict=True)) <= 1
    first, second = score_hand(one, rules), score_hand(other, rules)
    return first.points == second.points or (first.winner == second.winner and abs(first.points - second.points) < 3)


def first_uncertain(unsent: Sequence[UnsentHand], sheet: Sequence[SheetHand], rules: Rules) -> int:
    """The index of the first hand on the sheet that might be one of the unsent hands, or come after one."""
    start = max((index + 1 for index, row in enumerate(sheet) if row.own), default=0)
    for index in range(max(start, len(sheet) - MAX_COMPARED), len(sheet)):
        row, like = sheet[index], nearly_same if index == len(sheet) - 1 else same_score
        recent = row.arrived_at is not None and row.arrived_at > unsent[0].typed_at - RECENT
        if row.hand.pk > unsent[0].seen or recent or any(like(row.hand.facts, each.facts, rules) for each in unsent):
            return index
    return len(sheet)


def certain_placements(
    unsent: Sequence[UnsentHand], sheet: Sequence[SheetHand], start: int, rules: Rules
) -> list[Placement] | None:
    """None unless nobody else has written meanwhile, or both pads took the same hands at the same times."""
    if start == len(sheet):
        return [Placement("before", start)] * len(unsent)
    if len(unsent) == len(sheet) - start and all(
        row.hand.pk > mine.seen and _apart(mine, row) < SAME_MOMENT and same_score(mine.facts, row.hand.facts, rules)
        for mine, row in zip(unsent, sheet[start:], strict=True)
    ):
        return [Placement("same", index) for index in range(start, len(sheet))]
    return None


def likeliest_placements(
    unsent: Sequence[UnsentHand], sheet: Sequence[SheetHand], start: int, rules: Rules
) -> list[Placement]:
    """Pair the hands that look the same, and put the others in the order in which they were typed."""
    pairs = _best_pairs([[_likeness(mine, row, rules) for row in sheet[start:]] for mine in unsent])
    placements, index = [], start
    for number, mine in enumerate(unsent):
        next_paired = min((start + at for later, at in pairs.items() if later >= number), default=len(sheet))
        if number in pairs:
            placements.append(Placement("same", next_paired))
            index = next_paired + 1
            continue
        while index < next_paired and (sheet[index].typed_at or mine.typed_at) <= mine.typed_at:
            index += 1
        placements.append(Placement("before", index))
    return placements


def _apart(mine: UnsentHand, row: SheetHand) -> timedelta:
    return abs(mine.typed_at - row.typed_at) if row.typed_at else RECENT


def _likeness(mine: UnsentHand, row: SheetHand, rules: Rules) -> float:
    if row.own:  # A pad does not take one hand twice.
        return 0
    nearness = SAME_MOMENT / (SAME_MOMENT + _apart(mine, row))
    if same_score(mine.facts, row.hand.facts, rules):
        return 1 + nearness
    return nearness if _apart(mine, row) <= RECENT and nearly_same(mine.facts, row.hand.facts, rules) else 0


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
