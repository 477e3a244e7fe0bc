from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from accounts.models import User
from backups import league_files
from sheets.management.sites import migrate_if_needed, refusing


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
        with refusing(file), file.open("rb") as source:
            if not again and (twin := league_files.twin_of(source)):
                raise CommandError(f"{league_files.warning(twin)} To load it all the same, add --again.")
            league = league_files.load_league(source, user)
        self.stdout.write(f"Loaded {league}, at {league.get_absolute_url()}")
