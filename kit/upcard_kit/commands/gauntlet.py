"""Play several bots on the same deals, all against all or the first against the rest, and rank them."""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from itertools import combinations
from typing import Any

from upcard_kit.arena import duels, fingerprints, likeness
from upcard_kit.arena.ranking import Ranking
from upcard_kit.arena.reports import Report, counted
from upcard_kit.commands import matches, progress
from upcard_kit.commands.arguments import CommandError, as_text, whole_number

GAMES, MOST_BOTS = 200, 200
SECONDS_TO_COMPARE = 60
"""The most for each bot's fingerprint."""


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("bots", nargs="+", metavar="BOT", help=matches.A_BOT)
    add("--first-only", action="store_true", help="play only the first bot against each of the others")
    add("--games", type=whole_number(2, 10**8, even=True), default=GAMES, help=f"for each pair (default: {GAMES})")
    matches.add_arguments(parser)
    parser.set_defaults(independent_deals=True)  # A bot that is ranked could gain by remembering a deal.


def run(options: Namespace) -> int:
    names: list[str] = options.bots
    if not 2 <= len(names) <= MOST_BOTS:
        raise CommandError(f"A gauntlet takes from 2 to {MOST_BOTS} bots, not {len(names)}.")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise CommandError(f"{twice} is named twice.")
    pairs = [pair for pair in combinations(range(len(names)), 2) if pair[0] == 0 or not options.first_only]
    with matches.field_of(names, options) as field:
        print(
            f"{len(names)} bots, {counted(len(pairs), 'match', 'matches')} of {options.games:,} games", file=sys.stderr
        )
        reports = {(a, b): Report([names[a], names[b]], field.terms(a, b), None) for a, b in pairs}
        finished = _play(list(reports.values()), field.jobs, options)
        result = _result(names, reports) | {"alike": _alike(names, field) if finished else [], "seed": field.seed.text}
    print(json.dumps(result) if options.json else as_text(_in_words(result, finished)))
    return 0 if finished else 130


def _play(reports: list[Report], jobs: int, options: Namespace) -> bool:
    with progress.of_games(len(reports) * options.games, in_process=options.in_process) as show:
        try:
            for done, report in enumerate(reports):
                with closing(duels.play(report.terms, options.games, options.block, jobs)) as blocks:
                    for block in blocks:
                        report.add(block)
                        show(done * options.games + report.tally.games, as_text(" against ".join(report.names)))
        except KeyboardInterrupt:
            return False
    return True


def _result(names: list[str], reports: dict[tuple[int, int], Report]) -> dict[str, Any]:
    records = [(a, b, report.tally) for (a, b), report in reports.items()]
    unplayed = [
        (pair[seat], pair[1 - seat], report.unplayed[seat]) for pair, report in reports.items() for seat in (0, 1)
    ]
    standings = Ranking(range(len(names)), records, unplayed).standings
    shares = {(a, b): tally.win_rate.value for a, b, tally in records if tally.games}
    shares |= {(b, a): 1 - share for (a, b), share in shares.items()}
    return {
        "ranking": [
            {
                "bot": names[row.bot],
                "rank": row.rank,
                "rating": row.rating._asdict(),
                "games": row.games,
                "too_close_to_next": row.too_close_to_next,
            }
            for row in standings
        ],
        "crosstable": [[shares.get((row.bot, column.bot)) for column in standings] for row in standings],
        "matches": [report.to_dict() for report in reports.values()],
    }


def _alike(names: list[str], field: matches.Field) -> list[dict[str, Any]]:
    prints: dict[str, fingerprints.Fingerprint] = {}
    shares: dict[tuple[str, str], float | None] = {}
    for name, bot in zip(names, field.contestants, strict=True):
        if not name.startswith("house:"):
            print(as_text(f"Comparing how {name} plays"), file=sys.stderr)
            recording = fingerprints.record(bot, field.rules, field.seed, field.limits, seconds=SECONDS_TO_COMPARE)
            shares |= {(other, name): likeness.between(prints[other], recording.fingerprint) for other in prints}
            shares |= {(name, f"house:{house}"): share for house, share in likeness.with_house(recording).items()}
            prints[name] = recording.fingerprint
    return [{"bots": list(pair), "agreement": share} for pair, share in shares.items() if share]


def _in_words(result: dict[str, Any], finished: bool) -> str:
    ranking = result["ranking"]
    width = max(len(row["bot"]) for row in ranking)
    lines = [] if finished else ["Stopped early. These are the blocks that had finished."]
    lines.append(
        f"{'':5}{'Bot':{width}}  {'Rating':>10}  {'Games':>7}  " + "".join(f"{row['rank']:>5}" for row in ranking)
    )
    for row, shares in zip(ranking, result["crosstable"], strict=True):
        rating, cells = row["rating"], "".join(f"{'·':>5}" if share is None else f"{share:5.0%}" for share in shares)
        lines.append(
            f"{row['rank']:3}{'≈' if row['too_close_to_next'] else ' '} {row['bot']:{width}}  "
            f"{rating['value']:4.0f} ± {rating['high'] - rating['value']:3.0f}  {row['games']:7,}  {cells}"
        )
    lines += ["", "A cell is the share of games that its row won. ≈ is too close to the next to call."]
    for match in result["matches"]:
        for seat, name in enumerate(match["bots"]):
            if fault := next((fault for fault in match["faults"] if fault["bot"] == seat), None):
                lost = f"{counted(match['forfeits'][seat], 'game')} to {match['bots'][1 - seat]}"
                lines.append(f"{name} forfeited {lost}. Game {fault['game']}. {fault['reason']}")
    for pair in result["alike"]:
        lines.append(
            f"{' and '.join(pair['bots'])} play alike: {pair['agreement']:.0%} of the decisions compared are the same."
        )
    return "\n".join([*lines, f"Seed {result['seed']}"])
