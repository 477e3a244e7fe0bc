"""Show your bots on a site: their versions, which of them plays where, their ranks and their latest matches."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from upcard_kit.commands import client, site_bots
from upcard_kit.commands.arguments import as_text
from upcard_kit.commands.client import Client, Json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("bot", nargs="?", metavar="BOT", help=f"{site_bots.MY_BOT} (default: all)")
    client.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print `bots`, each as the API gives its status")


def run(options: Namespace) -> int:
    site = Client(options)
    bots = [site_bots.own_bot(site, options.bot)] if options.bot else site_bots.own_bots(site)
    found = [site.get(f"bots/{bot['id']}/status/") for bot in bots]
    print(json.dumps({"bots": found}) if options.json else as_text("\n\n".join("\n".join(_lines(b)) for b in found)))
    return 0


def _lines(status: Json) -> Iterator[str]:
    yield from site_bots.trial_lines(status["newest"])
    for version in status["versions"]:
        copied = f"v{version['restored_from']} put back" if version["restored_from"] else ""
        remarks = filter(None, [site_bots.spell_parameters(version["parameters"]), copied, version["note"]])
        start = f"  v{version['number']:<4}{version['status']:9}{version['uploaded_at'][:10]}"
        yield "  ".join([start, *remarks])
    for place in status["leagues"]:
        playing = f"v{place['number']} {'is benched' if place['benched'] else 'plays'}"
        yield f"  {place['name']}: {playing if place['number'] else 'no version plays'}."
        for rung in place["ladders"]:
            rating = f"rated {rung['rating']:.0f} ± {rung['margin']:.0f} after {rung['games']:,} games"
            yield f"    {rung['ladder']}: v{rung['number']} has place {rung['rank']}, {rating}."
    yield from (f"  {site_bots.match_line(duel)}" for duel in status["matches"])
    yield f"  {status['newest']['page']}"
