from datetime import timedelta
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from bots import replays


class Command(BaseCommand):
    help = "Delete the replays and logs of old matches between bots. Every score and table stays as it is."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--days", type=int, required=True, help="keep those of the last so many days")

    def handle(self, *args: Any, days: int, **options: Any) -> None:
        if not 0 <= days <= 36_500:
            raise CommandError("--days is a number from 0 to 36,500.")
        self.stdout.write(f"Pruned {replays.prune(timezone.now() - timedelta(days=days)):,} matches.")
