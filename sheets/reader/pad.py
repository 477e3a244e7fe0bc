"""Read a pad: two columns of numbers, which may be each hand's points or running totals."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sheets.reader import values
from sheets.reader.exceptions import ANOTHER_GAME, CellError, Problem, Question, SheetError, listed, rows_named
from sheets.reader.fields import Field
from sheets.reader.lines import LineReader
from sheets.reader.records import SheetLine
from sheets.reader.table import Cells, SheetTable
from sheets.reader.values import as_number, count, is_blank, keyword
from upcard_kit.gin.scoring import MAX_HAND_POINTS, HandFacts

_SCORE = "(?:(?:final|total|game)[ _]?)?(?:scores?|points|pts|total)"
_AROUND_A_NAME = [
    re.compile(rf"(?i)(?P<name>.+?)(?:['’]s)?(?:[ _.:-]+\(?|\(){_SCORE}\)?"),
    re.compile(rf"(?i){_SCORE}[ _.:-]+(?:(?:for|of)[ _])?\(?(?P<name>.+?)\)?"),
    re.compile(r"(?P<name>.+[a-z])(?:Score|Points|Pts)"),
]


def read_pad(table: SheetTable, reader: LineReader) -> list[SheetLine]:
    """Return a line for each row, with its two numbers as `totals` and 0 for an empty cell."""
    columns = [column.index for column in table.holding(Field.PAD_PLAYER)]
    indexes = reader.indexes
    if Field.ROUND in indexes and Field.EVENT not in indexes:
        table.used.add(Field.ROUND)
        indexes.setdefault(Field.HAND, indexes.pop(Field.ROUND))
    table.used.add(Field.PAD_PLAYER)
    players: tuple[str, ...] = ()
    lines, strangers = [], []
    for row in [table.header, *table.rows] if table.header else table.rows:
        texts = [row.cell(column) for column in columns]
        try:
            if row is table.header or all(not is_blank(text) and not re.search(r"\d", text) for text in texts):
                players = tuple(reader.spelt(_player(text)) for text in texts)  # The next pad down the page.
                continue
            if not players:
                raise SheetError("A pad needs a row that names its two players.")
            line = reader.begin(cells := reader.cells(row), players)
            first, second = (count(t, f"{p}'s score") or 0 for t, p in zip(texts, players, strict=True))
            line.totals = (first, second)
            try:
                line.winner = Cells(row, indexes, set(), reader.spelt).seat(Field.WINNER, players)
            except CellError:  # A pad may call its players one thing in the headings and another here.
                strangers.append(row.number)
            line.in_doubt = not any(line.totals) and line.winner is None
            line.in_doubt &= not values.is_draw(cells.peek(Field.WINNER))
            lines.append(line)
        except CellError as cause:
            if row is table.header:
                raise SheetError(*cause.at(row.number)) from None
            reader.errors += cause.at(row.number)
    if strangers:
        table.notes.append(f"The winner is not used, being neither of the two players: {rows_named(strangers)}.")
    return lines


def _player(heading: str) -> str:
    """Return the name in a heading such as "Ann", "Ann's score", "ann_score", "AnnScore" or "Points (Ann)"."""
    name = heading
    for pattern in _AROUND_A_NAME:
        if found := pattern.fullmatch(heading):
            name = found["name"] if " " in heading else found["name"].replace("_", " ")
            break
    if values.is_bye(name):
        raise CellError("a bye has no points, so it cannot head a column of a pad.")
    return values.name(name, "a column's player")


def lists_games(table: SheetTable, lines: Sequence[SheetLine]) -> bool:
    """Whether each row of a sheet that is laid out as a pad is a whole game."""
    if any(keyword(column.heading).startswith(("hand", "deal")) for column in table.holding(Field.HAND)):
        return False
    scored = [line.totals for line in lines if line.totals and any(line.totals)]
    whole = [totals for totals in scored if max(totals) >= lines[0].play.rules.target]
    held = set(table.indexes)
    if len(whole) == len(scored) and scored:
        labelled = held & {Field.GAME, Field.DATE, Field.WEEK, Field.WINNER} and not held & {Field.HAND, Field.ROUND}
        return bool(labelled) or any(map(all, scored))
    if 2 * (both := sum(map(all, whole))) > len(scored) and both > 1:
        return True  # Only one row of each game is at the target in running totals, and none of these is a hand.
    # A game or two may have been stopped on time. Running totals would not start with a whole game.
    return bool(whole) and all(whole[0]) and whole[0] is scored[0] and 4 * len(whole) >= 3 * len(scored)


def holds_hands(lines: Sequence[SheetLine]) -> bool:
    """Whether rows of two scores are the hands of games, and not each a game."""
    if not lines or any(line.totals is None or line.ending or line.setup for line in lines):
        return False
    if any(line.winner is not None and line.totals == (0, 0) for line in lines):
        return False
    games = {(line.date, line.place, line.game, line.players) for line in lines if line.game}
    repeats = all(line.game for line in lines) and 2 * len(games) <= len(lines)
    return (repeats or any(line.hand is not None for line in lines)) and not _each_is_a_game(lines)


def _each_is_a_game(lines: Sequence[SheetLine]) -> bool:
    return all(max(line.totals or (0, 0)) >= line.play.rules.target for line in lines)


def pad_hands(lines: Sequence[SheetLine], stated: tuple[int, int] | None, answer: str) -> list[SheetLine]:
    """Give each line its hand, by the one reading that fits. Raises `SheetError` if none does, or two."""
    lines = list(lines)
    if len(lines) > 2 and lines[-1].hand is None and lines[-1].totals == _sums(lines[:-1]) and all(_sums(lines)):
        stated = lines.pop().totals  # A totals row with no label.
    readings = {"hands": _as_hands(lines), "running": _as_running(lines)}
    if not answer:
        fitting = [name for name, (_, problems) in readings.items() if not problems]
        if len(fitting) == 2 and readings["hands"][0] != readings["running"][0]:
            fitting = [name for name in fitting if _scored(readings[name][0]) == stated]
            if len(fitting) != 1:
                raise SheetError(_which(lines, readings["hands"][0], readings["running"][0]))
        answer = min(fitting or readings, key=lambda name: len(readings[name][1]))
    hands, problems = readings[answer]
    if problems:
        raise SheetError(*problems)
    return [replace(line, totals=None, facts=facts) for line, facts in zip(lines, hands, strict=True)]


def written_totals(table: SheetTable) -> tuple[int, int] | None:
    """Return the pad's own totals row, which can tell its two readings apart."""
    columns = table.holding(Field.PAD_PLAYER)
    if not columns or not table.summaries:
        return None
    first, second = (int(as_number(table.summaries[0].cell(column.index)) or 0) for column in columns)
    return first, second


