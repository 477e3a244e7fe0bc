"""Count each game once in a sheet that lists it twice, from each player's side."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from sheets.reader.assembly import swapped
from sheets.reader.columns import Column
from sheets.reader.exceptions import Problem, Question, SheetError, listed, rows_named
from sheets.reader.fields import Field, names_an_opponent
from sheets.reader.records import Ending, SheetLine
from sheets.reader.rows import Row
from sheets.reader.table import SheetTable
from sheets.reader.values import folded, is_blank, is_bye, label

_CHOICES = {"both": "each game is listed from both sides: count it once", "one": "every row is a game of its own"}
_WHEN = (Field.SEASON, Field.EVENT, Field.DATE, Field.WEEK, Field.ROUND)

Pairs = list[tuple[SheetLine, SheetLine]]


def drop_second_listings(table: SheetTable, lines: list[SheetLine], answer: str) -> list[SheetLine]:
    """Drop the rows that repeat a game from the other side. Raises `SheetError` if they may be games of their own."""
    games = [line for line in lines if len(line.players) == 2 and (line.hand or not line.in_doubt)]
    mirrored = [] if answer == "one" else _pair_off(games, _result)
    pairs = mirrored or ([] if answer == "one" else _listed_twice(table, games))
    if not pairs:
        return lines
    # The same result can happen twice by chance. The same two final scores seldom do.
    scored = _are_final_scores([first for first, _ in pairs])
    by_player = any(names_an_opponent(column.heading) for column in table.holding(Field.PLAYER_2))
    share = 2 * len(pairs) / len(games)
    example = f"Rows {pairs[0][0].row} and {pairs[0][1].row} have the same players and result"
    if not answer and not (mirrored and share == 1 and (by_player or (scored and len(pairs) > 1))):
        if by_player or share >= (0.2 if scored else 0.8):
            others = f", as do {len(pairs) - 1:,} other pairs of rows" * (len(pairs) > 2)
            raise SheetError(Question("sides", f"{example}{others}. Is that one game, listed twice?", _CHOICES))
        if scored:
            table.notes.append(f"{example}, and are counted as two games.")
        return lines
    paired = {line.row for pair in pairs for line in pair}
    single = [line for line in games if line.row not in paired]
    redated = _pair_off(single, _outcome) if scored else []
    if disagreements := _pair_off(single, _meeting) or redated:
        raise SheetError(*(_disagreement(*pair) for pair in disagreements))
    dropped = {second.row for _, second in pairs} | _repeated_byes(lines)
    table.notes.append(f"Each game is listed from both sides, and counts once. Left out: {rows_named(dropped)}.")
    if single:
        table.notes.append(f"Listed from one side only, and counted: {rows_named([line.row for line in single])}.")
    return [line for line in lines if line.row not in dropped]


def join_rows(table: SheetTable) -> SheetTable:
    """Turn a table whose rows each have one player's score into one with both scores of a game in its first row."""
    indexes = table.indexes
    end = max(len(row.cells) for row in [table.header, *table.rows] if row)
    numbered = [] if Field.PLAYER_2 in indexes else [Field.GAME, Field.MATCH]
    where: dict[Field, str] = {}
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    rows: list[Row] = []

    def completed(row: Row, opponent: str, score: str) -> Row:
        return Row(row.number, (*map(row.cell, range(end)), opponent, score))

    for row in table.rows:
        where |= table.sections.values.get(row.number, {})
        where |= {field: label(text) for field in (*_WHEN, *numbered) if (text := row.cell(indexes.get(field)))}
        player, opponent = row.cell(indexes[Field.PLAYER_1]), row.cell(indexes.get(Field.PLAYER_2))
        slot, seats = tuple(map(where.get, (*_WHEN, *numbered))), () if numbered else (folded(player), folded(opponent))
        if not numbered and (is_bye(opponent) or is_blank(opponent)):
            rows.append(completed(row, opponent, ""))
        elif others := waiting[slot, seats[::-1]]:
            at = others.popleft()
            rows[at] = completed(rows[at], player, row.cell(indexes[Field.SCORE_1]))
        else:
            waiting[slot, seats].append(len(rows))
            rows.append(row)
    cause = "this gives one player's score, and no other row gives their opponent's."
    if problems := [Problem(cause, rows[at].number) for left in waiting.values() for at in left]:
        raise SheetError(*problems)
    columns = [column for column in table.columns if column.field is not Field.PLAYER_2]
    columns += [Column(end, "", [], Field.PLAYER_2), Column(end + 1, "", [], Field.SCORE_2)]
    return replace(table, rows=rows, columns=columns)


def _are_final_scores(lines: Sequence[SheetLine]) -> bool:
    return 2 * sum(max(line.totals or (0,)) >= line.play.rules.target for line in lines) > len(lines)


def _meeting(line: SheetLine) -> Hashable:
    """Return who met and when. Game numbers are left out, since each player may count their own."""
    return line.place._replace(match=""), line.date, line.round_label, frozenset(line.players)


def _result(line: SheetLine) -> Hashable:
    return _meeting(line), _outcome(line)


def _outcome(line: SheetLine) -> Hashable:
    """Return the players and what they scored, the same from either side."""
    totals, facts = line.totals, line.facts
    if line.players[0] > line.players[1]:
        totals, facts = totals and (totals[1], totals[0]), facts and swapped(facts)
    winner = None if line.winner is None or any(line.totals or ()) else line.players[line.winner]
    return frozenset(line.players), totals, facts, winner, line.ending


def _pair_off(games: Sequence[SheetLine], key: Callable[[SheetLine], Hashable]) -> Pairs:
    """Pair each line with the earliest that has the same key and names the two players the other way round."""
    waiting: defaultdict[Hashable, deque[SheetLine]] = defaultdict(deque)
    pairs = []
    for line in games:
        if others := waiting.get((same := key(line), line.players[1])):
            pairs.append((others.popleft(), line))
        else:
            waiting[same, line.players[0]].append(line)
    return pairs


def _listed_twice(table: SheetTable, games: Sequence[SheetLine]) -> Pairs:
    """Pair the lines if every game has two alike, as when each player's list names the winner first."""
    if not (table.holding(Field.NAME) or _are_final_scores(games)):
        return []
    groups: defaultdict[Hashable, list[SheetLine]] = defaultdict(list)
    for line in games:
        groups[_result(line)].append(line)
    if len(groups) < 2 or any(len(group) % 2 for group in groups.values()):
        return []
    return [pair for group in groups.values() for pair in zip(group[::2], group[1::2], strict=True)]


def _repeated_byes(lines: Sequence[SheetLine]) -> set[int]:
    """Return the rows that give a player a second bye in one round."""
    byes = [line for line in lines if line.ending is Ending.BYE and line.round_label]
    first = {_meeting(line): line.row for line in reversed(byes)}
    return {line.row for line in byes} - set(first.values())


def _disagreement(first: SheetLine, second: SheetLine) -> Problem:
    cause = f"this is the other side of row {first.row}, between {listed(first.players)}, but says something else."
    return Problem(f"{cause} Make the two agree.", second.row)
