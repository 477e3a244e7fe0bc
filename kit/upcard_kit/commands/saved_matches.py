"""The options and input of the commands that read a match file."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator

from upcard_kit.arena import match_files
from upcard_kit.arena.transcripts import Mismatch
from upcard_kit.commands.arguments import CommandError, json_lines

MOST_GAMES = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="MATCH_FILE", help="from `upcard duel --save` or a site, or - for standard input"
    )
    parser.add_argument("--games", type=_games, metavar="N[-M]", help=f"only these (default: the first {MOST_GAMES:,})")


def read(options: Namespace) -> match_files.PlayedMatch:
    def lines() -> Iterator[tuple[int, object]]:
        for number, line in json_lines(options.file):
            if options.games is None and isinstance(line, dict) and line.get("game") == MOST_GAMES + 1:
                print(f"Only the first {MOST_GAMES:,} games are read. Choose others with --games.", file=sys.stderr)
            yield number, line

    try:
        return match_files.read(lines(), options.games or range(1, MOST_GAMES + 1))
    except Mismatch as error:
        raise CommandError(f"{options.file}: {error}") from None


def _games(text: str) -> range:
    found = re.fullmatch(r"([1-9][0-9]{0,8})(?:[-–]([0-9]{1,9}))?", text.strip())
    games = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
    if not 1 <= len(games) <= MOST_GAMES:
        raise ArgumentTypeError(f"must be a game or up to {MOST_GAMES:,} games, as in 7 or 21-40, not {text[:40]!r}")
    return games
