"""Show what your bot printed on a site, and why it faulted: in a version's trial and last match, or in any match."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from upcard_kit.commands import client, site_bots
from upcard_kit.commands.arguments import CommandError, as_text
from upcard_kit.commands.client import Client, Json


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("bot", nargs="?", metavar="BOT", help=f"{site_bots.MY_BOT} (default: your only one)")
    site_bots.add_version(parser)
    add("--match", type=site_bots.an_id, metavar="ID", help="only this match, as `upcard status` numbers it")
    client.add_arguments(parser)
    add("--json", action="store_true", help="print `version`, `match`, `faults` and `logs`")


def run(options: Namespace) -> int:
    site = Client(options)
    version, duel = _find(site, options)
    faults = list(site.each(f"duels/{duel['id']}/faults/")) if duel else []
    logs = site.each(f"duels/{duel['id']}/logs/", page_size=50) if duel else iter(())
    if options.json:
        print(json.dumps({"version": version, "match": duel, "faults": faults, "logs": list(logs)}))
        return 0
    if version:
        printed = (version["validation"] or {}).get("log", "").rstrip() or "It printed nothing in its trial."
        print(as_text("\n".join([*site_bots.trial_lines(version), printed, ""])))
    for line in _match_lines(duel, faults, logs) if duel else ["It has no finished match whose logs are kept."]:
        print(as_text(line))
    return 0


def _find(site: Client, options: Namespace) -> tuple[Json | None, Json | None]:
    if options.match:
        if options.version:
            raise CommandError("A match has its own versions. Give either --match or --version.")
        return None, site.get(f"duels/{options.match}/")
    pk = site_bots.version_of(site, site_bots.own_bot(site, options.bot), options.version)["id"]
    played = [duel for side in ("home", "away") for duel in site.each("duels/", over="true", **{side: pk})]
    kept = (duel for duel in played if not duel["pruned"])
    return site.get(f"versions/{pk}/"), max(kept, key=lambda duel: int(duel["id"]), default=None)


def _match_lines(duel: Json, faults: list[Json], logs: Iterator[Json]) -> Iterator[str]:
    yield site_bots.match_line(duel)
    silent = True
    for log in logs:
        silent = False
        for printed in log["lines"]:
            place = f"{duel['names'][log['seat']]}, game {log['game']}, hand {printed['hand']}"
            yield from (f"[{place}] {line}" for line in printed["text"].splitlines())
    if silent:
        yield "Your bot printed nothing in it."
    yield from (f"{duel['names'][each['seat']]} forfeited game {each['game']}. {each['reason']}" for each in faults)
