"""Tell a table's layout from its columns, and settle the headings whose meaning depends on the others."""

from collections import Counter
from enum import StrEnum

from sheets.reading.fields import NAMING_FIELDS, Field, names_third_player
from sheets.reading.refusals import ANOTHER_GAME, SheetError, listed
from sheets.reading.table import Column, Table
from sheets.reading.values import keyword, score_pair

_DEADWOODS = (Field.KNOCKER_DEADWOOD, Field.DEFENDER_DEADWOOD)
_PLAYERS = (Field.PLAYER_1, Field.PLAYER_2)
_SCORES = (Field.SCORE_1, Field.SCORE_2)
_RANKED_SCORES = (Field.WINNER_SCORE, Field.LOSER_SCORE)
_SCORING = {*_DEADWOODS, *_SCORES, *_RANKED_SCORES, Field.POINTS}


class Layout(StrEnum):
    DEADWOOD = "hands by deadwood"
    POINTS = "hands by points"
    FINALS = "final scores"
    PAD = "a pad with a column for each player"
    ROSTER = "a roster"


_NEEDS = [
    (Layout.DEADWOOD, (Field.KNOCKER, Field.DEFENDER, *_DEADWOODS)),
    (Layout.DEADWOOD, (Field.KNOCKER, *_DEADWOODS, *_PLAYERS)),
    (Layout.FINALS, (*_PLAYERS, *_SCORES)),
    (Layout.FINALS, (Field.WINNER, Field.LOSER, *_RANKED_SCORES)),
    (Layout.POINTS, (Field.WINNER, Field.LOSER, Field.POINTS)),
    (Layout.POINTS, (Field.WINNER, Field.POINTS, *_PLAYERS)),
]


def find_layout(table: Table) -> Layout:
    for column in table.holding(None):
        if column.sample and names_third_player(column.heading):
            raise SheetError(f"{ANOTHER_GAME}: it has a column {column}, and Gin Rummy is for two players.")
    _settle_by_company(table)
    held = Counter(column.field for column in table.columns if column.field)
    for field, times in held.items():
        if times > 1 and field not in (Field.IGNORE, Field.PAD_PLAYER):
            columns = table.holding(field)
            raise SheetError(
                f"{listed(map(str, columns))} all seem to hold the {field.label}. Say what the others hold, "
                f"or leave them out, as with --column {columns[-1].letter}=ignore."
            )
    for layout, needs in _NEEDS:
        if all(field in held for field in needs):
            return layout
    if Field.POINTS in held and _joins_scores(table.holding(Field.POINTS)[0]) and set(_PLAYERS) <= set(held):
        return Layout.FINALS
    if not _SCORING & set(held):
        if Field.NAME in held or Field.FIRST_NAME in held:
            if not {*NAMING_FIELDS, Field.GAME, Field.RESULT} & set(held):
                return Layout.ROSTER
        elif _find_pad(table):
            return Layout.PAD
    raise _unrecognised(table, set(held))


def _settle_by_company(table: Table) -> None:
    def guessed(field: Field | None) -> list[Column]:
        return [column for column in table.holding(field) if not column.chosen]

    def rename(columns: list[Column], *fields: Field) -> None:
        if len(columns) == len(fields) and not any(map(table.holding, fields)):
            for column, field in zip(columns, fields, strict=True):
                column.field = field

    if len(table.columns) == 1 and guessed(None) and not table.columns[0].numeric:
        rename(table.columns, Field.NAME)
    if len(guessed(Field.NAME)) > 2 and len(guessed(Field.POINTS)) > 2:
        raise SheetError(f"{ANOTHER_GAME}: each row has more than two players, and Gin Rummy is for two.")
    rename(guessed(Field.NAME), *_PLAYERS)
    if table.holding(Field.PLAYER_2):
        rename(guessed(Field.NAME), Field.PLAYER_1)
    if not table.holding(Field.PLAYER_1):  # An "opponent" is whoever else there is.
        if table.holding(Field.KNOCKER):
            rename(guessed(Field.PLAYER_2), Field.DEFENDER)
        elif table.holding(Field.WINNER):
            rename(guessed(Field.PLAYER_2), Field.LOSER)
    # Two columns with one heading go with the two players in the order that those stand in.
    for sides, fields, twins in (
        (_PLAYERS, _SCORES, guessed(Field.POINTS)),
        ((Field.WINNER, Field.LOSER), _RANKED_SCORES, guessed(Field.POINTS)),
        (
            (Field.KNOCKER, Field.DEFENDER),
            _DEADWOODS,
            [c for c in guessed(None) if keyword(c.heading) == "deadwood"],
        ),
    ):
        order = [fields[sides.index(column.field)] for column in table.columns if column.field in sides]
        if len(set(order)) == 2 and len({(keyword(column.heading), column.field) for column in twins}) == 1:
            rename([column for column in twins if column.field in (None, Field.POINTS)], *order)
    for first, second in (_SCORES, _RANKED_SCORES):
        if table.holding(second):
            rename(guessed(Field.POINTS), first)
    rename([column for column in guessed(Field.RESULT) if _joins_scores(column)], Field.POINTS)


def _joins_scores(column: Column) -> bool:
    return 2 * sum(score_pair(cell) is not None for cell in column.sample) > len(column.sample)


def _find_pad(table: Table) -> bool:
    """Mark the two columns of a pad, if this is one."""
    players = table.holding(Field.PAD_PLAYER)
    if len(players) < 2:
        # On a pad, "Player 1" and "Home" head columns of points.
        unknown = [c for c in table.columns if c.heading and c.field in (None, *_PLAYERS) and not c.chosen]
        if sum(bool(column.sample) and not column.numeric for column in unknown) > 1:
            return False  # Those are more likely the names in a layout whose headings we do not know.
        if len([c for c in table.columns if c.field in NAMING_FIELDS and c.sample and not c.numeric]) > 1:
            return False
        players += [column for column in unknown if column.numeric]
        if len(players) == 1:  # A shutout leaves one column empty.
            players += [column for column in unknown if not column.sample]
    if len(players) > 2:
        raise SheetError(
            f"{ANOTHER_GAME}: it has points for {listed(map(str, players))}, and Gin Rummy is for two. "
            f"If a column is not a player, leave it out, as with --column {players[-1].letter}=ignore."
        )
    if len(players) < 2:
        return False
    for column in players:
        column.field = Field.PAD_PLAYER
    return True


def _unrecognised(table: Table, held: set[Field]) -> SheetError:
    how = "Say what each column holds, as with --column B=winner."
    if table.header is None:
        return SheetError(f"The sheet has no row of headings. {how}")
    layout, needs = max(_NEEDS, key=lambda need: len(held & set(need[1])) / len(need[1]))
    if not held & set(needs):
        return SheetError(
            f"The headings in row {table.header.number} ({listed(map(str, table.columns))}) are not those of "
            f"a score sheet, a pad with two players' points, or a roster. {how}"
        )
    missing = [field for field in needs if field not in held]
    spare = next(iter(table.holding(None)), None)
    return SheetError(
        f"The sheet looks like {layout}, but has no column for the {listed(f.label for f in missing)}. "
        + (f"If {spare} is it, say so with --column {spare.letter}={missing[0]}." if spare else "Add it.")
    )
