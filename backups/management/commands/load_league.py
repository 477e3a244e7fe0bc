from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from accounts.models import User
from backups import league_files
from core.commands import file_errors, migrate_if_needed


class Command(BaseCommand):
    help = "Add a league from a file that another installation exported."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--organiser", metavar="ACCOUNT", help="who is to manage it")
        parser.add_argument("--again", action="store_true", help="load it even though this site has the league already")

    def handle(self, *args: Any, file: Path, organiser: str | None, again: bool, **options: Any) -> None:
        migrate_if_needed()
        user = User.objects.named(organiser) if organiser else None
        if organiser and not user:
            raise CommandError(f"There is no account called {organiser!r}.")
        with file_errors(file), file.open("rb") as source:
            if not again and (duplicate := league_files.find_duplicate(source)):
                warning = league_files.duplicate_warning(duplicate)
                raise CommandError(f"{warning} To load it all the same, add --again.")
            league = league_files.load_league(source, user)
        self.stdout.write(league_files.loaded_in_words(league))
