import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.db import transaction
from rich.console import Console
from rich.table import Table

from core.commands import file_errors, migrate_if_needed
from league.leagues import create_league, delete_league, differences
from league.management.arguments import find_league
from league.models import League
from league.results.effects import at_stake
from league.results.previews import Change, preview
from sheets.importer.comparison import Mark
from sheets.importer.index import LeagueIndex
from sheets.importer.plans import Plan, Undecided, plan_import, remembering
from sheets.importer.writer import import_sheet
from sheets.management.offers import explain, find_offers
from sheets.reader.exceptions import SheetError, listed
from sheets.reader.fields import Field
from sheets.reader.options import ANSWERS, Options
from sheets.reader.rows import MAX_BYTES, tidy
from sheets.reader.sheet import read_sheet
from upcard_kit.gin.rules import PRESETS, Rules, RulesError, preset

_GAMES_SHOWN = 40
_HELP = {
    "season": "the season for games that the sheet puts in none (default: the current one)",
    "event": "the event for games that the sheet puts in none (default: “Imported games”)",
    "header_row": "the number of the row of headings, or 0 if there is none",
    "tab": "which tab of a workbook to read",
    "encoding": "the encoding of a text file that is neither Unicode nor cp1252",
    "date": "the date of games that the sheet does not date (default: today)",
    "year": "the year of the first date that is written without one",
    "dates": "the order of day, month and year in a date such as 03/04/26",
    "pad": "whether a pad's numbers are the points of each hand or running totals",
    "trust": "what to go by when a row's points contradict its deadwood",
    "overnight": "whether a game left unfinished on one date goes on at the next",
    "changed": "what to do with rows that have changed or gone since the sheet was last imported",
    "copy_of": "the numbers of the imports of which this sheet is a later copy, as in 3,4, or none",
    "keep": "the numbers of games that stay though the sheet has changed or lost them, as in 17,18",
    "sides": "whether each game is listed from both players' sides, or from one",
    "scoring": "whether hands score one game after another, or three at once",
    "repeats": "what to make of a game with the players and score of one that is here, but not its date",
    "namesakes": "whether the rows of a roster that repeat a name are several people or one",
}


def pair(text: str) -> tuple[str, str]:
    left, _, right = tidy(text).rpartition("=")
    if not left or not right:
        raise ArgumentTypeError(f"{text!r} needs two sides with = between them")
    return left.strip(), right.strip()


class Command(BaseCommand):
    help = "Import a score sheet or a roster (CSV, TSV, Markdown, xlsx or JSON) into a league, which may be new."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE", help="the sheet, or - for standard input")
        add("--league", required=True, metavar="NAME")
        add("--rules", metavar="NAME", help=f"{listed(PRESETS, 'or')} (default: the league's, or classic)")
        add("--dry-run", action="store_true", help="show what would be imported, and change nothing")
        add("--json", action="store_true")
        fields = ", ".join(Field)
        for flag, metavar, text in (
            ("--set", "KEY=VALUE", "change one of the rules, as in target=150"),
            ("--column", "COLUMN=FIELD", f"what a column (a heading or letter) holds; the rest are unused: {fields}"),
            ("--same", "WRONG=RIGHT", "read one name as another"),
        ):
            add(flag, metavar=metavar, help=text, type=pair, action="append", default=[])
        for name, text in _HELP.items():
            add(f"--{name.replace('_', '-')}", default="", choices=ANSWERS.get(name), help=text)

    def handle(self, *args: Any, **given: Any) -> None:
        data = _read(given["file"])
        migrate_if_needed()
        try:
            league, plan = _run(data, given)
        except (RulesError, ValidationError) as error:
            raise CommandError(" ".join(getattr(error, "messages", [str(error)]))) from error
        except SheetError as error:
            parser = self.create_parser("upcard", "import_sheet")
            offers = find_offers(error, given, parser, lambda tried: _run(data, tried | {"dry_run": True}), len(data))
            if given["json"]:
                problems, questions = map(asdict, error.problems), map(asdict, error.questions)
                report = {"error": explain(error, offers), "problems": [*problems], "questions": [*questions]}
                report["readings"] = [{"meaning": o.meaning, "command": o.command} for o in offers if not o.error]
                changes = _changes(error.plan) if isinstance(error, Undecided) else []
                self.stdout.write(json.dumps(report | {"changes": changes}))
            elif isinstance(error, Undecided):
                self._write(_table(error.plan))
            raise CommandError(f"Nothing was imported.\n{explain(error, offers)}") from error
        if given["dry_run"]:
            plan.warnings += _moves(league, plan)
        if given["json"]:
            self.stdout.write(json.dumps(_report(league, plan, given["dry_run"])))
        else:
            self._show(league, plan, given["dry_run"])

    def _show(self, league: League, plan: Plan, dry_run: bool) -> None:
        lines = [f"Read as {plan.sheet.layout}.", *_table(plan)]
        if plan.new_players:
            lines.append(f"New players: {listed(plan.new_players)}.")
        lines += [f'{a} looks like {b}. If they are one, use --same "{a}={b}".' for a, b in plan.lookalikes]
        lines += [*plan.notes, *plan.warnings]
        if not plan.summary:
            lines.append(f"{league} already has everything in this sheet.")
        else:
            lines.append(f"{'Would add' if dry_run else 'Added'} {plan.summary} to {league}.")
        self._write(lines)

    def _write(self, lines: list[str]) -> None:
        encoding = Console().encoding  # A terminal that cannot show a name must not hide that the import worked.
        self.stdout.write("\n".join(lines).encode(encoding, "replace").decode(encoding))


