"""Review a saved match: what each player's decisions cost, and what the cards gave."""

import json
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from upcard_kit.arena.match_files import PlayedMatch
from upcard_kit.arena.reports import counted
from upcard_kit.commands import progress, saved_matches
from upcard_kit.commands.arguments import CommandError, as_text
from upcard_kit.commands.contestants import package_of
from upcard_kit.house import HOUSE_BOTS
from upcard_kit.review import EVALUATOR
from upcard_kit.review.games import review_match
from upcard_kit.review.hands import HandReview, summarise
from upcard_kit.review.pytest_files import pytest_file
from upcard_kit.review.reports import report
from upcard_kit.workbench import command_lines
from upcard_kit.workbench.parameters import split_entry, split_parameters

SHOWN = 3
_HOUSE = {f"house:{name}" for name in HOUSE_BOTS}


def add_arguments(parser: ArgumentParser) -> None:
    saved_matches.add_arguments(parser)
    add = parser.add_argument
    add("--json", action="store_true", help="print the review as JSON")
    add("--tests", action="store_true", help="print one player's costliest positions as a file for pytest")
    add("--player", metavar="NAME", help="only this player: a name, 1 or 2 (default for --tests: your bot)")
    add("--bot", metavar="PATH", help="the Python bot that the tests load (default: the one that played)")


def run(options: Namespace) -> int:
    match = saved_matches.read(options)
    seats = [_seat(options.player, match.names)] if options.player else [0, 1]
    if options.tests and not options.json:
        _write_tests(match, seats, options)
        return 0
    games, summaries = len({hand.game for hand in match.hands}), summarise(_reviews(match))
    players = [report(summaries[seat], match.names[seat], match.names[1 - seat]) for seat in seats]
    result = {"evaluator": EVALUATOR, "games": games, "hands": len(match.hands), "players": players}
    print(json.dumps(result) if options.json else as_text("\n".join(_in_words(result))))
    return 0


def _seat(player: str, names: list[str]) -> int:
    for spellings in (names, ["1", "2"], [_short(name) for name in names]):
        if spellings.count(player) == 1:
            return spellings.index(player)
    raise CommandError(f"--player {player} does not name one player. Give 1 for {names[0]}, or 2 for {names[1]}.")


def _short(name: str) -> str:
    """Return "mine" for "bots/mine.py,depth=3", and for a site's "mine v2"."""
    return Path(re.sub(r"^house:| v\d+( .*)?$", "", split_parameters(name)[0])).stem


def _write_tests(match: PlayedMatch, seats: list[int], options: Namespace) -> None:
    found = [_find_bot(name, Path(options.file).parent) for name in match.names]

    def likelihood(seat: int) -> tuple[bool, ...]:
        name = match.names[seat]
        is_house = name.startswith("house:") or (not found[seat] and _short(name) in HOUSE_BOTS)
        return bool(options.bot) and _short(options.bot) == _short(name), not is_house, bool(found[seat])

    seat = max(seats, key=likelihood)
    if not (bot := options.bot or found[seat]):
        raise CommandError(f"There is no Python bot {match.names[seat]} here. Say which one to test with --bot PATH.")
    name = split_parameters(bot)[0]
    if name.startswith(command_lines.PREFIX) or not (name in _HOUSE or package_of(name, None)[1].runtime == "python"):
        raise CommandError(f"Tests can load only a Python bot, which {name} is not. Give one with --bot PATH.")
    summary = summarise(_reviews(match))[seat]
    # Python reads its source as UTF-8, whatever the terminal uses.
    sys.stdout.buffer.write(pytest_file(summary, bot, match.names[1 - seat]).encode())
    other = "" if options.player else f" For {match.names[1 - seat]}, add --player {2 - seat}."
    tests = counted(len(summary.costliest), "test")
    print(as_text(f"{tests} from the mistakes of {match.names[seat]}.{other}"), file=sys.stderr)


def _find_bot(played: str, beside: Path) -> str:
    """Look for a match's player here and beside the match file, and name it as for a duel. Return "" if it is gone."""
    name = split_parameters(played)[0]
    if name.startswith(("house:", command_lines.PREFIX)):
        return played if name in _HOUSE else ""
    spellings = [name, f"{_short(name)}.py"]
    places = (folder / each for each in spellings for folder in (Path(), beside))
    return next((f"{place}{played.removeprefix(name)}" for place in places if split_entry(str(place))[0].exists()), "")


def _reviews(match: PlayedMatch) -> Iterator[HandReview]:
    show = progress.as_lines(len(match.hands), "hands", delay=progress.SECONDS_BETWEEN_LINES)
    for done, review in enumerate(review_match(match), 1):
        show(done)
        yield review


def _in_words(result: dict[str, Any]) -> Iterator[str]:
    size = f"{counted(result['games'], 'game')} and {counted(result['hands'], 'hand')}"
    yield f"{size}. Losses and luck are chances of winning a game."
    for player in result["players"]:
        kinds = sorted(player["loss_by_kind"].items(), key=lambda each: -each[1])
        yield f"\n{player['name']}"
        yield f"  Accuracy     {player['accuracy']:6.1%}   with {counted(player['mistakes'], 'mistake')}"
        yield f"  Loss a hand  {player['loss_a_hand']:6.1%}   " + ", ".join(
            f"{loss:.1%} {kind}" for kind, loss in kinds
        )
        yield f"  Luck a game  {player['luck'] / result['games']:+6.1%}"
        for each in player["costliest"][:SHOWN]:
            where = f"Game {each['game']}, hand {each['hand']}, move {each['move']}"
            yield f"  {where}: {each['played']} cost {each['cost']:.1%}, against {each['best']}.\n    {each['why']}"
