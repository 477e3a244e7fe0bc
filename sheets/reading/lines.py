"""Read each row of a table into a `Line`, checking it against the rules and against itself."""

import datetime
from collections import Counter
from collections.abc import Iterable, Mapping

from sheets.reading import values
from sheets.reading.dates import Calendar
from sheets.reading.fields import NAMING_FIELDS, Field
from sheets.reading.hands import is_cancelled, read_hand
from sheets.reading.options import Options
from sheets.reading.records import Ending, Line, Place
from sheets.reading.refusals import BadCell, Problem, Question, SheetError, quoted
from sheets.reading.rows import Row
from sheets.reading.setup import Play, Setup, read_setup
from sheets.reading.table import Cells, Table
from sheets.reading.values import count, folded, is_blank, keyword
from upcard_kit.gin.rules import Rules


def spellings(names: Iterable[str], same: Mapping[str, str]) -> dict[str, str]:
    """For each name, its best spelling: mixed case before all capitals or none, then the commonest."""
    times = Counter(names)
    ranked = sorted(times, key=lambda name: (name.isupper() or name.islower(), -times[name]))
    best = {folded(name): name for name in reversed(ranked)}
    return best | {folded(wrong): best.get(folded(right), right) for wrong, right in same.items()}


class LineReader:
    """Reads rows in order, and gathers what is wrong with them in `trouble`."""

    def __init__(self, table: Table, rules: Rules, options: Options) -> None:
        self.trouble: list[Problem | Question] = []
        self.places = places = table.places
        self._options = options
        self._usual_play = Play(rules)
        self._plays: dict[object, Play] = {}
        self._last: Line | None = None
        self._date: datetime.date | None = None
        naming = [places[field] for field in NAMING_FIELDS if field in places]
        self._spelling = spellings((row.cell(index) for row in table.rows for index in naming), options.same)
        dates = [row.cell(places[Field.DATE]) for row in table.rows] if Field.DATE in places else []
        self._calendar = Calendar([*dates, options.date], options.dates, options.year)
        if self._calendar.question:
            self.trouble.append(self._calendar.question)
        try:
            self._date = self._calendar.read(options.date)
        except BadCell as cause:
            raise SheetError(f"--date: {cause}") from None

    def spelt(self, name: str) -> str:
        return self._spelling.get(folded(name), name)

    def cells(self, row: Row) -> Cells:
        return Cells(row, self.places, self.spelt)

    def read_all(self, rows: Iterable[Row]) -> list[Line]:
        lines = []
        for row in rows:
            try:
                lines.append(self._read(self.cells(row)))
            except BadCell as cause:
                self.trouble += cause.at(row.number)
        return lines

    def begin(self, row: Cells, players: tuple[str, ...]) -> Line:
        """A line with everything but what was scored."""
        if len(players) == 2 and folded(players[0]) == folded(players[1]):
            raise BadCell(f"{players[0]} is on both sides, and nobody can play against themself.")
        self._date = self._calendar.read(row[Field.DATE]) or self._date  # Written once for a night.
        place, setup = self._place(row), read_setup(row[Field.SETUP])
        line = Line(row.number, players, place, self._play(place, setup), self._date, setup=setup)
        line.game = values.label(row[Field.GAME])
        line.hand = values.as_number(values.label(row[Field.HAND]))
        line.dealer = row.seat(Field.DEALER, players)
        return line

    def _place(self, row: Cells) -> Place:
        event = values.title(row[Field.EVENT] or self._options.event, "the event")
        # Outside an event, "round" can as well mean a hand, and the games are told apart without it.
        number = count(values.label(row[Field.ROUND]), "the round") if row[Field.EVENT] else None
        if number is not None and not 1 <= number <= 10_000:
            raise BadCell(f"the round is {number}; rounds are numbered from 1 to 10,000.")
        season = values.title(row[Field.SEASON] or self._options.season, "the season")
        return Place(season, event, number, values.label(row[Field.MATCH]))

    def _play(self, place: Place, setup: Setup | None) -> Play:
        if setup and setup.play:
            self._plays[place] = setup.play
            self._plays.setdefault(place[:2], setup.play)
        return self._plays.get(place) or self._plays.get(place[:2], self._usual_play)

    def _read(self, row: Cells) -> Line:
        ending = self._ending(row)
        line = self.begin(row, self._players(row, ending))
        line.ending = ending
        self._last = line
        if len(line.players) == 1 or ending is Ending.FORFEIT:
            line.winner = row.seat(Field.WINNER, line.players)
            if line.winner is None and ending is Ending.FORFEIT:
                raise BadCell("the game was forfeited, but the row does not name its winner.")
        elif totals := self._totals(row, line):
            line.totals, line.winner = totals, row.seat(Field.WINNER, line.players)
        elif Field.POINTS in self.places or Field.KNOCKER_DEADWOOD in self.places:
            scored = (Field.KNOCKER_DEADWOOD, Field.POINTS, Field.RESULT)
            if not ending or any(row[field] for field in scored):
                line.facts = read_hand(row, line, self._options.trust)
        elif not ending:
            raise BadCell("the scores are missing.")
        return line

    def _ending(self, row: Cells) -> Ending | None:
        text = row[Field.ENDING]
        if is_blank(text):
            return Ending.BYE if keyword(row[Field.PLAYER_2]) == "bye" else None
        try:
            return Ending(keyword(text))
        except ValueError:
            raise BadCell(f"the ending is {quoted(text)}; it can be {', '.join(Ending)} or empty.") from None

    def _players(self, row: Cells, ending: Ending | None) -> tuple[str, ...]:
        pairs = zip(NAMING_FIELDS[::2], NAMING_FIELDS[1::2], strict=True)
        fields = next(pair for pair in pairs if pair[0] in self.places and pair[1] in self.places)
        texts = [row[field] for field in fields]
        if ending in (Ending.BYE, Ending.ENTERED):
            del texts[1]
        elif self._last and not any(texts) and is_cancelled(row):
            return self._last.players
        return tuple(
            values.name(self.spelt(text), field.label if "_" in field else f"the {field.label}")
            for text, field in zip(texts, fields, strict=False)
        )

    def _totals(self, row: Cells, line: Line) -> tuple[int, int] | None:
        if pair := values.score_pair(row[Field.POINTS]):
            return pair
        ranked = Field.WINNER_SCORE in self.places and Field.PLAYER_1 not in self.places
        fields = (Field.WINNER_SCORE, Field.LOSER_SCORE) if ranked else (Field.SCORE_1, Field.SCORE_2)
        if any(row[field] for field in (Field.KNOCKER_DEADWOOD, Field.POINTS)):
            return None  # Scores beside a hand are running totals.
        first, second = (
            count(row[field], f"{player}'s score") for field, player in zip(fields, line.players, strict=True)
        )
        if first is None or second is None:
            if first is second or is_cancelled(row):
                return None
            raise BadCell(f"{line.players[first is not None]}'s score is missing. Write 0 if that is what it was.")
        return None if is_cancelled(row) and line.hand else (first, second)
