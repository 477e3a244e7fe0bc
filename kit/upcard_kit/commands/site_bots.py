"""Find the bots and versions on a site that a command line names, and describe them and their matches."""

import json
from argparse import ArgumentParser
from pathlib import PurePath

from upcard_kit.commands.arguments import CommandError, whole_number
from upcard_kit.commands.client import Client, Json

MY_BOT = "your bot's name or id on the site"
an_id = whole_number(1, 10**12 - 1)


def add_version(parser: ArgumentParser) -> None:
    parser.add_argument("--version", type=an_id, metavar="N", help="its version's number (default: the newest)")


def own_bots(client: Client) -> list[Json]:
    if not (bots := [bot for bot in client.each("bots/", mine="true") if not bot["retired"]]):
        raise CommandError("You have no bot on this site. Upload one with `upcard submit`.")
    return bots


def own_bot(client: Client, name: str | None) -> Json:
    """The bot of that name, or of that file's, or the author's only one."""
    bots = own_bots(client)
    if name is None and len(bots) == 1:
        return bots[0]
    if name and (found := _named(bots, name) or _named(bots, PurePath(name).stem)):
        return found
    problem = f"You have no bot called {name}" if name else "Say which bot"
    raise CommandError(f"{problem}. Yours are {', '.join(bot['name'] for bot in bots)}.")


def any_bot(client: Client, name: str) -> Json:
    """A bot that the caller can see, by its name, house:NAME or its id."""
    plain = name.removeprefix("house:")
    bots = list(client.each("bots/", name=plain)) if plain.strip() else []
    if found := _named([bot for bot in bots if bot["house"] == (plain != name)], plain) or _named(bots, name):
        return found
    if name.isascii() and name.isdecimal():
        return client.get(f"bots/{name}/")
    raise CommandError(f"The site shows you no bot called {name}.")


def _named(bots: list[Json], name: str) -> Json | None:
    found = [bot for bot in bots if bot["name"].casefold() == name.casefold()]
    found = [bot for bot in found if not bot["retired"]] or found or [bot for bot in bots if str(bot["id"]) == name]
    if len(found) > 1:
        ids = ", ".join(f"{bot['id']} (by {bot['owner'] or 'a deleted account'})" for bot in found)
        raise CommandError(f"Several bots are called {name}. Give the id of one: {ids}.")
    return found[0] if found else None


def version_of(client: Client, bot: Json, number: int | None, *, ready: bool = False) -> Json:
    """The version of that number, or else the newest, or the newest that is ready."""
    versions = {version["number"]: version for version in client.each("versions/", bot=bot["id"])}
    if number is None:
        usable = [number for number, version in versions.items() if version["status"] == "ready" or not ready]
        if not usable:
            raise CommandError(f"{bot['name']} has no version that is ready.")
        number = max(usable)
    if number not in versions:
        raise CommandError(f"{bot['name']} has no v{number}. Its newest is v{max(versions)}.")
    return versions[number]


def spell_parameters(values: Json) -> str:
    return ",".join(f"{name}={json.dumps(value)}" for name, value in values.items())


def trial_lines(version: Json) -> list[str]:
    """A version's verdict, where it counts, and what keeps it from playing."""
    report = version["validation"] or {"problem": "", "waiting": ""}
    verdict = {"ready": "is ready.", "failed": "failed."}.get(version["status"], "is still waiting.")
    lines = [f"{version['name']} v{version['number']} {verdict}", report["problem"], report["waiting"]]
    names = " and ".join(league["name"] for league in version["counts_in"])
    counts = "It counts" if version["status"] == "ready" else "If it passes, it counts"
    lines.append(f"{counts} in {names}." if names else "It counts in no league or contest.")
    return [line for line in (*lines, *version["obstacles"]) if line]


def match_line(duel: Json) -> str:
    (home, away), (won, lost) = duel["names"], duel["games"]
    state = ", void" if duel["void"] else "" if duel["over"] else ", in play"
    return f"Match {duel['id']}: {home} {won:,}–{lost:,} {away} ({duel['kind']}{state})"
