"""Review a saved match: what each player's decisions cost, and what the cards gave."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from upcard_kit.arena.match_files import PlayedMatch
from upcard_kit.arena.reports import counted
from upcard_kit.commands import progress, saved_matches
from upcard_kit.commands.arguments import as_text
from upcard_kit.review import EVALUATOR
from upcard_kit.review.games import review_match
from upcard_kit.review.hands import HandReview, summarise
from upcard_kit.review.reports import report

SHOWN = 3


def add_arguments(parser: ArgumentParser) -> None:
    saved_matches.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the review as JSON")
    parser.add_argument("--tests", action="store_true", help="print each of the costliest positions as a test")


def run(options: Namespace) -> int:
    match = saved_matches.read(options)
    games = len({hand.game for hand in match.hands})
    players = [report(each, match.names[each.seat], match.names[1 - each.seat]) for each in summarise(_reviews(match))]
    result = {"evaluator": EVALUATOR, "games": games, "hands": len(match.hands), "players": players}
    print(json.dumps(result) if options.json else as_text("\n".join(_in_words(result, options.tests))))
    return 0


def _reviews(match: PlayedMatch) -> Iterator[HandReview]:
    show = progress.as_lines(len(match.hands), "hands", delay=progress.SECONDS_BETWEEN_LINES)
    for done, review in enumerate(review_match(match), 1):
        show(done)
        yield review


def _in_words(result: dict[str, Any], tests: bool) -> Iterator[str]:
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
        for each in player["costliest"][: None if tests else SHOWN]:
            where = f"Game {each['game']}, hand {each['hand']}, move {each['move']}"
            yield f"  {where}: {each['played']} cost {each['cost']:.1%}, against {each['best']}.\n    {each['why']}"
            yield from [f"\n{each['test']}"] if tests else []
