"""What the commands that play matches share: their options and their bots."""

import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path

from upcard_kit.arena import blocks, installer
from upcard_kit.arena.allowed_packages import allowed_packages
from upcard_kit.arena.cores import cores
from upcard_kit.arena.crashes import naming_new_imports
from upcard_kit.arena.faults import PackageError, PlatformFault
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.packaging import requirements
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.sandbox import probe
from upcard_kit.bot import BotError
from upcard_kit.commands.arguments import CommandError, add_rules, as_text, rules_from, whole_number
from upcard_kit.commands.contestants import package_of
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import HOUSE_BOTS, UnknownHouseBot, house_bot
from upcard_kit.workbench import command_lines
from upcard_kit.workbench.duels import in_process
from upcard_kit.workbench.parameters import check_parameters, split_entry, split_parameters

A_BOT = (
    f'a file, folder or zip, house:NAME ({", ".join(HOUSE_BOTS)}), or with --no-sandbox cmd:"A COMMAND LINE". '
    "Where a path holds several bots, write PATH:NAME. Add ,KEY=VALUE to set a parameter"
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", metavar="S", help="any text. The same seed gives the same games, unless a bot has its own randomness")
    deals = parser.add_mutually_exclusive_group()
    deals.add_argument(
        "--independent-deals", action="store_true", help="deal every game afresh (the default in a gauntlet)"
    )
    deals.add_argument(
        "--duplicate-deals",
        action="store_false",
        dest="independent_deals",
        help="play each deal twice, with the seats swapped (the default elsewhere)",
    )
    add_rules(parser)
    add("--jobs", type=whole_number(0, 1024), nargs="?", const=0, default=0, help="default: every core")
    add("--json", action="store_true", help="print the result as JSON")
    add("--framework", type=Path, metavar="PATH", help="the EAAI framework, for an entry that lacks it")
    add("--block", type=whole_number(2, 1000, even=True), default=blocks.BLOCK_GAMES, help="games in a block")
    add("--cpu-seconds", type=whole_number(1, 3600), default=Limits.cpu_seconds, help="each bot's, a game")
    add("--memory-mb", type=whole_number(64, 65536), default=Limits.memory_mb, help="each bot's")
    add(
        "--no-sandbox",
        action="store_true",
        help="run the bots with your own rights and packages: only if you trust them",
    )
    add("--in-process", action="store_true", help="run Python bots in this process, with no limits, for a debugger")


@dataclass(frozen=True)
class Field:
    """The bots of a command, ready to play, and the terms that all their matches share."""

    contestants: list[Contestant]
    rules: Rules
    seed: Seed
    limits: Limits
    jobs: int
    hashes: list[str]
    """Of each bot's file, or its folder as a zip. Empty for a bot that has neither."""

    def terms(self, a: int, b: int) -> Terms:
        return Terms((self.contestants[a], self.contestants[b]), self.rules, self.seed, self.limits)


@contextmanager
def field_of(names: Sequence[str], options: Namespace) -> Iterator[Field]:
    printing = redirect_stdout(sys.stderr if options.json else sys.stdout)  # A bot's print() must not spoil the JSON.
    try:
        with tempfile.TemporaryDirectory(prefix="upcard-duel-") as scratch, printing, naming_new_imports():
            field = _field([split_parameters(name) for name in names], options, Path(scratch))
            for name, bot in zip(names, field.contestants, strict=True):
                try:
                    check_parameters(bot, field.rules, field.limits)
                except BotError as error:
                    raise CommandError(f"{name}: {error}") from None
            yield field
    except (PackageError, PlatformFault, UnknownHouseBot, BotError) as error:
        raise CommandError(str(error)) from None


def _field(bots: list[tuple[str, dict[str, object]]], options: Namespace, scratch: Path) -> Field:
    sandboxed = not options.no_sandbox
    paths = dict.fromkeys(name for name, _ in bots if not name.startswith(("house:", command_lines.PREFIX)))
    if sandboxed and (line := next((name for name, _ in bots if name.startswith(command_lines.PREFIX)), None)):
        raise CommandError(f"{line} cannot run in the sandbox. Add --no-sandbox if you trust every bot named.")
    uploads = {name: package_of(name, options.framework) for name in paths}
    packages = {name: package for name, (_, package) in uploads.items()}
    runtimes = {package.runtime for package in packages.values()}
    rules = rules_from(options, PRESETS["eaai" if "eaai" in runtimes else "classic"])
    for runtime in runtimes:
        installer.check_rules(runtime, rules)
    if runtimes - ({"python"} if options.in_process else set()):
        if sys.platform == "win32":
            raise CommandError("On Windows, only Python bots can be played, with --in-process. WSL 2 runs them all.")
        if sandboxed and (problem := probe.problem()):
            raise CommandError(problem)
    for name, each in packages.items() if sandboxed and not options.in_process else ():
        if unmet := each.requirements and requirements.unmet(
            each.requirements, allowed_packages().versions, "the sandbox"
        ):
            way_out = "To offer it a package that you have installed, name that in UPCARD_BOT_PACKAGES."
            print(as_text(f"{name}: {unmet} {way_out} With --no-sandbox, it has them all."), file=sys.stderr)

    def contestant(place: int, name: str, parameters: dict[str, object]) -> Contestant:
        if name.startswith(command_lines.PREFIX):
            found = command_lines.contestant(name)
        elif (package := packages.get(name)) is None:
            house_bot(name := name.removeprefix("house:"))
            found = Contestant(name)
        elif options.in_process:
            found = in_process(split_entry(name)[0], package, scratch / str(place), sandboxed=sandboxed)
        else:
            program = installer.install(package.data, scratch / str(place), sandboxed=sandboxed)
            found = Contestant(replace(program, local=True), sandboxed)
        return replace(found, parameters=parameters)

    seed = Seed.fresh() if options.seed is None else Seed.from_text(options.seed)
    return Field(
        [contestant(place, *bot) for place, bot in enumerate(bots)],
        rules,
        replace(seed, independent=options.independent_deals),
        Limits(cpu_seconds=options.cpu_seconds, memory_mb=options.memory_mb),
        jobs=1 if options.in_process else options.jobs or cores(),
        hashes=[uploads[name][0].sha256 if name in uploads else "" for name, _ in bots],
    )
