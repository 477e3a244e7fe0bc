"""Tell a table's layout from its columns, and settle the headings whose meaning depends on the others."""

from collections import Counter
from enum import StrEnum

from sheets.reader.columns import Column
from sheets.reader.exceptions import ANOTHER_GAME, ColumnsError, OtherSheetError, SheetError, listed
from sheets.reader.fields import (
    NAMING_FIELDS,
    Field,
    asks_a_name,
    names_a_measure,
    names_an_opponent,
    names_someone_else,
    names_third_player,
)
from sheets.reader.table import SheetTable
from sheets.reader.values import as_number, folded, keyword, share

_DEADWOODS = (Field.KNOCKER_DEADWOOD, Field.DEFENDER_DEADWOOD)
_PLAYERS = (Field.PLAYER_1, Field.PLAYER_2)
_SCORES = (Field.SCORE_1, Field.SCORE_2)
_RANKED_SCORES = (Field.WINNER_SCORE, Field.LOSER_SCORE)
_SCORING = {*_DEADWOODS, *_SCORES, *_RANKED_SCORES, Field.POINTS}


class Layout(StrEnum):
    DEADWOOD = "hands by deadwood"
    POINTS = "hands by points"
    FINALS = "final scores"
    SIDES = "final scores, with a row for each player"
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


def find_layout(table: SheetTable) -> Layout:
    """Return the table's layout. Raises `ColumnsError` unless its columns leave no doubt."""
    _settle_headings(table)
    held = Counter(column.field for column in table.columns if column.field)
    _check_two_players(table)
    for field, times in held.items():
        if times > 1 and field not in (Field.IGNORE, Field.PAD_PLAYER):
            raise ColumnsError(f"Only one of {listed(map(str, table.holding(field)))} can hold the {field.label}.")
    headings = {keyword(column.heading) for column in table.columns if not column.chosen}
    if {"rank", "played", "won"} <= headings:
        raise OtherSheetError("This is a table of standings, which does not say who played whom. Import the matches.")
    if layout := _of_scores(table, set(held)) if _SCORING & set(held) else _of_no_scores(table, set(held)):
        if layout is Layout.ROSTER:
            _find_addresses(table)
        return layout
    raise ColumnsError(_why_unclear(table, set(held)))


def _check_two_players(table: SheetTable) -> None:
    third = [column for column in table.holding(None) if column.sample and names_third_player(column.heading)]
    if third and table.holding(Field.PLAYER_2):
        raise SheetError(f"{ANOTHER_GAME}: it has a column {third[0]}, and Gin Rummy is for two players.")
    if all(len([c for c in table.holding(field) if not c.chosen]) > 2 for field in (Field.NAME, Field.POINTS)):
        raise SheetError(f"{ANOTHER_GAME}: each row has more than two players, and Gin Rummy is for two.")


def _of_scores(table: SheetTable, held: set[Field]) -> Layout | None:
    scores = [column for column in table.columns if column.field in _SCORING]
    if set(_PLAYERS) <= held and held & _SCORING in ({Field.POINTS}, set(_SCORES)) and Field.HAND not in held:
        cells = [cell for column in scores for cell in column.sample]
        if set(cells) - {"0"} and 10 * sum(share(cell) is None for cell in cells) < len(cells):
            return Layout.RESULTS
    joined = Field.POINTS in held and table.holding(Field.POINTS)[0].holds_score_pairs
    if joined and set(_PLAYERS) <= held:
        return Layout.FINALS
    own_scores = held & _SCORING == {Field.SCORE_1} and table.holding(Field.SCORE_1)[0].chosen
    if own_scores and Field.PLAYER_1 in held and held & {Field.PLAYER_2, Field.GAME, Field.MATCH}:
        return Layout.SIDES
    if may_hold_own_scores(table):
        return None
    lone = len(held & {*NAMING_FIELDS, Field.NAME} - {Field.WINNER}) == (Field.KNOCKER in held)
    for layout, needs in _NEEDS + _NEEDS_OF_A_COUPLE * lone:
        if held >= set(needs):
            return Layout.FINALS if joined and layout is Layout.POINTS else layout
    return None


def may_hold_own_scores(table: SheetTable) -> bool:
    """Whether a lone Score may be each player's own, since every row has another with the two players swapped."""
    scores = [column for column in table.holding(Field.POINTS) if column.numeric and not column.chosen]
    opponents = [column for column in table.holding(Field.PLAYER_2) if names_an_opponent(column.heading)]
    if not (scores and opponents and table.holding(Field.PLAYER_1)):
        return False
    indexes = table.indexes
    seated = Counter(tuple(folded(row.cell(indexes[field])) for field in _PLAYERS) for row in table.rows)
    return 2 * sum(min(times, seated[players[::-1]]) for players, times in seated.items()) > len(table.rows)


