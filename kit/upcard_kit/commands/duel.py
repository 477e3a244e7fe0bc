"""Play two bots against each other on duplicate deals, and say which is better."""

import json
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from upcard_kit.arena import blocks, duels, installing, transcripts
from upcard_kit.arena.cores import cores
from upcard_kit.arena.faults import PackageError, PlatformFault
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.sandbox import probe
from upcard_kit.arena.statistics import SequentialTest, Verdict
from upcard_kit.commands.arguments import Refusal, add_rules, as_text, rules_from, whole_number
from upcard_kit.commands.contestants import package_of
from upcard_kit.commands.duel_report import Report
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import UnknownHouseBot, house_bot

GAMES, SPRT_GAMES = 200, 20_000


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("a", metavar="A", help="a file, folder or zip, or house:NAME (random, simple, patient, shark)")
    add("b", metavar="B", help="the same. Where a path holds several bots, write PATH:NAME")
    add("--games", type=whole_number(2, 10**8, even=True), help=f"both legs (default: {GAMES})")
    add("--seed", metavar="S", help="any text. The same seed gives the same games")
    add("--independent-deals", action="store_true", help="deal every game afresh, and no deal twice")
    add_rules(parser)
    add("--jobs", type=whole_number(0, 1024), nargs="?", const=0, default=0, help="default: every core")
    add("--json", action="store_true", help="print the result as JSON")
    add("--sprt", action="store_true", help=f"stop when the answer is clear, or after {SPRT_GAMES:,} games")
    add("--save", type=Path, metavar="FILE", help="write the match as JSON Lines")
    add("--log", action="store_true", help="show all that the bots print")
    add("--framework", type=Path, metavar="PATH", help="the EAAI framework, for an entry that lacks it")
    add("--block", type=whole_number(2, 1000, even=True), default=blocks.BLOCK_GAMES, help="games in a block")
    add("--cpu-seconds", type=whole_number(1, 3600), default=Limits.cpu_seconds, help="each bot's, a game")
    add("--memory-mb", type=whole_number(64, 65536), default=Limits.memory_mb, help="each bot's")
    add("--no-sandbox", action="store_true", help="run the bots with your own rights: only if you trust them")


def run(options: Namespace) -> int:
    names = [options.a, options.b]
    games = options.games or (SPRT_GAMES if options.sprt else GAMES)
    try:
        with tempfile.TemporaryDirectory(prefix="upcard-duel-") as scratch:
            terms = _terms(options, names, Path(scratch))
            print(f"{options.a} against {options.b}: {'up to ' * options.sprt}{games:,} games", file=sys.stderr)
            report = Report(names, terms, SequentialTest() if options.sprt else None)
            _play(options, report, games)
    except (PackageError, PlatformFault, UnknownHouseBot) as error:
        raise Refusal(str(error)) from None
    except OSError as error:
        raise Refusal(f"{error.filename or 'A file'} cannot be written: {error.strerror}.") from None
    print(json.dumps(report.to_dict()) if options.json else as_text(report.to_text()))
    return 130 if report.interrupted else 0


def _terms(options: Namespace, names: list[str], scratch: Path) -> Terms:
    sandboxed = not options.no_sandbox
    packages = {name: package_of(name, options.framework)[1] for name in names if not name.startswith("house:")}
    runtimes = {package.runtime for package in packages.values()}
    rules = rules_from(options, PRESETS["eaai" if "eaai" in runtimes else "classic"])
    for runtime in runtimes:
        installing.check_rules(runtime, rules)
    if packages and sandboxed and (problem := probe.problem()):
        raise Refusal(problem)

    def contestant(seat: int) -> Contestant:
        if package := packages.get(names[seat]):
            return Contestant(installing.install(package.data, scratch / str(seat), sandboxed=sandboxed), sandboxed)
        house_bot(name := names[seat].removeprefix("house:"))
        return Contestant(name)

    seed = Seed.fresh() if options.seed is None else Seed.from_text(options.seed)
    limits = Limits(cpu_seconds=options.cpu_seconds, memory_mb=options.memory_mb)
    return Terms((contestant(0), contestant(1)), rules, replace(seed, independent=options.independent_deals), limits)


def _play(options: Namespace, report: Report, games: int) -> None:
    terms = report.terms
    with ExitStack() as stack:
        save = stack.enter_context(_saving(options.save, report))
        show = stack.enter_context(_progress(games))
        try:
            for block in stack.enter_context(closing(duels.play(terms, games, options.block, options.jobs or cores()))):
                report.add(block)
                save(block)
                show(report)
                if options.log:
                    print(as_text(report.logs(block)), end="", file=sys.stderr)
                if report.test and report.test.verdict(report.tally) != Verdict.UNDECIDED:
                    break
        except KeyboardInterrupt:
            report.interrupted = True


@contextmanager
def _saving(path: Path | None, report: Report) -> Iterator[Callable[[blocks.PlayedBlock], object]]:
    """The heading says how many games there were, so they wait in a temporary file until that is known."""
    if path is None:
        yield lambda block: None
        return
    rules = report.terms.rules
    with path.open("w") as file, tempfile.TemporaryFile("w+") as lines:
        yield lambda block: lines.writelines(
            f"{json.dumps(line)}\n" for game in block.games for line in transcripts.game_lines(game, rules)
        )
        print(
            json.dumps(transcripts.heading(report.names, rules, report.terms.seed, report.tally.games)),
            file=file,
        )
        lines.seek(0)
        file.writelines(lines)


@contextmanager
def _progress(games: int) -> Iterator[Callable[[Report], object]]:
    if not sys.stderr.isatty():
        yield lambda report: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as progress:
        task = progress.add_task("Playing", total=games)
        yield lambda report: progress.update(task, completed=report.tally.games, description=report.so_far())
