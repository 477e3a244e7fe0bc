"""Upload a bot to a site, wait for its validation, and print the verdict."""

import json
import sys
import time
from argparse import ArgumentParser, Namespace
from pathlib import Path

from upcard_kit.arena.packaging.packages import read_path
from upcard_kit.commands import client, site_bots
from upcard_kit.commands.arguments import CommandError, as_text, whole_number
from upcard_kit.commands.client import Client, Json, Refused
from upcard_kit.commands.contestants import package_of
from upcard_kit.workbench.parameters import split_parameters


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "bot",
        metavar="BOT",
        help="a file, folder or zip. Where it holds several bots, write PATH:NAME. Add ,KEY=VALUE to set a parameter",
    )
    client.add_arguments(parser)
    add("--name", help="the bot's name (default: the file's). The same name makes a new version")
    add("--note", metavar="TEXT", help="what changed in this version. Only its authors see it")
    where = parser.add_mutually_exclusive_group().add_argument
    where("--league", help="a league or contest to enter, as it is named in its address (default: your only contest)")
    where("--no-league", dest="league", action="store_const", const="", help="enter it nowhere new")
    add("--framework", type=Path, metavar="PATH", help="the EAAI framework, for an entry that lacks it")
    add("--wait", type=whole_number(0, 86400), default=300, metavar="SECONDS", help="default: %(default)s")
    add("--json", action="store_true", help="print the version as the API gives it")


def run(options: Namespace) -> int:
    site = Client(options)
    version = _upload(site, options)
    print(as_text(f"Uploaded {version['name']} v{version['number']}. Waiting for its trial."), file=sys.stderr)

    deadline = time.monotonic() + options.wait
    while version["status"] == "pending" and time.monotonic() < deadline:
        time.sleep(0.5)
        version = site.get(f"versions/{version['id']}/")
    if options.json:
        print(json.dumps(version))
        print(as_text("\n".join(site_bots.trial_lines(version))), file=sys.stderr)
    else:
        lines = [*site_bots.trial_lines(version), version["validation"]["log"][-4000:].strip(), version["page"]]
        print(as_text("\n".join(filter(None, lines))))
    return {"ready": 0, "failed": 1}.get(version["status"], 3)


def _upload(site: Client, options: Namespace) -> Json:
    path, parameters = split_parameters(options.bot)
    upload, package = package_of(path, options.framework)
    fields = {
        "name": options.name or Path(upload.name).stem,
        "league": options.league,
        "entry": package.entry or None,
        "note": options.note or None,
        "parameters": json.dumps(parameters) if parameters else None,
    }
    files = {"file": upload} | ({"framework": read_path(options.framework)} if options.framework else {})
    try:
        return site.upload("versions/", fields, files)
    except Refused as refusal:
        if refusal.code == "too_many_bots":
            raise CommandError(f"{refusal} Give the name with --name, or keep this bot out with --no-league.") from None
        raise
