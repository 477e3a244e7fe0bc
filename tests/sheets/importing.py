"""Importing and previewing text, whose lines are set apart by bars."""

from sheets.importer.index import LeagueIndex
from sheets.importer.plans import Undecided, plan_import
from sheets.importer.writer import import_sheet
from sheets.reader.options import Options
from sheets.reader.sheet import read_sheet

FINALS = "Player 1,Player 2,Score 1,Score 2"


def _read(league, text, options):
    return read_sheet(text.replace("|", "\n").encode() if isinstance(text, str) else text, league.rules, options)


def take(league, text, name="sheet.csv", **options):
    return import_sheet(league, _read(league, text, Options(**options)), Options(**options), name=name, by=None)


def preview(league, text, **options):
    try:
        return plan_import(LeagueIndex(league), _read(league, text, Options(**options)), Options(**options))
    except Undecided as undecided:
        return undecided.plan


def marks(league, text, **options):
    """The mark of each game, bye and removed row."""
    rows = preview(league, text, **options).shown(100)
    return " ".join(each.mark for each in rows for _ in (each.row and each.row.match.scored_games) or [each])
