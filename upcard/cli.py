"""The `upcard` command. A bot's author needs no site, so their commands run before Django is imported."""

import os
import sys
from argparse import ArgumentParser
from importlib import import_module

from games.gin.rules import RulesError
from upcard.commands.arguments import Refusal, as_text

WITHOUT_DJANGO = ("judge", "duel", "verify", "new_bot", "submit")

OVERVIEW = """\
Upcard keeps Gin Rummy leagues for people and for bots.

For a bot's author:
  new_bot        write a starter bot
  duel           play two bots and say which is better
  submit         upload a bot to a site
  judge          score hands given as JSON Lines
  verify         check a match's deals and scores

For a site:
  serve          run everything; web, worker and scheduler run its parts
  admin_link     print a link to sign in as an administrator
  doctor         check the installation
  backup         copy the site to one file; restore loads it
  import_sheet   import a score sheet
  export_league  write a league to one file; load_league loads it
  prune          delete old replays and logs
  rebuild        work out every total again

`upcard COMMAND --help` describes one, and `upcard help` lists Django's commands too."""


def main() -> int:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print(OVERVIEW)
        return 0
    if name.replace("-", "_") in WITHOUT_DJANGO:
        return _run_without_django(name.replace("-", "_"), arguments)

    from django.core.management import execute_from_command_line

    from upcard.environment import BadSetting

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "upcard.settings")
    try:
        execute_from_command_line(["upcard", name, *arguments])
    except BadSetting as error:
        print(error, file=sys.stderr)
        return 2
    return 0


def _run_without_django(name: str, arguments: list[str]) -> int:
    command = import_module(f"upcard.commands.{name}")
    parser = ArgumentParser(f"upcard {name}", description=command.__doc__)
    command.add_arguments(parser)
    try:
        status: int = command.run(parser.parse_args(arguments))
        sys.stdout.flush()
    except (Refusal, RulesError) as error:
        print(as_text(f"upcard {name}: {error}"), file=sys.stderr)
        return 2
    except BrokenPipeError:  # Whoever was reading, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return status
