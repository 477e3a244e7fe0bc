"""The site's `upcard` command: the kit's commands, which run before Django is imported, and Django's."""

import gc
import os
import sys

from upcard_kit import cli

SITE_HELP = """\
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
    return cli.main(_run_with_django, SITE_HELP)


def _run_with_django(name: str, arguments: list[str]) -> int:
    gc.set_threshold(10_000)  # At Python's 700, collecting takes a fifth of a start, and of a migration.
    from django.core.management import execute_from_command_line
    from django.db import OperationalError

    from upcard.environment import BadSetting

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "upcard.settings")
    try:
        execute_from_command_line(["upcard", name, *arguments])
    except BadSetting as error:
        print(error, file=sys.stderr)
        return 2
    except OperationalError as error:
        if "--traceback" in arguments:
            raise
        print(f"The database failed: {str(error).strip()}\n`upcard doctor` says how to mend it.", file=sys.stderr)
        return 1
    return 0
