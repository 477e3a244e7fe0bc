"""Suggest what the columns of an unclear table may hold. A suggestion is only offered, and never taken unasked."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, product

from sheets.reader.columns import Column
from sheets.reader.exceptions import SheetError, some
from sheets.reader.fields import NAMING_FIELDS, Field, asks_a_name, recognise
from sheets.reader.layouts import Layout, address_column, find_layout, may_hold_own_scores
from sheets.reader.options import Options, write_columns
from sheets.reader.rows import Row
from sheets.reader.table import SheetTable, find_table

_CONTEXT = (
    *(Field.DATE, Field.SEASON, Field.EVENT, Field.WEEK, Field.ROUND, Field.MATCH, Field.GAME, Field.HAND),
    *(Field.STATE, Field.ENDING, Field.SETUP, Field.DEALER, Field.UPCARD, Field.BIG_GIN),
)
_SEATED, _RANKED = (Field.PLAYER_1, Field.PLAYER_2), (Field.WINNER, Field.LOSER)
_KNOCKED = (Field.KNOCKER, Field.DEFENDER)
_SCORES = {
    _SEATED: (Field.SCORE_1, Field.SCORE_2),
    _RANKED: (Field.WINNER_SCORE, Field.LOSER_SCORE),
    _KNOCKED: (Field.KNOCKER_DEADWOOD, Field.DEFENDER_DEADWOOD),
}
_MOST_COLUMNS_TRIED = 6
_MOST_READINGS = 40

Reading = dict[int, Field]
"""The field of each column that is used, by the column's index."""


def suggest_readings(rows: Sequence[Row], options: Options) -> dict[str, str]:
    """Map choices of columns to their descriptions, the likeliest first. All agree with the columns already named."""
    table = find_table(rows, options, only_chosen=False)
    with suppress(SheetError):
        find_layout(table)  # It settles the headings that depend on each other.
    chosen = [column for column in table.columns if column.chosen]
    agreeing = (
        reading
        for reading in _readings(table)
        if all(reading.get(column.index, Field.IGNORE) is column.field for column in chosen)
    )
    return _described(table, islice(agreeing, _MOST_READINGS))


def without_one_column(table: SheetTable) -> dict[str, str]:
    """Suggest the table's present reading with each optional column left out."""
    present = _present(table)
    optional = [index for index, field in present.items() if field in (*_CONTEXT, Field.RESULT)]
    return _described(table, ({at: field for at, field in present.items() if at != index} for index in optional))


def _present(table: SheetTable) -> Reading:
    return {c.index: c.field for c in table.columns if c.field and c.field is not Field.IGNORE}


def _readings(table: SheetTable) -> Iterator[Reading]:
    present = _present(table)
    context = _context(table)
    free = [c for c in table.columns if c.index not in context and c.field is not Field.IGNORE and c.sample]
    words = [c for c in free if c.holds_words and (c.field or table.is_full(c))]
    numbers = [c for c in free if c.numeric and (c.field or c.holds_results or not c.counts_rows)][:_MOST_COLUMNS_TRIED]
    pair, named = _likeliest_pair(words), any(map(_is_name, words))
    # In a list of games, people come up again.
    unpaired = not pair or not (pair[0].values & pair[1].values or any(c.field in NAMING_FIELDS for c in pair))
    for kept, field in present.items():
        if field is not Field.PAD_PLAYER and len(table.holding(field)) > 1:
            yield {index: other for index, other in present.items() if other is not field or index == kept}
    if may_hold_own_scores(table):
        yield {index: Field.SCORE_1 if field is Field.POINTS else field for index, field in present.items()}
    yield {index: field for index, field in present.items() if unpaired or field is not Field.NAME}
    addresses = {found.index: Field.EMAIL} if (found := address_column(table)) else {}
    rosters = [{column.index: Field.NAME} | addresses for column in _likeliest_names(words)]
    if pair and unpaired and table.header:
        yield from rosters[:2]
    if pair and not (unpaired and named):
        yield from (context | reading for reading in _games(pair, free, numbers))
    if not pair:
        for name, score in product(words, numbers):
            yield context | {name.index: Field.PLAYER_1, score.index: Field.SCORE_1}
    if unpaired and not named:
        for players in combinations([column for column in numbers if column.heading], 2):
            yield context | {column.index: Field.PAD_PLAYER for column in players}
    if unpaired or named:
        yield from rosters


