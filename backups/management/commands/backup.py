from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandParser

from backups import site
from core.commands import atomic_write


class Command(BaseCommand):
    help = "Copy the whole site, bots' files and all, to one file. The site can stay up."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with atomic_write(file) as draft:
            site.back_up(draft)
        self.stdout.write(f"Wrote {file.resolve()} from {site.database_name()}.")
        self.stdout.write("It holds password hashes and bots' sources, so keep it private.")
