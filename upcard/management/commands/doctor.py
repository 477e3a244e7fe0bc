import os
import shutil
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.conf import settings
from django.core.management import BaseCommand, CommandParser
from django.db import connection

from accounts import administrators
from core.commands import is_migrated
from jobs import queue
from jobs.models import Queue, Worker
from upcard import proxies
from upcard.health import broker_trouble, database_trouble
from upcard_kit.arena.runtimes import RUNTIMES
from upcard_kit.arena.sandbox import probe
from upcard_kit.arena.selftest import SelfTests

OK, NOTE, FAIL = "ok", "note", "FAIL"
PACKAGES = {"node": "nodejs", "java": "default-jdk-headless", "eaai": "default-jdk-headless"}
LEAST_FREE_MB = 500


class Finding(NamedTuple):
    verdict: str
    subject: str
    words: str


class Command(BaseCommand):
    help = "Check the database, broker, workers, sandbox, runtimes and proxy, and say how to mend each."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--skip-proxy", action="store_true", help="leave the proxy out, as for a worker's health")

    def handle(self, *args: Any, skip_proxy: bool, **options: Any) -> None:
        findings = [*_database(), *_broker(), *_machine()]
        if settings.UPCARD_URL and not skip_proxy:
            findings += _proxy()
        for verdict, subject, words in findings:
            self.stdout.write(f"{verdict:5} {subject:10} {words}")
        if any(finding.verdict == FAIL for finding in findings):
            raise SystemExit(1)


def _database() -> Iterator[Finding]:
    if trouble := database_trouble():
        yield Finding(FAIL, "database", f"{trouble} Start it, or check DATABASE_URL.")
        return
    if not is_migrated():
        yield Finding(FAIL, "database", "Its tables are missing or out of date. Run `upcard migrate`.")
        return
    yield Finding(OK, "database", connection.display_name)
    if not administrators.exist():
        yield Finding(NOTE, "accounts", "There is no administrator. Run `upcard admin_link`.")
    for served in Queue.Name.values:
        workers = Worker.objects.present().serving(served)
        if workers:
            yield Finding(OK, "workers", f"{len(workers)} for {served}, with {Worker.objects.slots(served)} processes")
        else:
            yield Finding(FAIL, "workers", f"None for {served}. Run `upcard serve`, or `upcard worker {served}`.")
        for worker in workers.exclude(sandbox_problem=""):
            yield Finding(FAIL, "workers", f"{worker} cannot run uploads. {worker.sandbox_problem}")
        for worker in workers:
            for name, problem in worker.runtime_problems.items():
                yield Finding(FAIL, "workers", f"{worker} does not offer {RUNTIMES[name].label}. {problem}")
            for name, problem in worker.package_problems.items():
                yield Finding(FAIL, "workers", f"{worker} does not offer {name}. {problem}")
    if stuck := queue.stuck():
        yield Finding(FAIL, "jobs", f"{stuck} are out of attempts. Retry or void them at /admin/bots/worker/.")


def _broker() -> Iterator[Finding]:
    if trouble := broker_trouble():
        yield Finding(FAIL, "broker", f"{trouble} Start Redis, or check REDIS_URL.")
    else:
        yield Finding(OK, "broker", "Redis" if settings.REDIS_URL else "a folder in the data folder")


def _proxy() -> list[Finding]:
    try:
        problems = proxies.problems()
    except proxies.Unreachable as error:
        return [Finding(NOTE, "proxy", f"Not checked, as {settings.UPCARD_URL} cannot be reached from here: {error}.")]
    if not problems:
        return [Finding(OK, "proxy", f"Requests to {settings.UPCARD_URL} arrive with all that the site needs.")]
    advice = Finding(NOTE, "proxy", "deploy/nginx.conf has the right settings, and the manual explains them.")
    return [*(Finding(FAIL, "proxy", problem) for problem in problems), advice]


def _machine() -> Iterator[Finding]:
    problem = probe.problem()
    yield Finding(FAIL if problem else OK, "sandbox", problem or "Every wall held against a test bot.")
    yield from _runtimes(can_play=settings.UPCARD_TRUST_BOTS or not problem)
    if not problem and not os.statvfs(sys.base_prefix).f_flag & (os.ST_NOATIME | os.ST_RDONLY):
        leak = "Bots could leave notes in the runtimes' access times. Mount those read-only or noatime for the workers."
        yield Finding(NOTE, "sandbox", leak)
    free = shutil.disk_usage(settings.UPCARD_DATA).free // 2**20
    mend = "" if free >= LEAST_FREE_MB else " Make room, as with `upcard prune --days 90`."
    yield Finding(FAIL if mend else OK, "disk", f"{free:,} MB are free at {settings.UPCARD_DATA}.{mend}")
    if os.geteuid() == 0:
        yield Finding(NOTE, "user", "This is root. The sandbox holds, but run the site as a user of its own.")
    if settings.DEBUG:
        yield Finding(FAIL, "settings", "UPCARD_DEBUG shows visitors the site's insides. Unset it.")


def _runtimes(can_play: bool) -> Iterator[Finding]:
    proofs = SelfTests(sandboxed=not settings.UPCARD_TRUST_BOTS)
    problems = proofs.problems(settings.UPCARD_DATA) if can_play else {}
    for name, runtime in RUNTIMES.items():
        if not runtime.installed():
            mend = f"`apt install {PACKAGES[name]}`" if name in PACKAGES else "run a worker on Linux"
            yield Finding(NOTE, "runtime", f"{runtime.label} is missing. To offer it, {mend}.")
        elif not can_play:
            yield Finding(NOTE, "runtime", f"{runtime.label} is installed, and cannot be tried without the sandbox.")
        elif problems[name]:
            yield Finding(FAIL, "runtime", f"{runtime.label} is not offered. {problems[name]}")
        else:
            yield Finding(OK, "runtime", runtime.label + ": its starter played a game." * bool(runtime.starter))
    for name, problem in proofs.package_problems(settings.UPCARD_DATA).items() if can_play else ():
        yield Finding(FAIL, "package", f"{name} is not offered. {problem}")
