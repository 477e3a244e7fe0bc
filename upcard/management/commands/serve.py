import os
import signal
import socket
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import ifaddr
from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import connections, transaction

from accounts import administrators
from bots import sample as bot_sample
from league import sample as club_sample
from league.models import League
from upcard.health import database_trouble
from upcard.serve import lockfile, sockets
from upcard.serve.supervisor import Child

STOP_SECONDS = 8


class Command(BaseCommand):
    help = "Bring the database up to date, then run the web server, workers and scheduler until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=sockets.port_number, default=8000, help="default: %(default)s")
        parser.add_argument("--demo", action="store_true", help="add the sample leagues, the first time")
        reach = parser.add_mutually_exclusive_group()
        reach.add_argument(
            "--lan",
            nargs="?",
            const="",
            metavar="ADDRESS",
            help="open the site to the phones on this network, at ADDRESS if the one found is wrong",
        )
        reach.add_argument(
            "--trust-bots", action="store_true", help="run uploaded bots with no sandbox, for your own use"
        )

    def handle(self, *args: Any, port: int, demo: bool, lan: str | None, **options: Any) -> None:
        environment = dict(os.environ)
        if options["trust_bots"]:
            environment["UPCARD_TRUST_BOTS"] = "1"
        if lan is not None:
            if settings.UPCARD_URL:
                raise CommandError("UPCARD_URL already gives the site's address. Unset it to use --lan.")
            environment["UPCARD_URL"] = f"http://{lan or sockets.lan_address(ifaddr.get_adapters())}:{port}"
        trusting = options["trust_bots"] or settings.UPCARD_TRUST_BOTS
        url = environment.get("UPCARD_URL", "").strip().rstrip("/")
        if trusting and url:
            raise CommandError("A site that others can reach cannot run bots without the sandbox.")
        url = url or f"http://{sockets.LOOPBACK}:{port}"
        host = sockets.LOOPBACK if lan is None else sockets.EVERYWHERE

        # Both signals, explicitly: a shell starts a background job with Ctrl-C ignored.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with suppress(KeyboardInterrupt), lockfile.alone(url), sockets.listen(host, port) as listener:
            self.prepare(demo)
            welcome = welcome_text(url, trusting=trusting, on_lan=lan is not None)
            connections.close_all()
            self.supervise(children(listener, environment), port, welcome)

    def say(self, text: str) -> None:
        self.stdout.write(text)
        self.stdout.flush()

    def prepare(self, demo: bool) -> None:
        if trouble := database_trouble():
            raise CommandError(f"The database cannot be reached: {trouble}\nCheck DATABASE_URL.")
        self.say(f"Starting, with the data in {settings.UPCARD_DATA}")
        call_command("migrate", interactive=False, verbosity=0)
        made = settings.UPCARD_DATA / "samples-made"
        if demo and not made.exists() and not League.objects.exists():
            self.say("Making the sample leagues")
            with transaction.atomic():
                club_sample.create()
                bot_sample.create()
            made.touch()

    def supervise(self, children: list[Child], port: int, welcome: str) -> None:
        started: list[Child] = []
        try:
            for child in children:
                child.start()
                started.append(child)
            while not answers(port):
                if not children[0].running:
                    raise CommandError("The web server did not start. Its reason is above.")
            self.say(welcome)
            while True:
                time.sleep(0.25)
                for child in children:
                    child.revive()
        finally:
            self.stop(started)

    def stop(self, children: list[Child]) -> None:
        """Let work in hand finish, up to a deadline. A match that is cut short is played again."""
        deadline = time.monotonic() + STOP_SECONDS
        with suppress(KeyboardInterrupt):
            for child in children:
                child.ask_to_stop()
            self.say("\nStopping. Press Ctrl-C again to stop at once.")
            while any(child.running for child in children) and time.monotonic() < deadline:
                time.sleep(0.05)
        for child in children:
            child.kill()


def children(listener: socket.socket, environment: dict[str, str]) -> list[Child]:
    upcard = [sys.executable, "-m", "upcard"]
    return [
        Child("web", [*upcard, "web", f"--bind=fd://{listener.fileno()}"], environment, [listener.fileno()]),
        Child("chores", [*upcard, "worker", "chores"], environment),
        Child("matches", [*upcard, "worker", "matches"], environment),
        Child("scheduler", [*upcard, "scheduler"], environment),
    ]


def answers(port: int) -> bool:
    connection = HTTPConnection(sockets.LOOPBACK, port, timeout=5)
    try:
        connection.request("GET", "/healthz")
        connection.getresponse().read()
    except OSError:
        return False
    finally:
        connection.close()
    return True


def welcome_text(url: str, *, trusting: bool, on_lan: bool) -> str:
    lines = ["", f"Upcard is at {url}/"]
    if on_lan:
        lines.append("Anyone on this network can reach it, by plain HTTP.")
    if trusting:
        lines.append("The sandbox is OFF: an uploaded bot can do anything that you can.")
    if not administrators.exist():
        lines += ["", "Make the first administrator's account here:", f"  {url}{administrators.setup_path()}"]
        lines.append(f"`{command_name()} admin_link` prints that link again.")
    return "\n".join([*lines, "", "Press Ctrl-C to stop.", ""])


def command_name() -> str:
    """How to run this command again: after `make run`, it is not on the PATH."""
    return sys.argv[0].replace(f"{Path.cwd()}/", "") if sys.argv[0].endswith("/upcard") else "upcard"
