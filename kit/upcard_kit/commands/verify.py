"""Check a match file: that its deals come from its seed, and that every score replays."""

from argparse import ArgumentParser, Namespace

from upcard_kit.arena.transcripts import Audit, Mismatch
from upcard_kit.commands.arguments import as_text, json_lines
from upcard_kit.gin import hollywood
from upcard_kit.gin.judging import INPUT_ERRORS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a match as JSON Lines, or - for standard input")
    parser.add_argument("--hash", help="the seed's hash, as you noted it before play")


def run(options: Namespace) -> int:
    audit, number = None, 1
    try:
        for number, line in json_lines(options.file):  # noqa: B007 (the error message uses it)
            if isinstance(line, Exception):
                raise line
            if audit is None:
                audit = Audit.begin(line, options.hash)
            else:
                audit.check(line)
        if audit is None:
            raise Mismatch("The file is empty.")
        audit.finish()
    except (Mismatch, *INPUT_ERRORS) as error:
        print(as_text(f"NOT verified. Line {number}: {error}"))
        return 1
    seed = audit.dealer.seed
    dealt = ", on independent deals" if seed.independent else ""
    games = hollywood.GAMES if audit.dealer.hollywood else audit.games
    print(
        f"Verified: {games:,} games ({audit.wins[0]:,} to {audit.wins[1]:,}) and {audit.hands:,} hands{dealt}.\n"
        f"{'The first deals come' if audit.dealer.later else 'Every deal comes'} from the seed whose hash is "
        f"{seed.commitment}, and every score replays."
    )
    for game, hand, later in audit.dealer.later:
        print(f"From hand {hand} of game {game}, the deals come from the seed whose hash is {later.commitment}.")
    if audit.on_trust:
        print(f"Games ended by a forfeit or an organiser, and taken on trust: {', '.join(map(str, audit.on_trust))}.")
    if audit.cut_short:
        print("The last game was not played to its end.")
    if audit.void:
        print("The match is void, so it counts for neither player.")
    return 0
