"""The `upcard` command of a bot's author. The site's command of the same name adds its own to these."""

import os
import sys
from argparse import ArgumentParser
from bdb import BdbQuit
from collections.abc import Callable
from importlib import import_module

from upcard_kit.commands.arguments import CommandError, as_text
from upcard_kit.gin.rules import RulesError
from upcard_kit.version import VERSION

COMMANDS = {
    "new_bot": "write a starter bot",
    "duel": "play two bots and say which is better",
    "gauntlet": "play several bots and rank them",
    "tune": "search for the best values of a bot's parameters",
    "replay": "look through a saved match in a browser",
    "review": "say what each decision in a saved match cost",
    "export": "write saved matches' hands or decisions as a table",
    "submit": "upload a bot to a site",
    "status": "show your bots' versions, places and matches on a site",
    "logs": "show what your bot printed on a site, and why it faulted",
    "challenge": "ask a site for an unrated match or a version test",
    "download": "fetch a league's or a bot's finished matches",
    "judge": "score hands given as JSON Lines",
    "verify": "check a match's deals and scores",
}


def _not_in_the_kit(name: str, arguments: list[str]) -> int:
    message = (
        f"upcard: the kit has no command {name[:80]!r}. It has {', '.join(COMMANDS)}. "
        "A site's commands, such as serve, come with the whole of Upcard."
    )
    print(as_text(message), file=sys.stderr)
    return 2


def main(
    other: Callable[[str, list[str]], int] = _not_in_the_kit, more_help: str = "`upcard COMMAND --help` describes one."
) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # On networks so small, more threads only burn time.
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print("Upcard keeps Gin Rummy leagues for people and for bots.\n\nFor a bot's author:")
        print(*(f"  {command:15}{purpose}" for command, purpose in COMMANDS.items()), "", more_help, sep="\n")
        return 0
    if name in ("--version", "version"):
        print(VERSION)
        return 0
    if name.replace("-", "_") in COMMANDS:
        return _run(name.replace("-", "_"), arguments)
    return other(name, arguments)


def _run(name: str, arguments: list[str]) -> int:
    command = import_module(f"upcard_kit.commands.{name}")
    parser = ArgumentParser(f"upcard {name}", description=command.__doc__)
    command.add_arguments(parser)
    try:
        status: int = command.run(parser.parse_args(arguments))
        sys.stdout.flush()
    except (CommandError, RulesError) as error:
        print(as_text(f"upcard {name}: {error}"), file=sys.stderr)
        return 2
    except BrokenPipeError:  # Whoever was reading, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (KeyboardInterrupt, BdbQuit):  # The second is `q` at a breakpoint.
        return 130
    return status
