import gc
import os
import warnings
from typing import Any

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core.management import BaseCommand, CommandParser
from django.db import connections

from jobs.presence import SPARE_PROCESSES
from upcard.celery import app


class Command(BaseCommand):
    help = "Run a Celery worker alone. A site needs one for matches and one for chores."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queue", choices=["matches", "chores"], help="matches: whatever runs a bot")
        parser.add_argument("--processes", type=int, help="how many tasks to run at once")

    def handle(self, *args: Any, queue: str, processes: int | None, **options: Any) -> None:
        usual = settings.UPCARD_MATCH_PROCESSES if queue == "matches" else settings.UPCARD_CHORE_PROCESSES
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        warnings.simplefilter("ignore", SecurityWarning)  # About root, which `upcard doctor` reports.
        processes = processes or usual
        if queue == "matches":
            processes += SPARE_PROCESSES
        os.nice(5)  # On a machine that also serves pages, people come before bots and ratings.
        connections.close_all()
        gc.freeze()
        app.start(
            [
                "--quiet",
                "worker",
                f"--queues={queue}",
                f"--concurrency={processes}",
                f"--hostname={queue}-{os.getpid()}@%h",
                "--without-gossip",
                "--without-heartbeat",
                "--without-mingle",
            ]
        )
