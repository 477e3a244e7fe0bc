"""The `upcard` command. A bot's author needs no site, so their commands run before Django is imported."""

import os
import sys
from importlib import import_module

WITHOUT_DJANGO = {
    "judge": "upcard.commands.judge",
    "duel": "upcard.commands.duel",
    "verify": "upcard.commands.verify",
    "new_bot": "upcard.commands.new_bot",
    "submit": "upcard.commands.submit",
}


def main() -> int:
    name, *arguments = sys.argv[1:] or ["help"]
    if name in WITHOUT_DJANGO:
        status: int = import_module(WITHOUT_DJANGO[name]).main(arguments)
        return status

    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "upcard.settings")
    execute_from_command_line(["upcard", name, *arguments])
    return 0
