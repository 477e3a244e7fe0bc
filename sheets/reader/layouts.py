"""Tell a table's layout from its columns, and settle the headings whose meaning depends on the others."""

from collections import Counter
from enum import StrEnum

from sheets.reader.exceptions import ANOTHER_GAME, Problem, SheetError, listed
from sheets.reader.fields import NAMING_FIELDS, Field, asks_a_name, names_third_player
from sheets.reader.table import Column, Table
from sheets.reader.values import as_number, keyword, score_pair, share

_DEADWOODS = (Field.KNOCKER_DEADWOOD, Field.DEFENDER_DEADWOOD)
_PLAYERS = (Field.PLAYER_1, Field.PLAYER_2)
_SCORES = (Field.SCORE_1, Field.SCORE_2)
_RANKED_SCORES = (Field.WINNER_SCORE, Field.LOSER_SCORE)
_SCORING = {*_DEADWOODS, *_SCORES, *_RANKED_SCORES, Field.POINTS}


class Layout(StrEnum):
    DEADWOOD = "hands by deadwood"
    POINTS = "hands by points"
    FINALS = "final scores"
    RESULTS = "results with no scores"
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
# Between two people, a sheet need not name the other.
_NEEDS_OF_A_COUPLE = [
    (Layout.DEADWOOD, (Field.KNOCKER, *_DEADWOODS)),
    (Layout.FINALS, (Field.WINNER, *_RANKED_SCORES)),
    (Layout.POINTS, (Field.WINNER, Field.POINTS)),
]
_NEEDS_OF_RESULTS = [(*_PLAYERS, Field.WINNER), (*_PLAYERS, Field.RESULT), (Field.WINNER, Field.LOSER)]


def find_layout(table: Table) -> Layout:
    for column in table.holding(None):
        if column.sample and names_third_player(column.heading):
            raise SheetError(f"{ANOTHER_GAME}: it has a column {column}, and Gin Rummy is for two players.")
    _settle_by_company(table)
    held = Counter(column.field for column in table.columns if column.field)
    for field, times in held.items():
        if times > 1 and field not in (Field.IGNORE, Field.PAD_PLAYER):
            columns = table.holding(field)
            cause = f"{listed(map(str, columns))} all seem to hold the {field.label}."
            advice = "Say what the others hold, or leave them out."
            raise SheetError(Problem(f"{cause} {advice}", option=f"--column {columns[-1].letter}=ignore"))
    if {"rank", "played", "won"} <= {keyword(column.heading) for column in table.columns}:
        raise SheetError("This is a table of standings, which does not say who played whom. Import the matches.")
    if layout := _of_scores(table, set(held)) if _SCORING & set(held) else _of_no_scores(table, set(held)):
        return layout
    raise _unrecognised(table, set(held))


def _of_scores(table: Table, held: set[Field]) -> Layout | None:
    scores = [column for column in table.columns if column.field in _SCORING]
    if set(_PLAYERS) <= held and held & _SCORING in ({Field.POINTS}, set(_SCORES)) and Field.HAND not in held:
        cells = [cell for column in scores for cell in column.sample]
        if set(cells) - {"0"} and 10 * sum(share(cell) is None for cell in cells) < len(cells):
            return Layout.RESULTS
    joined = Field.POINTS in held and _joins_scores(table.holding(Field.POINTS)[0])
    if joined and set(_PLAYERS) <= held:
        return Layout.FINALS
    lone = len(held & set(NAMING_FIELDS) - {Field.WINNER}) == (Field.KNOCKER in held)
    for layout, needs in _NEEDS + _NEEDS_OF_A_COUPLE * lone:
        if held >= set(needs):
            return Layout.FINALS if joined and layout is Layout.POINTS else layout
    return None


def _of_no_scores(table: Table, held: set[Field]) -> Layout | None:
    if held & {Field.NAME, Field.FIRST_NAME}:
        return None if held & {*NAMING_FIELDS, Field.GAME, Field.RESULT} else Layout.ROSTER
    if _find_pad(table):
        return Layout.PAD
    if any(column.numeric for column in table.holding(None)):
        return None  # It may be the scores, under a heading that we do not know.
    if any(held >= set(needs) for needs in _NEEDS_OF_RESULTS) or held & set(NAMING_FIELDS) == {Field.WINNER}:
        return Layout.RESULTS
    return None


