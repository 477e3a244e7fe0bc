"""Play two bots against each other on duplicate deals, and say which is better."""

import json
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import get_args

from upcard_kit.arena import blocks, duels, luck_adjustment, transcripts
from upcard_kit.arena.reports import Report
from upcard_kit.arena.statistics import SequentialTest, Verdict
from upcard_kit.commands import matches, progress
from upcard_kit.commands.arguments import CommandError, as_text, percent, whole_number

GAMES, SPRT_GAMES = 200, 20_000


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("a", metavar="A", help=matches.A_BOT)
    add("b", metavar="B", help="the same")
    add("--games", type=whole_number(2, 10**8, even=True), help=f"both legs (default: {GAMES})")
    matches.add_arguments(parser)
    add("--sprt", action="store_true", help=f"stop when the answer is clear, or after {SPRT_GAMES:,} games")
    add("--margin", type=percent, metavar="PERCENT", help="the test's least difference from 50%% (default: 3)")
    add("--error", type=percent, metavar="PERCENT", help="how often the test may be wrong (default: 5)")
    add(
        "--luck",
        choices=get_args(luck_adjustment.When),
        default="auto",
        help="when to give the win rate less the luck of the cards (default: auto, where that saves time)",
    )
    add("--save", type=Path, metavar="FILE", help="write the match as JSON Lines")
    add("--log", action="store_true", help="show all that the bots print")


def run(options: Namespace) -> int:
    bounds = {name: value for name in ("margin", "error") if (value := getattr(options, name))}
    test = SequentialTest(**bounds) if options.sprt or bounds else None
    games = options.games or (SPRT_GAMES if test else GAMES)
    with matches.field_of([options.a, options.b], options) as field:
        print(as_text(f"{options.a} against {options.b}: {'up to ' if test else ''}{games:,} games"), file=sys.stderr)
        report = Report([options.a, options.b], field.terms(0, 1), test)
        _play(options, report, games, field)
    print(json.dumps(report.to_dict()) if options.json else as_text(report.to_text()))
    return 130 if report.interrupted else 0


def _play(options: Namespace, report: Report, games: int, field: matches.Field) -> None:
    with ExitStack() as stack:
        save = stack.enter_context(_saving(options.save, report, field.hashes))
        show = stack.enter_context(progress.of_games(games, in_process=options.in_process))
        played = stack.enter_context(closing(duels.play(report.terms, games, options.block, field.jobs, options.luck)))
        try:
            for block in played:
                report.add(block)
                save(block)
                show(report.tally.games, report.so_far())
                if options.log:
                    print(as_text(report.logs(block)), end="", file=sys.stderr)
                if report.test and report.test.verdict(report.tally) != Verdict.UNDECIDED:
                    break
        except KeyboardInterrupt:
            report.interrupted = True


@contextmanager
def _saving(path: Path | None, report: Report, hashes: list[str]) -> Iterator[Callable[[blocks.PlayedBlock], object]]:
    """Yield a function that saves a block. Games wait in a temporary file, since the heading must count them."""
    if path is None:
        yield lambda block: None
        return
    rules = report.terms.rules
    try:
        opened = path.open("w")
    except OSError as error:
        raise CommandError(f"{path} cannot be written: {error.strerror}.") from None
    with opened as file, tempfile.TemporaryFile("w+") as lines:
        yield lambda block: lines.writelines(
            f"{json.dumps(line)}\n" for game in block.games for line in transcripts.game_lines(game, rules)
        )
        print(
            json.dumps(transcripts.heading(report.names, rules, report.terms.seed, report.tally.games, hashes)),
            file=file,
        )
        lines.seek(0)
        file.writelines(lines)
