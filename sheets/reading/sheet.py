"""Read a whole file: find its table, then its players and matches."""

from dataclasses import dataclass, field

from sheets.reading import pad, values
from sheets.reading.assembly import Assembler
from sheets.reading.fields import Field
from sheets.reading.layouts import Layout, find_layout
from sheets.reading.lines import LineReader, spellings
from sheets.reading.options import Options
from sheets.reading.records import Ending, Line, SheetGame, SheetMatch
from sheets.reading.refusals import BadCell, Problem, Question, SheetError, listed, quoted
from sheets.reading.rows import MAX_BYTES, Row
from sheets.reading.table import Cells, Table, find_table
from sheets.reading.text import read_text
from sheets.reading.workbook import read_workbook
from upcard_kit.gin.rules import Rules

MAX_PLAYERS = 10_000
_OTHER_FILES = {
    b"\xd0\xcf\x11\xe0": "an old xls workbook, or one with a password",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "compressed",
}


@dataclass
class Sheet:
    layout: Layout
    players: list[str]
    matches: list[SheetMatch] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What was left out or taken for granted.

    @property
    def games(self) -> list[SheetGame]:
        return sorted((game for match in self.matches for game in match.games), key=lambda g: g.first.row)


def read_sheet(data: bytes, rules: Rules, options: Options) -> Sheet:
    """Raises `SheetError` with every bad row and open question."""
    return read_table(open_table(data, options), rules, options)


def open_table(data: bytes, options: Options) -> Table:
    if len(data) > MAX_BYTES:
        raise SheetError(f"A sheet can be at most {MAX_BYTES // 1_000_000} MB. Split it into several.")
    for mark, kind in _OTHER_FILES.items():
        if data.startswith(mark):
            raise SheetError(f"The file is {kind}. Save the sheet as xlsx or CSV.")
    is_workbook = data.startswith(b"PK\x03\x04")
    rows = _choose_tab(read_workbook(data), options) if is_workbook else read_text(data, options.encoding)
    if not rows:
        raise SheetError("The sheet is empty.")
    return find_table(rows, options)


def read_table(table: Table, rules: Rules, options: Options) -> Sheet:
    if not table.rows:
        raise SheetError("The sheet has headings, but no rows below them.")
    layout = find_layout(table)
    sheet = _read_roster(table, options) if layout is Layout.ROSTER else _read_scores(table, layout, rules, options)
    if len(sheet.players) > MAX_PLAYERS:
        raise SheetError(f"A sheet can name at most {MAX_PLAYERS:,} players.")
    if unused := [str(column) for column in table.holding(None) if column.sample]:
        sheet.notes.append(f"Not used: {listed(unused)}.")
    if table.summaries:
        sheet.notes.append(f"Left out as totals: {_rows([row.number for row in table.summaries])}.")
    return sheet


def _choose_tab(tabs: dict[str, list[Row]], options: Options) -> list[Row]:
    if options.tab:
        for name, rows in tabs.items():
            if values.folded(name.strip()) == values.folded(options.tab.strip()):
                return rows
        raise SheetError(f"The workbook has no tab {quoted(options.tab)}. It has {listed(tabs or ['none'])}.")
    if len(tabs) > 1:
        layouts = {name: layout for name, rows in tabs.items() if (layout := _layout_of(rows))}
        if len(layouts) != 1:
            choices = {name: str(layouts.get(name, f"{len(rows):,} rows")) for name, rows in tabs.items()}
            raise SheetError(Question("tab", "The workbook has several tabs. Which is to be imported?", choices))
        return tabs[next(iter(layouts))]
    return next(iter(tabs.values()), [])


def _layout_of(rows: list[Row]) -> Layout | None:
    try:
        return find_layout(find_table(rows[:200], Options()))
    except SheetError:
        return None


def _read_roster(table: Table, options: Options) -> Sheet:
    names: list[str] = []
    trouble: list[Problem | Question] = []
    places = table.places
    for row in table.rows:
        cells = Cells(row, places)
        text = cells[Field.NAME] or cells[Field.FIRST_NAME]
        if not text.endswith(cells[Field.LAST_NAME]):
            text = f"{text} {cells[Field.LAST_NAME]}".strip()
        try:
            names.append(values.name(text, "the player"))
        except BadCell as cause:
            trouble += cause.at(row.number)
    if trouble:
        raise SheetError(*trouble)
    spelling = spellings(names, options.same)
    sheet = Sheet(Layout.ROSTER, list(dict.fromkeys(spelling[values.folded(name)] for name in names)))
    if repeats := len(names) - len(sheet.players):
        sheet.notes.append(f"{repeats:,} of the rows repeat a name. Each name is one player.")
    return sheet


def _read_scores(table: Table, layout: Layout, rules: Rules, options: Options) -> Sheet:
    reader = LineReader(table, rules, options)
    places = reader.places
    if layout is Layout.PAD:
        lines = pad.read_pad(table, reader)
        lists_games = Field.HAND not in places and bool({Field.GAME, Field.DATE} & set(places))
        by_hand = not (lists_games and pad.each_is_a_game(lines))
    else:
        lines = reader.read_all(table.rows)
        by_hand = pad.holds_hands(lines)
    if by_hand:
        try:
            lines = pad.pad_hands(lines, pad.written_totals(table), options.pad)
        except SheetError as error:
            raise SheetError(*reader.trouble, *error.problems, *(() if reader.trouble else error.questions)) from None
    assembler = Assembler(options.overnight, one_pad=by_hand, exported=Field.SETUP in places)
    matches = assembler.matches(lines)
    if trouble := [*(reader.trouble or assembler.doubts), *assembler.trouble]:
        raise SheetError(*trouble)
    sheet = Sheet(layout, list(dict.fromkeys(name for line in lines for name in line.players)), matches)
    sheet.notes += _remarks(sheet.games, lines)
    return sheet


def _remarks(games: list[SheetGame], lines: list[Line]) -> list[str]:
    remarks = {
        "Unfinished, so left open for more hands: the game from {}.": [g.first.row for g in games if not g.over],
        "Nobody reached the target, so the higher score wins: {}.": [
            game.first.row
            for game in games
            if game.bare and not game.ending and max(game.totals) < game.first.play.rules.target
        ],
        "The scores of an unfinished game are left out: {}.": [
            line.row for line in lines if line.totals and line.ending is Ending.UNFINISHED
        ],
    }
    return [remark.format(_rows(numbers)) for remark, numbers in remarks.items() if numbers]


def _rows(numbers: list[int]) -> str:
    shown = [str(number) for number in numbers[:8]]
    if len(numbers) > len(shown):
        shown.append(f"{len(numbers) - len(shown):,} more")
    return f"row{'s' * (len(numbers) > 1)} {listed(shown)}"
