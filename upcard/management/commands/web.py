import gc
import resource
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from cardroom import clocks
from upcard.web.connections import Worker
from upcard.web.handlers import Application

# Longer than a proxy's (Caddy's is two minutes), or it would send a request down a connection as we close it.
KEEP_ALIVE_SECONDS = 150
OPEN_FILES = 10_240  # A connection is one, and the usual allowance is 256 or 1,024.


class Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, bind: str) -> None:
        self.bind = bind
        super().__init__()

    def load_config(self) -> None:
        for name, value in {
            "bind": self.bind,
            "workers": settings.UPCARD_WEB_PROCESSES,
            "worker_class": Worker,
            "keepalive": KEEP_ALIVE_SECONDS,
            "preload_app": True,
            "post_worker_init": lambda worker: clocks.keep_time(),
            "timeout": 120,
            "graceful_timeout": 5,
            "loglevel": "warning",
            "control_socket_disable": True,
        }.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        # Importing the views before the fork spares each process a slow first request.
        get_resolver().url_patterns  # noqa: B018
        application = Application()
        gc.freeze()  # Or now and then a request waits 60 ms while the collector walks all that was imported.
        return application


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
        Gunicorn(bind).run()
