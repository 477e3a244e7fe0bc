"""Ask a site for an unrated match, or with no opponent for a test against your last version, and wait for it."""

import json
import sys
import time
from argparse import ArgumentParser, Namespace

from upcard_kit.commands import client, progress, site_bots
from upcard_kit.commands.arguments import as_text, percent, whole_number
from upcard_kit.commands.client import Client, Json
from upcard_kit.gin.rules import PRESETS

GAMES = 100
_VERDICTS = {
    "better": "{} is better than {}.",
    "worse": "{} is worse than {}.",
    "level": "{} and {} are level.",
    "undecided": "{} and {} are too close to call.",
}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("bot", metavar="BOT", help=site_bots.MY_BOT)
    add("opponent", nargs="?", metavar="OPPONENT", help="a bot's name or id, or house:NAME. Its newest version plays")
    site_bots.add_version(parser)
    add("--games", type=whole_number(2, 10**8), help=f"20, 100, 500 or 2000 (default: {GAMES})")
    add("--rules", choices=PRESETS, metavar="NAME", help=f"{', '.join(PRESETS)} (default: classic)")
    add("--margin", type=percent, metavar="PERCENT", help="a test's least difference from 50%% (default: 3)")
    add("--error", type=percent, metavar="PERCENT", help="how often a test may be wrong (default: 5)")
    client.add_arguments(parser)
    add("--wait", type=whole_number(0, 86400), default=3600, metavar="SECONDS", help="default: %(default)s")
    add("--json", action="store_true", help="print the match as the API gives it")


def run(options: Namespace) -> int:
    site = Client(options)
    duel = site.post("duels/", _request(site, options))
    print(as_text(f"{' against '.join(duel['names'])}: {duel['page']}"), file=sys.stderr)
    show, deadline = progress.as_lines(duel["length"], "games", delay=2), time.monotonic() + options.wait
    while not duel["over"] and time.monotonic() < deadline:
        time.sleep(1)
        duel = site.get(f"duels/{duel['id']}/")
        show(sum(duel["games"]))
    print(json.dumps(duel) if options.json else as_text(_in_words(duel)))
    return 1 if duel["void"] else 0 if duel["over"] else 3


def _request(site: Client, options: Namespace) -> Json:
    mine = site_bots.version_of(site, site_bots.own_bot(site, options.bot), options.version, ready=True)
    fields = {"version": mine["id"], "games": options.games, "rules": options.rules}
    fields |= {name: round(100 * share, 6) for name in ("margin", "error") if (share := getattr(options, name))}
    if options.opponent:
        opponent = site_bots.any_bot(site, options.opponent)
        fields["opponent"] = site_bots.version_of(site, opponent, None, ready=True)["id"]
    return {name: value for name, value in fields.items() if value is not None}


def _in_words(duel: Json) -> str:
    lines = [site_bots.match_line(duel)]
    if not duel["over"]:
        lines.append("It plays on at the site. `upcard status` shows its result.")
    elif not duel["void"]:
        for label, key in (("Win rate", "win_rate"), ("Less the luck", "corrected_win_rate")):
            if rate := duel[key]:
                lines.append(f"  {label:15}{rate['value']:6.1%}   95% interval {rate['low']:.1%} to {rate['high']:.1%}")
        rate = duel["corrected_win_rate"] or duel["win_rate"]
        verdict = "better" if rate["low"] > 0.5 else "worse" if rate["high"] < 0.5 else "undecided"
        lines.append(_VERDICTS[duel["test"]["verdict"] if duel["test"] else verdict].format(*duel["names"]))
        lines.append(f"`upcard logs --match {duel['id']}` shows your bot's log and any faults.")
    return "\n".join(lines)
