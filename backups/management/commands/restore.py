from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from backups import site
from core.commands import file_errors


class Command(BaseCommand):
    help = "Load a backup into an empty database, SQLite or PostgreSQL, whichever it came from."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with file_errors(file), file.open("rb") as backup:
            changes = site.restore(backup)
        self.stdout.write(f"Restored {file} into {site.database_name()}.")
        if changes:
            self.stdout.write("\n  ".join(["PostgreSQL cannot hold these values as SQLite did:", *changes]))
