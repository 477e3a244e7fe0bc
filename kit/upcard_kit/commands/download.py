"""Fetch a league's or a bot's finished matches from a site. Run it again to get those that are new or missing."""

import json
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from upcard_kit.arena.json_lines import MAX_LINE
from upcard_kit.arena.reports import counted
from upcard_kit.commands import client, progress, site_bots
from upcard_kit.commands.arguments import CommandError, as_text
from upcard_kit.commands.client import Client, Json


class Match(NamedTuple):
    id: int
    address: str
    """Of its duel or its card table, in the API."""
    seed_hash: str
    left_out: bool


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--league", metavar="SLUG", help="a league, as it is named in its address")
    add("--bot", metavar="BOT", help="a bot's name or id, or house:NAME")
    add("--output", "-o", type=Path, default=Path("matches"), metavar="FOLDER", help="default: %(default)s")
    client.add_arguments(parser)


def run(options: Namespace) -> int:
    site = Client(options, needs_token=False)
    finished = _finished(site, options)
    wanted = [match for match in finished if not match.left_out]
    show, fetched = progress.as_lines(len(wanted), "matches"), 0
    try:
        options.output.mkdir(parents=True, exist_ok=True)
        for done, match in enumerate(wanted):
            show(done)
            fetched += _fetch(site, match, options.output / f"match-{match.id}.jsonl")
    except OSError as error:
        raise CommandError(f"{error.filename} cannot be written: {error.strerror}.") from None
    except CommandError as error:
        raise CommandError(f"{error} Run the command again to go on from here.") from None
    there = f" {len(wanted) - fetched:,} had been fetched before." if fetched < len(wanted) else ""
    print(as_text(f"Fetched {counted(fetched, 'match', 'matches')} into {options.output}.{there}"))
    if left_out := len(finished) - len(wanted):
        print(f"Left out, being void or pruned: {counted(left_out, 'match', 'matches')}.")
    return 0


def _finished(site: Client, options: Namespace) -> list[Match]:
    if not (options.league or options.bot):
        raise CommandError("Say whose matches to fetch, with --league SLUG or --bot NAME.")
    filters = {"bot": site_bots.any_bot(site, options.bot)["id"]} if options.bot else {}
    if options.league:
        try:
            league = site.get(f"leagues/{quote(options.league, safe='', errors='replace')}/")
        except CommandError as error:
            raise CommandError(f"The league {options.league} cannot be read. {error}") from None
        if league["kind"] != "bots":
            if options.bot:
                raise CommandError(f"{league['name']} is a league of people, in which no bot plays. Leave out --bot.")
            return _played_online(site, league)
        filters["league"] = league["id"]
    return [
        Match(int(duel["id"]), f"duels/{duel['id']}/", duel["seed_hash"], duel["pruned"] or duel["void"])
        for duel in site.each("duels/", over="true", **filters)
    ]


def _played_online(site: Client, league: Json) -> list[Match]:
    if not (rows := list(site.each("online-matches/", league=league["id"]))):
        raise CommandError(
            f"{league['name']} has no finished match that was played online, and only those have moves. "
            "Export its scores from its pages."
        )
    return [Match(int(row["id"]), f"tables/{row['table']}/", row["seed_hash"], row["void"]) for row in rows]


def _fetch(site: Client, match: Match, path: Path) -> bool:
    """Fetch a match unless it is there. A file has its name only once it is whole."""
    if path.exists():
        heading, whole = _inspect(path)
        if heading.get("seed_hash", match.seed_hash) != match.seed_hash:
            raise CommandError(f"{path} is another site's match. Choose another folder with --output.")
        if whole:
            return False
    unfinished = path.with_suffix(".part")
    unfinished.touch()
    try:
        site.save(f"{match.address}download/", unfinished)
        if not _inspect(unfinished)[1]:
            raise CommandError(f"Match {match.id} did not arrive whole.")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
    return True


def _inspect(path: Path) -> tuple[Json, bool]:
    """Return a file's heading, and whether it ends with the last game that the heading promises."""
    with path.open("rb") as file:
        heading = _parsed(file.readline(MAX_LINE))
        file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_LINE))
        last = _parsed(file.read().rstrip().rpartition(b"\n")[2])
    return heading, heading.get("games") == 0 or ("totals" in last and last.get("game") == heading.get("games"))


def _parsed(line: bytes) -> Json:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