def _settle_by_company(table: Table) -> None:
    def guessed(field: Field | None) -> list[Column]:
        return [column for column in table.holding(field) if not column.chosen]

    def rename(columns: list[Column], *fields: Field) -> None:
        if len(columns) == len(fields) and not any(map(table.holding, fields)):
            for column, field in zip(columns, fields, strict=True):
                column.field = field

    if len(table.columns) == 1 and guessed(None) and not table.columns[0].numeric:
        rename(table.columns, Field.NAME)
    answered = any(column.sample and asks_a_name(column.heading) for column in table.columns)
    if answered and not any(map(table.holding, _SCORING)):
        for column in guessed(Field.NAME):  # Microsoft Forms has one of its own, which anonymous answers leave empty.
            column.field = Field.NAME if column.sample else Field.IGNORE
    if not any(map(table.holding, (Field.FIRST_NAME, *NAMING_FIELDS, *_SCORING))):
        rename([column for column in guessed(None) if asks_a_name(column.heading)], Field.NAME)
    points = guessed(Field.POINTS)
    named = {keyword(column.heading) for column in points if "(" in column.heading}
    if len(named) == len(points) > 1 and not any(map(table.holding, (Field.NAME, Field.LOSER, *_PLAYERS))):
        for column in points:  # "Points (Ann)" and "Points (Bob)" are a pad's.
            column.field = None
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
        if sum(_may_name_players(column, table) for column in unknown) > 1 and not any(map(_has_negatives, unknown)):
            return False  # Those are more likely the names in a layout whose headings we do not know.
        if len([c for c in table.columns if c.field in NAMING_FIELDS and c.sample and not c.numeric]) > 1:
            return False
        players += [column for column in unknown if column.numeric]
        if not players:  # "Ann total" is passed over only beside other scores.
            totals = [c for c in table.holding(Field.IGNORE) if "total" in keyword(c.heading) and not c.chosen]
            players += [column for column in totals if column.numeric and keyword(column.heading) != "total"]
        if len(players) == 1:  # A shutout leaves one column empty.
            players += [column for column in unknown if not column.sample]
    if len(players) > 2:
        cause = f"{ANOTHER_GAME}: it has points for {listed(map(str, players))}, and Gin Rummy is for two."
        advice = "If a column is not a player, leave it out."
        raise SheetError(Problem(f"{cause} {advice}", option=f"--column {players[-1].letter}=ignore"))
    if len(players) < 2:
        return False
    for column in players:
        column.field = Field.PAD_PLAYER
    return True


def _may_name_players(column: Column, table: Table) -> bool:
    """A column of names has one in nearly every row, and a column of remarks or ticks has not."""
    ticks = all(keyword(cell) in ("yes", "no", "y", "n", "true", "false") for cell in column.sample)
    return not column.numeric and not ticks and len(column.sample) > 0.75 * min(len(table.rows), 500)


def _has_negatives(column: Column) -> bool:
    return any((as_number(cell) or 0) < 0 for cell in column.sample)


def _unrecognised(table: Table, held: set[Field]) -> SheetError:
    def asking(cause: str) -> SheetError:
        return SheetError(Problem(f"{cause} Say what each column holds.", option="--column, as in --column B=winner"))

    if table.header is None:
        return asking("The sheet has no row of headings.")
    layout, needs = max(_NEEDS, key=lambda need: len(held & set(need[1])) / len(need[1]))
    if not held & set(needs):
        return asking(
            f"The headings in row {table.header.number} ({listed(map(str, table.columns))}) are not those of "
            "a score sheet, a pad with two players' points, or a roster."
        )
    missing = [field for field in needs if field not in held]
    cause = f"The sheet looks like {layout}, but has no column for the {listed(f.label for f in missing)}."
    if spare := max(table.holding(None), key=lambda column: column.numeric, default=None):
        advice = f"If {spare} is it, say so; if not, leave that column out."
        return SheetError(Problem(f"{cause} {advice}", option=f"--column {spare.letter}={missing[0]}"))
    return SheetError(f"{cause} Add it.")
