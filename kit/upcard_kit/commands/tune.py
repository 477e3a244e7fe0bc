"""Search for the best values of a bot's parameters, then check them against its starting values on fresh deals."""

import json
import re
import shlex
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from typing import Any

from upcard_kit.arena import duels
from upcard_kit.arena.reports import counted
from upcard_kit.arena.tuning import CannotPlay, Range, Tuning
from upcard_kit.commands import matches, progress
from upcard_kit.commands.arguments import CommandError, as_text, whole_number
from upcard_kit.commands.site_bots import spell_parameters
from upcard_kit.workbench.parameters import split_parameters

GAMES, MOST_PARAMETERS = 3000, 50
_NUMBER = r"[-+]?(?:[0-9]{1,12}(?:\.[0-9]{1,12})?|\.[0-9]{1,12})(?:[eE][-+]?[0-9]{1,2})?"
_VERDICTS = {
    "better": "They are better than the starting values.",
    "worse": "They are worse than the starting values, so keep those.",
    "undecided": "No gain is shown: the difference could be chance. Keep the starting values, or try more --games.",
    "unconfirmed": "Stopped early, so they are unconfirmed. They may be no better than the starting values.",
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("bot", metavar="BOT", help=matches.A_BOT)
    add("ranges", nargs="+", type=_range, metavar="NAME=LOW..HIGH", help="0..8 is whole numbers, and 0.0..1.0 is any")
    add("--against", default="house:shark", metavar="BOT", help="the opponent (default: %(default)s)")
    add("--games", type=whole_number(20, 10**8), default=GAMES, help=f"in all, with the check (default: {GAMES:,})")
    matches.add_arguments(parser)


def _range(text: str) -> tuple[str, Range]:
    if not (found := re.fullmatch(rf"([A-Za-z]\w*)=({_NUMBER})\.\.({_NUMBER})", text)):
        raise ArgumentTypeError(f"{text[:80]!r} is not a range, such as caution=0..8 or risk=0.0..1.0")
    name, *ends = found.groups()
    low, high = map(int if all(end.lstrip("+-").isdigit() for end in ends) else float, ends)
    if low >= high:
        raise ArgumentTypeError(f"{name} must run from a lower number to a higher one, not from {low} to {high}")
    return name, Range(low, high)


def run(options: Namespace) -> int:
    ranges = dict(options.ranges)
    if len(ranges) < len(options.ranges):
        names = [name for name, _ in options.ranges]
        raise CommandError(f"{max(names, key=names.count)} has two ranges. Give it one.")
    if len(ranges) > MOST_PARAMETERS:
        raise CommandError(f"At most {MOST_PARAMETERS} parameters can be tuned at once, not {len(ranges)}.")
    with matches.field_of([options.bot, options.against], options) as field:
        print(as_text(f"Tuning {options.bot} against {options.against}: {options.games:,} games"), file=sys.stderr)
        tuning = Tuning(field.terms(0, 1), ranges, options.games)
        try:
            _play(tuning, field.jobs, options)
        except CannotPlay as error:
            raise CommandError(f"{(options.bot, options.against)[error.seat]} cannot play. {error}") from None
    result = _result(tuning, options)
    print(json.dumps(result) if options.json else as_text(_in_words(result)))
    return 0 if tuning.finished else 130


def _play(tuning: Tuning, jobs: int, options: Namespace) -> None:
    def report() -> None:
        show(tuning.played, f"{'checking' if tuning.compared.games else 'near'} {spell_parameters(tuning.search.best)}")

    with (
        suppress(KeyboardInterrupt),
        progress.of_games(options.games, in_process=options.in_process) as show,
        duels.pool_of(jobs) as play_all,
    ):
        tuning.run(play_all, jobs, options.block, report)


def _result(tuning: Tuning, options: Namespace) -> dict[str, Any]:
    path, fixed = split_parameters(options.bot)
    confirmation = {
        "games": tuning.compared.games,
        "best": tuning.tuned.win_rate._asdict(),
        "start": tuning.untuned.win_rate._asdict(),
        "gain": tuning.gain._asdict(),
    }
    return {
        "best": tuning.search.best,
        "bot": f"{path},{spell_parameters(fixed | tuning.search.best)}",
        "against": options.against,
        "better": tuning.verdict == "better",
        "verdict": tuning.verdict,
        "confirmation": confirmation if tuning.finished else None,
        "games": tuning.played,
        "forfeits": [tuning.forfeits[0], tuning.forfeits[1]],
        "seed": tuning.terms.seed.text,
    }


def _in_words(result: dict[str, Any]) -> str:
    if not result["games"]:
        return "Stopped before the first games had ended, so nothing was found."
    best = spell_parameters(result["best"]).replace(",", ", ")
    lines = [f"The best values found in {result['games']:,} games are {best}.", ""]
    if check := result["confirmation"]:
        lines.append(f"Against {result['against']}, in the same {check['games']:,} fresh games each:")
        for label, key, sign in (("Best values", "best", ""), ("Starting values", "start", ""), ("Gain", "gain", "+")):
            value, low, high = (f"{share:{sign}.1%}" for share in check[key].values())
            lines.append(f"  {label:16}{value:>7}   95% interval {low} to {high}")
    lines += [f"  {'Seed':16}{result['seed']}", ""]
    for name, count in zip(("The bot", result["against"]), result["forfeits"], strict=True):
        if count:
            lines.append(f"{name} forfeited {counted(count, 'game')} by faults. `upcard duel` shows their reasons.")
    lines.append(_VERDICTS[result["verdict"]])
    if result["better"] and not result["bot"].startswith(("house:", "cmd:")):
        lines.append(f"To upload them: upcard submit {shlex.quote(result['bot'])}")
    return "\n".join(lines)
