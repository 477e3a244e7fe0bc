"""A real `upcard serve`, with its web server, workers and scheduler, on the test's own database."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.error import URLError
from urllib.parse import quote, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
UPCARD = (sys.executable, "-m", "upcard")
open_url = build_opener(ProxyHandler({})).open


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=120, what=None):
    """Poll until `condition()` is true, and return what it gave."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what or condition.__name__}."
        time.sleep(0.1)
    return result


def environment(data, **variables):
    """The environment of a command on its own data folder, with none of the developer's settings."""
    ours = ("UPCARD_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return inherited | {"UPCARD_DATA": str(data)} | variables


def upcard(*arguments, env):
    command = [*UPCARD, *map(str, arguments)]
    return subprocess.run(command, env=env, cwd=CHECKOUT, capture_output=True, text=True, timeout=180)


class Site:
    """One `upcard serve`. What it prints is in `output`."""

    def __init__(self, env, log, *flags, port=None, program=UPCARD, cwd=CHECKOUT):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env, self.log = env, log
        command = [*program, "serve", "--port", str(self.port), *flags]
        with log.open("w") as output:
            self.process = subprocess.Popen(
                command, env=env, cwd=cwd, stdout=output, stderr=output, start_new_session=True
            )

    @property
    def output(self):
        return self.log.read_text()

    def answers(self):
        assert self.process.poll() is None, f"upcard serve ended:\n{self.output}"
        with suppress(URLError, OSError), open_url(f"{self.url}/healthz", timeout=5):
            return "Ctrl-C" in self.output
        return False

    def processes(self):
        """The live processes that it started, as {id: command line}. They share its session."""
        listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,stat=,args="], text=True)
        found = {}
        for pid, state, command in (line.split(None, 2) for line in listing.splitlines()):
            with suppress(ProcessLookupError, PermissionError):
                if os.getsid(int(pid)) == self.process.pid and not state.startswith("Z"):
                    found[int(pid)] = command
        return found

    def kill(self):
        self.process.kill()
        self.process.wait()
        wait_until(lambda: not self.processes(), 30, "the site's processes to end")


@pytest.fixture
def start_site(tmp_path):
    """Start sites, by default on a new data folder with no settings, and end them after the test."""
    sites = []

    def start(*flags, env=None, **options):
        env = env or environment(tmp_path / "data", UPCARD_MATCH_PROCESSES="1")
        sites.append(site := Site(env, tmp_path / f"serve-{len(sites)}.log", *flags, **options))
        wait_until(site.answers)
        return site

    yield start
    for site in sites:
        site.kill()
        print(site.output)


@pytest.fixture
def site_environment(transactional_db, settings):
    """The environment in which a command shares this test's database, broker and secret key."""
    from celery import current_app
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.recorder import MigrationRecorder

    if not MigrationRecorder(connection).applied_migrations():  # pytest --nomigrations
        migrations, settings.MIGRATION_MODULES = settings.MIGRATION_MODULES, {}
        call_command("migrate", fake=True, verbosity=0)
        settings.MIGRATION_MODULES = migrations
    with current_app.connection_for_write() as broker:
        for queue in ("chores", "matches"):
            broker.default_channel.queue_purge(queue)

    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        database_url = f"sqlite:///{quote(name)}"
    else:
        database_url = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    return environment(
        settings.UPCARD_DATA,
        DJANGO_SETTINGS_MODULE="tests.support.served_settings",
        DATABASE_URL=database_url,
        REDIS_URL=settings.REDIS_URL,
        UPCARD_REDIS_PREFIX=os.environ["UPCARD_REDIS_PREFIX"],
        UPCARD_MATCH_PROCESSES="1",
        UPCARD_WEB_PROCESSES="1",
    )


@pytest.fixture
def served(site_environment, start_site):
    """A running site at `served.url`. The test's own queries see what it sees."""
    return start_site(env=site_environment)


@pytest.fixture
def eager_tasks(settings):
    """Run each wake-up's task in this process when its transaction commits."""
    settings.CELERY_TASK_ALWAYS_EAGER = settings.CELERY_TASK_EAGER_PROPAGATES = True


@pytest.fixture(autouse=True)
def fresh_limits():
    from django.conf import settings
    from redis import Redis

    from core import ratelimit

    ratelimit.store().unlink(missing_ok=True)
    if settings.REDIS_URL:
        with Redis.from_url(settings.REDIS_URL) as client:
            for key in client.scan_iter(f"{settings.UPCARD_REDIS_PREFIX}ratelimit:*", count=1000):
                client.delete(key)
