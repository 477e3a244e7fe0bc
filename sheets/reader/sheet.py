"""Read a whole file: find its table, then its players and matches."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from sheets.reader import hollywood, hollywood_pad, pad, sides, values
from sheets.reader.assembly import Assembler
from sheets.reader.encodings import describe
from sheets.reader.exceptions import (
    ColumnsError,
    OtherSheetError,
    Question,
    SheetError,
    listed,
    quoted,
    rows_named,
    some,
)
from sheets.reader.fields import Field
from sheets.reader.files import Contents, read_file
from sheets.reader.layouts import Layout, find_layout
from sheets.reader.lines import LineReader
from sheets.reader.options import Options, parse_columns
from sheets.reader.records import Ending, SheetGame, SheetLine, SheetMatch
from sheets.reader.roster import read_roster
from sheets.reader.rounds import number_event_rounds, place_in_rounds
from sheets.reader.rows import Row
from sheets.reader.setup import HOLLYWOOD
from sheets.reader.suggestions import suggest_readings, without_one_column
from sheets.reader.table import SheetTable, find_table
from upcard_kit.gin.rules import Rules

MAX_PLAYERS = 10_000
_ROWS_TRIED = 200
_MOST_OFFERED = 4
_INSTEAD = {Field.PAD_PLAYER, Field.NAME}  # What looks like another game or a table of standings may be one of these.


@dataclass
class Sheet:
    layout: Layout
    players: list[str]
    matches: list[SheetMatch] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What was left out or taken for granted.
    addresses: dict[str, str] = field(default_factory=dict)  # A roster's, by name.

    @property
    def games(self) -> list[SheetGame]:
        return sorted((game for match in self.matches for game in match.scored_games), key=lambda g: g.first.row)


def read_sheet(data: bytes, rules: Rules, options: Options, name: str = "") -> Sheet:
    """Read the file called `name`. Raises `SheetError` with every bad row and open question."""
    contents = read_file(data, options.encoding)
    sheet = read_table(open_table(contents, options, name), rules, options)
    if contents.encoding:
        sheet.notes.append(
            f"The file is not Unicode, and was read as {describe(contents.encoding)}. If these are misspelt, "
            f"name its encoding with --encoding (cp1250, mac-roman, cp1251…): {listed(contents.accented or ['none'])}."
        )
    return sheet


def open_table(contents: Contents, options: Options, name: str) -> SheetTable:
    tab = _choose_tab(contents.tabs, options)
    if not contents.tabs.get(tab):
        raise SheetError("The sheet is empty.")
    table = find_table(contents.tabs[tab], options)
    table.title = f"{name} {tab}"
    others = [quoted(other) for other in contents.tabs if other != tab]
    if others := others + [f"{quoted(other)} (hidden)" for other in contents.hidden_tabs]:
        table.notes.append(f"Only the tab {quoted(tab)} is read, not {some(others)}.")
    return table


def read_table(table: SheetTable, rules: Rules, options: Options) -> Sheet:
    """Read a table. If its columns are in doubt, the `SheetError` asks about them and offers readings."""
    try:
        return _read_as_it_stands(table, rules, options)
    except ColumnsError as error:
        likely = suggest_readings(table.source[:_ROWS_TRIED], options)
        offered = _readable(likely, table, rules, options)
        if isinstance(error, OtherSheetError):
            offered = {key: text for key, text in offered.items() if _INSTEAD & {*parse_columns(key).values()}}
            question = Question("columns", "If it is not that, what does each column hold?", offered)
            raise SheetError(*error.problems, *[question] * bool(offered)) from None
        if not offered:  # Trying the likeliest shows which rows are at fault.
            offered = dict(islice(likely.items(), 1))
        raise SheetError(Question("columns", f"{error} What does each column hold?", offered)) from None
    except SheetError as error:
        all_bad = not error.questions and len({problem.row for problem in error.problems}) >= len(table.rows) > 1
        if all_bad and (offered := _readable(without_one_column(table), table, rules, options)):
            text = "No row can be read. Does a column hold something other than its heading suggests?"
            raise SheetError(*error.problems, Question("columns", text, offered)) from None
        raise


def _readable(readings: Mapping[str, str], table: SheetTable, rules: Rules, options: Options) -> dict[str, str]:
    """Keep the first few readings that find no fault in the top of the sheet."""

    def is_readable(answer: str) -> bool:
        chosen = replace(options, columns=parse_columns(answer))
        try:
            sheet = _read_as_it_stands(find_table(table.source[:_ROWS_TRIED], chosen), rules, chosen)
        except SheetError as error:  # In a longer sheet, a game's other row may be further down.
            return not error.problems or (len(table.source) > _ROWS_TRIED and Layout.SIDES in readings[answer])
        return bool(sheet.players)

    return {answer: readings[answer] for answer in islice(filter(is_readable, readings), _MOST_OFFERED)}


def _read_as_it_stands(table: SheetTable, rules: Rules, options: Options) -> Sheet:
    if not table.rows:
        raise SheetError("The sheet has headings, but no rows below them.")
    if folded := hollywood_pad.fold(table, rules):
        table, options = folded, replace(options, scoring=HOLLYWOOD, pad="hands")
    layout = find_layout(table)
    if layout is Layout.ROSTER:
        people, notes = read_roster(table, options)
        addresses = {name: address for name, address in people.items() if address}
        sheet = Sheet(layout, list(people), notes=notes, addresses=addresses)
    elif layout is Layout.SIDES:
        sheet = replace(_read_scores(sides.join_rows(table), Layout.FINALS, rules, options), layout=layout)
    else:
        sheet = _read_scores(table, layout, rules, options)
    if len(sheet.players) > MAX_PLAYERS:
        raise SheetError(f"A sheet can name at most {MAX_PLAYERS:,} players.")
    sheet.notes += table.notes
    if unused := [str(column) for column in table.columns if column.sample and column.field not in table.used]:
        sheet.notes.append(f"Not used: {listed(unused)}.")
    if table.sections.rows:
        sheet.notes.append(f"Read as the date, week or round of the games below: {rows_named(table.sections.rows)}.")
    for what, rows in (("totals", table.summaries), ("titles, remarks or repeated headings", table.asides)):
        if rows:
            sheet.notes.append(f"Left out as {what}: {rows_named([row.number for row in rows])}.")
    return sheet


def _choose_tab(tabs: dict[str, list[Row]], options: Options) -> str:
    if options.tab and "" not in tabs:
        for name in tabs:
            if values.folded(name.strip()) == values.folded(options.tab.strip()):
                return name
        raise SheetError(f"The workbook has no tab {quoted(options.tab)}. It has {listed(tabs or ['none'])}.")
    if len(tabs) > 1:
        layouts = {name: layout for name, rows in tabs.items() if (layout := _layout_of(rows))}
        if len(layouts) != 1:
            choices = {name: str(layouts.get(name, f"{len(rows):,} rows")) for name, rows in tabs.items()}
            raise SheetError(Question("tab", "The workbook has several tabs. Which is to be imported?", choices))
        return next(iter(layouts))
    return next(iter(tabs), "")


def _layout_of(rows: list[Row]) -> Layout | None:
    try:
        return find_layout(find_table(rows[:200], Options()))
    except SheetError:
        return None


def _read_scores(table: SheetTable, layout: Layout, rules: Rules, options: Options) -> Sheet:
    reader = LineReader(table, layout, rules, options)
    exported = Field.SETUP in reader.indexes
    if layout is Layout.PAD:
        lines = pad.read_pad(table, reader)
        by_hand = not pad.lists_games(table, lines)
        if not by_hand and any(line.winner is not None for line in lines):
            table.used.add(Field.WINNER)
    else:
        lines = reader.read_all(table.rows)
        if not (exported or reader.errors):
            lines = sides.drop_second_listings(table, lines, options.sides)
        by_hand = layout is not Layout.RESULTS and pad.holds_hands(lines)
    if by_hand:
        try:
            lines = pad.pad_hands(lines, pad.written_totals(table), options.pad)
        except SheetError as error:
            raise SheetError(*reader.errors, *error.problems, *(() if reader.errors else error.questions)) from None
    else:
        reader.unplayed += [line.row for line in lines if line.in_doubt]
        lines = [line for line in lines if not line.in_doubt]
    if any(row.cell(reader.indexes.get(Field.EVENT)) for row in table.rows):
        number_event_rounds(lines)
    elif place_in_rounds(lines):
        table.used.add(Field.ROUND)
    titles = " ".join([table.title, *(cell for row in table.asides for cell in row.cells)])
    assembler, matches = hollywood.assemble(
        lines,
        partial(Assembler, options.overnight, one_pad=by_hand, exported=exported),
        options.scoring or ("games" if reader.errors else ""),
        mentioned="hollywood" in titles.lower(),
    )
    if errors := [*(reader.errors or assembler.doubts), *assembler.errors]:
        raise SheetError(*errors)
    sheet = Sheet(layout, list(dict.fromkeys(name for line in lines for name in line.players)), matches)
    sheet.notes += _remarks(sheet.games, lines, reader.unplayed, exported)
    sheet.notes += filter(None, [reader.calendar.note])
    if rows := [match.first.row for match in matches if any(game.columns for game in match.games)]:
        sheet.notes.append(f"Scored as Hollywood, three games at once: the hands from {rows_named(rows)}.")
    people = (name for name in reader.written if not (values.is_bye(name) or values.names_nobody(name)))
    if respelt := [f"{name} as {reader.spelt(name)}" for name in people if reader.spelt(name) != name]:
        sheet.notes.append(f"Read as the same player: {some(respelt)}. If they are two, add an initial to one.")
    return sheet


def _remarks(games: list[SheetGame], lines: list[SheetLine], unplayed: list[int], exported: bool) -> list[str]:
    def ended(ending: Ending) -> list[int]:
        return [] if exported else [line.row for line in lines if line.ending is ending]

    remarks = {
        "Left out as unplayed: {}.": unplayed,
        "Read as a bye, with no score: {}.": ended(Ending.BYE),
        "Read as a forfeit, which gives the winner the target and the other player nothing: {}.": ended(Ending.FORFEIT),
        "With no scores, a result counts in the table and adds no points for or against: {}.": [
            game.first.row for game in games if game.scoreless
        ],
        "Unfinished, so left open for more hands: the game from {}.": list({g.first.row for g in games if not g.over}),
        "Nobody reached the target, so the higher score wins: {}.": [
            game.first.row
            for game in games
            if game.bare and not game.ending and 0 < max(game.totals) < game.first.play.rules.target
        ],
        "The scores of an unfinished game are left out: {}.": [
            line.row for line in lines if line.totals and line.ending is Ending.UNFINISHED
        ],
    }
    return [remark.format(rows_named(numbers)) for remark, numbers in remarks.items() if numbers]
