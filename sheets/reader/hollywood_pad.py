"""Read a Hollywood pad as it is ruled on paper: a column for each of two players in each of three games."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from sheets.reader import values
from sheets.reader.columns import Column
from sheets.reader.exceptions import CellError, Problem, SheetError, listed
from sheets.reader.fields import Field
from sheets.reader.rows import Row
from sheets.reader.table import SheetTable
from upcard_kit.gin.hollywood import GAMES, score_hollywood
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import MAX_HAND_POINTS, HandFacts

_GAME_NUMBER = r"\(?(?:(?<![^\W_])g(?:ame)?)?[ _]?[123]\)?"
_AROUND_A_NAME = re.compile(rf"(?i)^{_GAME_NUMBER}[ _.:-]+|[ _.:,-]*{_GAME_NUMBER}$")
_ADVICE = (
    "On a Hollywood pad of six columns, each row is one hand, written in every game that it scores in. "
    "If this one is kept another way, list its hands in two columns, or give the three games' final scores."
)

Seats = Sequence[Sequence[Column]]
"""Each player's columns, in the order of the games."""


class _Won(NamedTuple):
    row: int
    seat: int
    points: int
    games: list[int]


def fold(table: SheetTable, rules: Rules) -> SheetTable | None:
    """If the table is such a pad, return it as two columns with each hand's points. Raises `SheetError`."""
    if table.header is None or not (named := _columns_by_player(table)):
        return None
    seats = list(named.values())
    for column in chain(*seats):
        column.field = Field.PAD_PLAYER
    hands = {won.row: won for won in _by_the_reading_that_fits(table.rows, seats, rules)}

    def with_pair(row: Row, pair: Sequence[str]) -> Row:
        texts = {column.index: "" for columns in seats for column in columns}
        texts |= {columns[0].index: text for columns, text in zip(seats, pair, strict=True)}
        return Row(row.number, tuple(texts.get(at, row.cell(at)) for at in range(table.columns[-1].index + 1)))

    def points(won: _Won | None) -> list[str]:
        return [str(won.points) if won and won.seat == seat else "" for seat in (0, 1)]

    rows = [with_pair(row, points(hands.get(row.number))) for row in table.rows]
    kept = [replace(columns[0], heading=name) for name, columns in named.items()]
    others = [column for column in table.columns if not any(column in columns for columns in seats)]
    columns = sorted([*kept, *others], key=lambda column: column.index)
    return replace(table, header=with_pair(table.header, list(named)), rows=rows, columns=columns)


def _columns_by_player(table: SheetTable) -> dict[str, list[Column]]:
    by_name: dict[str, list[Column]] = {}
    for column in (column for column in table.columns if column.field in (None, Field.PAD_PLAYER)):
        if (name := _AROUND_A_NAME.sub("", column.heading)) and (column.numeric or not column.sample):
            spelt = next((other for other in by_name if values.folded(other) == values.folded(name)), name)
            by_name.setdefault(spelt, []).append(column)
    named = {name: columns for name, columns in by_name.items() if len(columns) == GAMES}
    return named if len(named) == 2 else {}


def _by_the_reading_that_fits(rows: Sequence[Row], seats: Seats, rules: Rules) -> list[_Won]:
    """Read the pad as running totals, or else as points. If neither fits, report the one that got further."""
    failures: list[Problem] = []
    for running in (True, False):
        try:
            return list(_hands(rows, seats, rules, running))
        except SheetError as error:
            failures += error.problems
    raise SheetError(max(failures, key=lambda problem: problem.row or 0), _ADVICE)


def _hands(rows: Sequence[Row], seats: Seats, rules: Rules, running: bool) -> Iterator[_Won]:
    """Yield the hands of one sheet after another, each checked against the games that the scorer puts it in."""
    left = deque(rows)
    while left:
        sheet: list[_Won] = []
        score = score_hollywood(_until_over(left, seats, running, sheet), rules)
        places = [set(column.places) for column in score.columns]
        for place, won in enumerate(sheet):
            if (due := [game for game in range(GAMES) if place in places[game]]) != won.games:
                cause = f"this hand is written in {_games(won.games)}, but Hollywood scores it in {_games(due)}."
                raise SheetError(Problem(cause, won.row))
        yield from sheet


def _until_over(left: deque[Row], seats: Seats, running: bool, sheet: list[_Won]) -> Iterator[HandFacts]:
    """Move rows from `left` to `sheet` for as long as the scorer asks for hands."""
    before = [[0] * GAMES for _ in seats]
    while left:
        row = left.popleft()
        gains: dict[tuple[int, int], int] = {}
        for seat, columns in enumerate(seats):
            for game, column in enumerate(columns):
                try:
                    written = values.count(row.cell(column.index), f"the score in column {column.letter}")
                except CellError as cause:
                    raise SheetError(*cause.at(row.number)) from None
                if written and (gain := written - before[seat][game] * running):
                    gains[seat, game], before[seat][game] = gain, written
        if not gains:
            continue
        (seat, points), *others = {(seat, gain) for (seat, _), gain in gains.items()}
        if others or not 0 < points <= MAX_HAND_POINTS:
            raise SheetError(Problem("these numbers are not one hand's, won by one player.", row.number))
        sheet.append(_Won(row.number, seat, points, [game for _, game in gains]))
        yield HandFacts(winner=seat, points=points)


def _games(games: Sequence[int]) -> str:
    return f"game{'s' * (len(games) > 1)} {listed(str(game + 1) for game in games)}"