def _of_no_scores(table: SheetTable, held: set[Field]) -> Layout | None:
    if held & {Field.NAME, Field.FIRST_NAME}:
        return None if held & {*NAMING_FIELDS, Field.GAME, Field.RESULT} or _may_list_games(table) else Layout.ROSTER
    if _find_pad(table):
        return Layout.PAD
    if any((c.numeric and not c.counts_rows) or c.holds_score_pairs for c in table.holding(None)):
        return None  # It may be the scores, under a heading that we do not know.
    if any(held >= set(needs) for needs in _NEEDS_OF_RESULTS) or held & set(NAMING_FIELDS) == {Field.WINNER}:
        return Layout.RESULTS
    return None


def address_column(table: SheetTable) -> Column | None:
    """Return the column that holds each row's own address, by its heading or else by its cells."""
    found = [column for column in table.columns if column.field in (None, Field.IGNORE) and not column.chosen]
    found = [column for column in found if column.sample and not names_someone_else(column.heading)]
    headed = [column for column in found if "mail" in keyword(column.heading) and "@" in "".join(column.sample)]
    return next(iter(table.holding(Field.EMAIL) or headed or [c for c in found if c.holds_addresses]), None)


def _find_addresses(table: SheetTable) -> None:
    if column := address_column(table):
        column.field = Field.EMAIL


def _may_list_games(table: SheetTable) -> bool:
    """Whether a column of names has opponents or scores beside it, under headings that we do not know."""
    names = {name for column in table.holding(Field.NAME) for name in column.values}
    return any(
        column.holds_score_pairs or (column.values & names and not _copies(column, table))
        for column in table.holding(None)
    )


def _copies(column: Column, table: SheetTable) -> bool:
    """Whether a column gives each row's own name again, as a display name does."""
    index = table.indexes[Field.NAME]
    return any(row.cell(index) and row.cell(index) == row.cell(column.index) for row in table.rows)


def _settle_headings(table: SheetTable) -> None:
    """Decide the headings whose meaning depends on their cells or on the other columns."""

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
    rename([column for column in guessed(Field.WEEK) if column.holds_dates], Field.DATE)
    rename([column for column in guessed(Field.WINNER) if column.holds_results], Field.RESULT)
    for column in guessed(Field.WINNER):
        if column.holds_ticks:  # "Won: yes" names nobody.
            column.field = None
    if table.holding(Field.SCORE_1):  # "For" and "Against".
        rename([c for c in guessed(Field.PLAYER_2) if c.numeric and keyword(c.heading) == "against"], Field.SCORE_2)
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
    rename([c for c in table.holding(Field.RESULT) if c.holds_score_pairs], Field.POINTS)


def _find_pad(table: SheetTable) -> bool:
    """Mark the two columns of a pad, if this is one."""
    players = table.holding(Field.PAD_PLAYER)
    if len(players) < 2:
        if _names_players_in_rows(table):
            return False
        # On a pad, "Player 1" and "Home" head columns of points.
        unknown = [c for c in table.columns if c.heading and c.field in (None, *_PLAYERS) and not c.chosen]
        unknown = [column for column in unknown if not names_a_measure(column.heading)]
        players += [c for c in unknown if c.numeric and not (c.counts_rows and table.is_full(c))]
        if not players:  # "Ann total" is passed over only beside other scores.
            totals = [c for c in table.holding(Field.IGNORE) if "total" in keyword(c.heading) and not c.chosen]
            players += [column for column in totals if column.numeric and keyword(column.heading) != "total"]
        if len(players) == 1:  # A shutout leaves one column empty.
            players += [column for column in unknown if not column.sample]
    if len(players) > 2:
        cause = f"it has points for {listed(map(str, players))}, and Gin Rummy is for two"
        raise OtherSheetError(f"{ANOTHER_GAME}: {cause}.")
    if len(players) < 2:
        return False
    for column in players:
        column.field = Field.PAD_PLAYER
    return True


def _names_players_in_rows(table: SheetTable) -> bool:
    """Whether the rows may name people, as those of a roster or a list of games do. A pad names them in headings."""
    headings = " ".join(folded(column.heading) for column in table.columns if column.numeric)
    wordy = [
        column
        for column in table.columns
        if column.field in (None, *NAMING_FIELDS) and column.holds_words
        if not all(value in headings for value in column.values)
    ]
    if any(column.field in _PLAYERS for column in wordy) or sum(column.field is not None for column in wordy) > 1:
        return True
    unknown = [column for column in wordy if column.field is None and table.is_full(column)]
    for column in unknown:
        like_names = column is table.columns[0] or asks_a_name(column.heading) or not column.sample[0].islower()
        if like_names and 4 * len(column.values) > 3 * len(column.sample):
            return True
    negative = any((as_number(cell) or 0) < 0 for column in table.holding(None) for cell in column.sample)
    return len(unknown) > 1 and not negative


def _why_unclear(table: SheetTable, held: set[Field]) -> str:
    if any(column.chosen for column in table.columns):
        used = [field.label for field in Field if field in held - {Field.IGNORE}]
        return f"A sheet cannot be read from {f'the {listed(used)} alone' if used else 'none of its columns'}."
    if table.header is None:
        return "The sheet has no row of headings."
    if unknown := [column for column in table.holding(None) if column.sample]:
        return f"Upcard is not sure what is under {listed(map(str, unknown))}."
    return f"The headings in row {table.header.number} do not say how to read the sheet."