def _as_hands(lines: Sequence[SheetLine]) -> tuple[list[HandFacts], list[Problem]]:
    problems: list[Problem] = []
    return [_hand(line, line.totals or (0, 0), problems) for line in lines], problems


def _as_running(lines: Sequence[SheetLine]) -> tuple[list[HandFacts], list[Problem]]:
    hands: list[HandFacts] = []
    problems: list[Problem] = []
    before, game = (0, 0), ""
    for previous, line in zip([None, *lines], lines, strict=False):
        written = line.totals or (0, 0)
        finished = max(before) >= line.play.rules.target and written != before and any(written)
        if previous and (
            line.game not in ("", game)
            or line.players != previous.players
            or (finished if line.hand is None else line.hand == 1)
        ):
            before = (0, 0)
        game = line.game or game
        now = (written[0] or before[0], written[1] or before[1])  # A total that has not moved is left blank.
        for player, old, new in zip(line.players, before, now, strict=True):
            if new < old:
                cause = f"{player}'s running total falls from {old} to {new}, but no hand has a negative score."
                problems.append(Problem(f"{cause} {ANOTHER_GAME}.", line.row))
        hands.append(_hand(line, (max(now[0] - before[0], 0), max(now[1] - before[1], 0)), problems))
        before = now
    return hands, problems


def _hand(line: SheetLine, points: tuple[int, int], problems: list[Problem]) -> HandFacts:
    if all(points):
        cause = f"{listed(line.players)} both score, but a hand of Gin Rummy has one winner. {ANOTHER_GAME}."
        problems.append(Problem(cause, line.row))
    elif max(points) > MAX_HAND_POINTS:
        problems.append(Problem(f"no hand can score {max(points)} points.", line.row))
    elif any(points):
        return HandFacts(winner=points.index(max(points)), points=max(points))
    return HandFacts()


def _sums(lines: Sequence[SheetLine]) -> tuple[int, int]:
    first, second = (sum(line.totals[seat] for line in lines if line.totals) for seat in (0, 1))
    return first, second


def _scored(hands: Sequence[HandFacts]) -> tuple[int, int]:
    first, second = (sum(hand.points or 0 for hand in hands if hand.winner == seat) for seat in (0, 1))
    return first, second


def _which(lines: Sequence[SheetLine], hands: Sequence[HandFacts], running: Sequence[HandFacts]) -> Question:
    def outcome(reading: Sequence[HandFacts]) -> str:
        return listed(f"{name} {points}" for name, points in zip(lines[0].players, _scored(reading), strict=True))

    return Question(
        "pad",
        "Are the pad's numbers the points of each hand, or running totals? It can be read both ways.",
        {"hands": f"points of each hand: {outcome(hands)}", "running": f"running totals: {outcome(running)}"},
    )
