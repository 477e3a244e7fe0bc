import os
from typing import Any

from django.core.management import BaseCommand

from upcard.celery import app


class Command(BaseCommand):
    help = "Run the scheduler alone, which wakes the sweeps. A site needs one; a second does no harm."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        app.start(["--quiet", "beat"])