def _context(table: SheetTable) -> Reading:
    """Return the columns that say when and where a game was played."""
    found: dict[Field, int] = {}
    for column in table.columns:
        is_score = column.holds_score_pairs or (column.holds_results and not column.numeric)
        if column.field in _CONTEXT and (column.chosen or column.field is Field.DATE or not is_score):
            found.setdefault(column.field, column.index)
    for column in table.holding(None):
        if column.holds_dates:
            found.setdefault(Field.DATE, column.index)
    return {index: field for field, index in found.items()}


def _is_name(column: Column) -> bool:
    return column.field is Field.NAME or asks_a_name(column.heading)


def _likeliest_names(words: Sequence[Column]) -> list[Column]:
    """Return the columns that could be a roster's names: those headed as names, then those that repeat least."""
    named = [column for column in words if _is_name(column)]
    others = [column for column in words if column.field is not Field.WINNER]
    return named or sorted(others, key=lambda column: -len(column.values) / len(column.sample))


def _likeliest_pair(words: Sequence[Column]) -> tuple[Column, Column] | None:
    """Return the two columns that most likely name a game's players: by their headings, then by shared names."""

    def likelihood(pair: tuple[Column, Column]) -> tuple[bool, int, bool]:
        fields = {column.field for column in pair}
        shared = bool(pair[0].values & pair[1].values)
        return any(fields == {*roles} for roles in _SCORES), len(fields & {*NAMING_FIELDS, Field.NAME}), shared

    return max(combinations(words, 2), key=likelihood, default=None)


def _games(pair: tuple[Column, Column], free: Sequence[Column], numbers: Sequence[Column]) -> Iterator[Reading]:
    """Yield the readings of a list of games between the players in `pair`, those that use the most columns first."""
    headed = [roles for roles in _SCORES if any(column.field in roles for column in pair)]
    roles = headed[:1] or [_SEATED, _RANKED]
    if headed and (pair[0].field is roles[0][1] or pair[1].field is roles[0][0]):
        pair = pair[::-1]
    others = [column for column in free if column not in pair]
    results = [column for column in others if column.holds_results]
    winners = [
        c for c in others if c.holds_words and 2 * len(c.values & (pair[0].values | pair[1].values)) > len(c.values)
    ]
    winner = {winners[0].index: Field.WINNER} if winners else {}

    def players(fields: tuple[Field, Field]) -> Reading:
        return {pair[0].index: fields[0], pair[1].index: fields[1]} | (winner if fields == _SEATED else {})

    lettered = {column.index: Field.RESULT for column in results[:1] if not column.numeric and roles[0] == _SEATED}
    for both in combinations(numbers, 2):
        # The scores stand in the order of the players, unless a heading says otherwise.
        scores = _SCORES[roles[0]]
        turned = both[0].field is scores[1] or both[1].field is scores[0]
        first, second = both[::-1] if turned or (pair[0].index > pair[1].index and not both[0].field) else both
        yield players(roles[0]) | lettered | {first.index: scores[0], second.index: scores[1]}
    for column in others:
        if column.holds_score_pairs and not column.holds_results:
            yield players(roles[0]) | lettered | {column.index: Field.POINTS}
    if _SEATED in roles:
        yield from (players(_SEATED) | {column.index: Field.RESULT} for column in results if not column.numeric)
        for column in numbers:
            yield players(_SEATED) | lettered | {column.index: Field.SCORE_1}
            yield players(_SEATED) | {column.index: Field.RESULT if column.holds_results else Field.POINTS}
        yield players(_SEATED)
    if _RANKED in roles and not winner:
        yield from (players(_RANKED) | {column.index: Field.POINTS} for column in numbers)
        yield players(_RANKED)
        if not headed:
            yield players((Field.LOSER, Field.WINNER))


def _described(table: SheetTable, readings: Iterable[Reading]) -> dict[str, str]:
    """Describe each of the readings that is a layout."""
    described = {}
    for reading in readings:
        columns = [replace(c, field=reading.get(c.index, Field.IGNORE), chosen=True) for c in table.columns]
        try:
            layout = find_layout(replace(table, columns=columns))
        except SheetError:
            continue
        used = [column for column in columns if column.index in reading]
        answer = write_columns({column.letter: reading[column.index] for column in used})
        described[answer] = _describe(
            layout, used, [c for c in columns if c.index not in reading and c.sample], reading
        )
    return described


def _describe(layout: Layout, used: Sequence[Column], unused: Sequence[Column], reading: Reading) -> str:
    """Say what a reading takes the columns for, where their headings do not say the same."""
    parts = [
        f"{column} as {reading[column.index].label}"
        for column in used
        if recognise(column.heading) is not reading[column.index]
    ]
    if unused:
        parts.append(f"{some(map(str, unused), 4)} not used")
    return f"{layout} ({'; '.join(parts)})" if parts else str(layout)
