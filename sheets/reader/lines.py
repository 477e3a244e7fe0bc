"""Read each row of a table into a `SheetLine`, checking it against the rules and against itself."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from sheets.reader import outcomes, values
from sheets.reader.dates import Calendar, is_full_date
from sheets.reader.exceptions import CellError, Problem, Question, SheetError, quoted, some
from sheets.reader.fields import NAMING_FIELDS, Field
from sheets.reader.hands import is_cancelled, read_hand
from sheets.reader.layouts import Layout
from sheets.reader.options import Options
from sheets.reader.records import Destination, Ending, SheetLine
from sheets.reader.rounds import MAX_ROUND, round_number
from sheets.reader.rows import Row
from sheets.reader.sections import week_name
from sheets.reader.setup import Play, Setup, read_setup
from sheets.reader.table import Cells, SheetTable
from sheets.reader.values import count, folded, is_blank, keyword
from upcard_kit.gin.rules import Rules

_DEAL = re.compile(r"([0-9]{1,4}) ?([AB])")


def spellings(names: Iterable[str], same: Mapping[str, str]) -> dict[str, str]:
    """Map each name to its best spelling: mixed case before all capitals or none, then the commonest."""
    times = Counter(names)
    ranked = sorted(times, key=lambda name: (name.isupper() or name.islower(), -times[name]))
    best = {folded(name): name for name in reversed(ranked)}
    return best | {folded(wrong): best.get(folded(right), right) for wrong, right in same.items()}


class LineReader:
    """Reads rows in order, and gathers what is wrong with them in `errors`."""

    def __init__(self, table: SheetTable, layout: Layout, rules: Rules, options: Options) -> None:
        self.errors: list[Problem | Question] = []
        self.unplayed: list[int] = []
        self.indexes = indexes = table.indexes
        self._table, self._layout, self._options = table, layout, options
        self._exported = Field.SETUP in indexes
        self._usual_play = Play(rules)
        self._plays: dict[object, Play] = {}
        self._last: SheetLine | None = None
        self._week = self._round = ""  # Like the date, each may be written once for several rows.
        naming = [indexes[field] for field in NAMING_FIELDS if field in indexes]
        self.written = Counter(row.cell(index) for row in table.rows for index in naming)
        self._spelling = spellings(self.written.elements(), options.same)
        pairs = zip(NAMING_FIELDS[::2], NAMING_FIELDS[1::2], strict=True)
        self._sides = next((pair for pair in pairs if pair[0] in indexes and pair[1] in indexes), None)
        self._couple = () if self._sides or layout is Layout.PAD else self._find_couple()
        dates = {row.number: row.cell(indexes[Field.DATE]) for row in table.rows} if Field.DATE in indexes else {}
        for number, labels in table.sections.values.items():
            dates[number] = dates.get(number) or labels.get(Field.DATE, "")
        dates = dict(sorted(dates.items()))
        self.calendar = Calendar({**dates, 0: options.date}, options.dates, options.year)
        if self.calendar.question:
            self.errors.append(self.calendar.question)
        try:
            self._date = self.calendar.read(0)
        except CellError as cause:
            raise SheetError(f"The date for games that have none: {cause}") from None

    def spelt(self, name: str) -> str:
        return self._spelling.get(folded(name), name)

    def cells(self, row: Row) -> Cells:
        labels = self._table.sections.values.get(row.number, {})
        cells = Cells(row, self.indexes, self._table.used, self.spelt, labels)
        if Field.WEEK in labels:  # A new week is not on the last one's date.
            self._date = self.calendar.read(0)
        if cells[Field.DATE]:
            self._date = self.calendar.read(row.number) or self._date  # Written once for a night.
        if not self._options.event and not cells.peek(Field.EVENT) and not is_blank(week := cells[Field.WEEK]):
            self._week = week_name(week)
        self._round = values.label(values.checked(cells.peek(Field.ROUND), "the round")) or self._round
        return cells

    def read_all(self, rows: Iterable[Row]) -> list[SheetLine]:
        lines = []
        for row in rows:
            try:
                if line := self._read(self.cells(row)):
                    lines.append(line)
                else:
                    self.unplayed.append(row.number)
            except CellError as cause:
                self.errors += cause.at(row.number)
        return lines

    def begin(self, row: Cells, players: tuple[str, ...]) -> SheetLine:
        """Start a line, with everything but what was scored."""
        if len(players) == 2 and folded(players[0]) == folded(players[1]):
            raise CellError(f"{players[0]} is on both sides. If they are namesakes, add an initial to one.")
        if not self._exported and (date := next(filter(is_full_date, players), None)):
            raise CellError(f"{quoted(date)} is a date, not a player. Give it a row or a column of its own.")
        place, setup = self._place(row), read_setup(row[Field.SETUP])
        line = SheetLine(row.number, players, place, self._play(place, setup), self._date, setup=setup)
        line.game = values.label(row[Field.GAME])
        line.hand = values.as_number(values.label(row[Field.HAND]))
        if line.play.partners and (deal := row[Field.HAND].upper()):
            if not (found := _DEAL.fullmatch(deal)):
                raise CellError(f"the hand is {quoted(deal)}. With partners it is a deal and a table, like 3A or 3B.")
            line.hand, line.table = int(found[1]), "AB".index(found[2])
        line.dealer = row.seat(Field.DEALER, players)
        line.names_event = bool(row[Field.EVENT] or self._week)
        line.round_label = values.label(row[Field.ROUND]) if row[Field.EVENT] else self._round
        return line

    def _find_couple(self) -> tuple[str, ...]:
        spelt = (self.spelt(name) for name in self.written if not (is_blank(name) or values.is_error(name)))
        names = [name for name in dict.fromkeys(spelt) if not values.names_nobody(name)]
        if len(names) != 2:
            other = "defender" if Field.KNOCKER in self.indexes else "loser"
            raise SheetError(
                f"The sheet has no column for the {other}. With two names in it that would be the other one, "
                f"but it names {some(names or ['nobody'], 8)}{' alone' * (len(names) == 1)}. Add the column."
            )
        return tuple(map(values.unescaped, names))

    def _place(self, row: Cells) -> Destination:
        event = values.title(row[Field.EVENT] or self._options.event or self._week, "the event")
        label = values.label(row[Field.ROUND]) if row[Field.EVENT] else ""
        if (values.as_number(label) or 0) > MAX_ROUND:
            raise CellError(f"the round is {label}; rounds are numbered from 1 to {MAX_ROUND:,}.")
        number = round_number(label)
        season = values.title(row[Field.SEASON] or self._options.season, "the season")
        return Destination(season, event, number, values.label(row[Field.MATCH]))

    def _play(self, place: Destination, setup: Setup | None) -> Play:
        if setup and setup.play:
            self._plays[place] = setup.play
            self._plays.setdefault(place[:2], setup.play)
        return self._plays.get(place) or self._plays.get(place[:2], self._usual_play)

    def _read(self, row: Cells) -> SheetLine | None:
        """Read one row. A game that has not been played gives None."""
        ending = self._ending(row)
        names = self._names(row, ending)
        lists_games = self._layout in (Layout.FINALS, Layout.RESULTS)
        if len(names) < 2:
            ending = ending if ending is Ending.ENTERED else Ending.BYE
        elif not ending and lists_games and outcomes.is_empty(row):
            return None
        if not names or outcomes.is_called_off(row):
            return None
        self._last = line = self.begin(row, tuple(values.name(self.spelt(text), what) for text, what in names))
        line.ending = ending
        if len(names) == 1:
            return line
        if ending is Ending.FORFEIT:
            line.winner = row.seat(Field.WINNER, line.players)
            if line.winner is None:
                raise CellError("the game was forfeited, but the row does not name its winner.")
        elif lists_games and not ending and (out := self._forfeiters(row, line)):
            line.ending, line.winner = Ending.FORFEIT, 1 - out[0]
            return line if len(out) == 1 else None
        elif self._layout is not Layout.RESULTS and (totals := self._totals(row, line)):
            line.totals, line.winner = totals, row.seat(Field.WINNER, line.players)
            if lists_games and line.winner is None and Field.PLAYER_1 in self.indexes:
                line.totals, line.winner = outcomes.with_result(row, totals)
            if totals == (0, 0) and line.winner is None and not (ending or self._exported):
                line.in_doubt = not values.is_draw(row.peek(Field.WINNER) or row.peek(Field.RESULT))
        elif not lists_games:
            scored = (Field.KNOCKER_DEADWOOD, Field.POINTS, Field.RESULT)
            if not ending or any(row[field] for field in scored):
                line.facts = read_hand(row, line, self._options.trust)
        elif not ending:
            winner = row.seat(Field.WINNER, line.players)
            line.totals, line.winner = (0, 0), outcomes.read_result(row, line.players, winner)
        return line

    def _forfeiters(self, row: Cells, line: SheetLine) -> list[int]:
        return outcomes.forfeiters(row, line.players, row.seat(Field.WINNER, line.players))

    def _ending(self, row: Cells) -> Ending | None:
        text = row[Field.ENDING]
        try:
            return None if is_blank(text) else Ending(keyword(text))
        except ValueError:
            raise CellError(f"the ending is {quoted(text)}; it can be {', '.join(Ending)} or empty.") from None

    def _names(self, row: Cells, ending: Ending | None) -> list[tuple[str, str]]:
        """Return the row's players as written, each with the words for its column. A bye is not a player."""
        if not self._sides:
            first = row.seat(Field.KNOCKER if Field.KNOCKER in self.indexes else Field.WINNER, self._couple)
            return [(name, "a player") for name in (self._couple[::-1] if first else self._couple)]
        names = [(row[field], field.label if "_" in field else f"the {field.label}") for field in self._sides]
        if self._last and not any(text for text, _ in names) and is_cancelled(row):
            return [(name, "a player") for name in self._last.players]
        if self._exported:  # Its names are all members', whatever they look like.
            return names[:1] if ending in (Ending.BYE, Ending.ENTERED) else names
        people = [(text, what) for text, what in names if not values.is_bye(text)]
        if ending in (Ending.BYE, Ending.ENTERED) or len(people) < 2 or outcomes.is_a_bye(row):
            return [(text, what) for text, what in people if not is_blank(text) and keyword(text) != "tbd"][:1]
        return names

    def _totals(self, row: Cells, line: SheetLine) -> tuple[int, int] | None:
        if pair := values.score_pair(row.peek(Field.POINTS)):
            row.used.add(Field.POINTS)
            return pair.first, pair.second
        ranked = Field.WINNER_SCORE in self.indexes and Field.PLAYER_1 not in self.indexes
        fields = (Field.WINNER_SCORE, Field.LOSER_SCORE) if ranked else (Field.SCORE_1, Field.SCORE_2)
        if self._layout is Layout.FINALS and fields[0] not in self.indexes and not is_blank(row[Field.POINTS]):
            raise CellError(f"the score is {quoted(row[Field.POINTS])}. Write both players', like 104-61.")
        if self._layout is not Layout.FINALS and any(row[field] for field in (Field.KNOCKER_DEADWOOD, Field.POINTS)):
            return None  # Scores beside a hand are running totals.
        first, second = (
            count(row[field], f"{player}'s score") for field, player in zip(fields, line.players, strict=True)
        )
        if first is None or second is None:
            if first is second or is_cancelled(row):
                return None
            raise CellError(f"{line.players[first is not None]}'s score is missing. Write 0 if that is what it was.")
        return None if is_cancelled(row) and line.hand else (first, second)
