from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from backups import league_files
from cardroom import interruptions
from core.commands import atomic_write, migrate_if_needed
from league.management.arguments import require_league


class Command(BaseCommand):
    help = "Write a whole league to one file, which `upcard load_league` loads on another installation."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("league", metavar="NAME")
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, league: str, file: Path, **options: Any) -> None:
        migrate_if_needed()
        found = require_league(league)
        for fixture in interruptions.unfinished(found):
            self.stdout.write(f"{fixture}, in {fixture.event}, is in play online: the file leaves it unfinished.")
        with atomic_write(file) as draft:
            league_files.export_league(found, draft)
        self.stdout.write(f"Wrote {found} to {file}.")