def _moves(league: League, plan: Plan) -> list[str]:
    """Say how the import would move finished tables and seeded play-offs, by trying it and rolling it back."""
    if not (plan.summary and at_stake(plan.scope)):
        return []
    write = partial(import_sheet, league, plan.sheet, plan.comparison.options, name="", by=None)
    shown = preview(Change(write, plan.scope))
    return shown.notes if shown.weighty else []


def _table(plan: Plan) -> list[str]:
    """Draw the sheet's matches and byes, and say below what the league has in place of those that differ."""
    rows, below = plan.shown(_GAMES_SHOWN), []
    table = Table("Row", "Date", "Players", "Score", "Winner", "Here", box=None, pad_edge=False)
    for each in rows:
        if match := each.row and each.row.match:
            line = match.first
            for game in match.scored_games:
                winner = game.winner_name or ("drawn" if game.over else "unfinished")
                score = "" if game.scoreless else "–".join(map(str, game.totals))
                table.add_row(
                    str(game.first.row), str(line.date or ""), " v ".join(line.players), score, winner, each.mark
                )
            if not match.games:
                table.add_row(str(line.row), str(line.date or ""), " v ".join(line.players), line.ending, "", each.mark)
        if each.stored and each.note:
            below.append(f"{f'Row {match.first.row}: ' if match else ''}{each.note} (game {each.stored.values.id}).")
    console = Console(markup=False, emoji=False, highlight=False)
    with console.capture() as drawn:
        console.print(table)
    more = [f"… and {len(plan.rows) - len(rows):,} more."] if len(plan.rows) > len(rows) else []
    return [drawn.get(), *more, *below, f"Games and byes: {plan.tally}."] if rows else []


def _changes(plan: Plan) -> list[dict[str, Any]]:
    return [
        {
            "status": each.mark,
            "row": each.row and each.row.match.first.row,
            "game": each.stored.values.id,
            "was": str(each.stored.values),
            "removed": each.removes,
        }
        for each in plan.rows
        if each.stored and each.mark is not Mark.KNOWN
    ]


def _read(name: str) -> bytes:
    with file_errors(name), sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _run(data: bytes, given: dict[str, Any]) -> tuple[League, Plan]:
    answers = {name: tidy(given[name]) for name in _HELP}
    options = Options(dict(given["column"]), dict(given["same"]), **answers)
    league = find_league(given["league"])
    base = preset(given["rules"]) if given["rules"] else league.rules if league else Rules()
    rules = base.changed(dict(given["set"]))
    options = remembering(league, options) if league else options
    name = tidy(Path(given["file"]).name)
    sheet = read_sheet(data, rules, options, name)
    if given["dry_run"]:
        with transaction.atomic() if league is None else nullcontext():
            index = LeagueIndex(league or _create(given["league"], base, rules))
            if league is None:
                transaction.set_rollback(True)
        return index.league, plan_import(index, sheet, options)
    with transaction.atomic():
        found = find_league(given["league"])  # Looked for again, now that no other import can be creating it.
        league = found or _create(given["league"], base, rules)
    try:
        return league, import_sheet(league, sheet, options, name=name, by=None)
    except SheetError:
        if not found and not league.players.exists():
            delete_league(league)
        raise


def _create(name: str, base: Rules, rules: Rules) -> League:
    preset = next(preset for preset in PRESETS if PRESETS[preset] == base)
    return create_league(name, preset=preset, house_rules=differences(preset, rules))


def _report(league: League, plan: Plan, dry_run: bool) -> dict[str, Any]:
    return {
        "league": league.name,
        "dry_run": dry_run,
        "layout": plan.sheet.layout.name.lower(),
        "games": [
            {
                "players": game.first.players,
                "totals": game.totals,
                "winner": game.winner_name,
                "date": game.first.date and game.first.date.isoformat(),
                "finished": game.over,
                "new": mark is Mark.NEW,
                "status": mark,
            }
            for game, mark in plan.games
        ],
        "changes": _changes(plan),
        "new_games": plan.new_games,
        "new_players": plan.new_players,
        "lookalikes": plan.lookalikes,
        "notes": [*plan.notes, *plan.warnings],
    }
