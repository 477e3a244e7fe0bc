import resource
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from upcard.web.server import Server

OPEN_FILES = 10_240  # A connection is one, and the usual allowance is 256 or 1,024.


class Command(BaseCommand):
    help = "Run the web server alone. `upcard serve` runs it with everything else."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", help="HOST:PORT (default: %(default)s)")

    def handle(self, *args: Any, bind: str, **options: Any) -> None:
        if settings.UPCARD_TRUST_BOTS and not bind.startswith(("127.0.0.1:", "fd://")):
            raise CommandError("With the sandbox off, the site listens on 127.0.0.1 only.")
        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, min(OPEN_FILES, most)), most))
        Server(bind).run()
