import os
import shutil
import smtplib
import sys
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.core.management import BaseCommand, CommandParser
from django.db import connection
from django.utils import timezone

from accounts import administrators
from core import outbox, smtp
from core.commands import is_migrated
from core.http import public_url
from core.models import Mail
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
LATE_MAIL = timedelta(minutes=10)


class Finding(NamedTuple):
    verdict: str
    subject: str
    words: str


class Command(BaseCommand):
    help = "Check the database, broker, workers, mail, sandbox, runtimes and proxy, and say how to mend each."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--skip-proxy", action="store_true", help="leave the proxy out, as for a worker's health")

    def handle(self, *args: Any, skip_proxy: bool, **options: Any) -> None:
        findings = [*_database(), *_broker(), *_mail(), *_machine()]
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
    yield from _outbox()


def _outbox() -> Iterator[Finding]:
    late = Mail.objects.waiting().filter(queued_at__lt=timezone.now() - LATE_MAIL).order_by("pk")
    if oldest := late.first():
        cause = f"The last error was: {oldest.error}" if oldest.error else "No chores worker has tried them."
        yield Finding(FAIL, "outbox", f"{late.count():,} have waited for over ten minutes. {cause}")
    if last := (failed := Mail.objects.of_last_day().failed()).order_by("pk").last():
        words = f"{failed.count():,} were given up in the last day. See /admin/core/mail/. The last: {last.error}"
        yield Finding(NOTE, "outbox", words)


def _mail() -> Iterator[Finding]:
    if not settings.UPCARD_SENDS_MAIL:
        yield Finding(NOTE, "mail", "The site sends none. To mail notices and password links, set UPCARD_EMAIL_URL.")
        return
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    try:
        smtp.check()
    except smtplib.SMTPSenderRefused as error:
        mend = "Check UPCARD_EMAIL_FROM and UPCARD_EMAIL_URL."
        yield Finding(FAIL, "mail", f"{server} refuses mail from {smtp.sender()}: {outbox.describe(error)}. {mend}")
    except (OSError, ValueError) as error:
        yield Finding(FAIL, "mail", f"{server} cannot be used: {outbox.describe(error)}. Check UPCARD_EMAIL_URL.")
    else:
        yield Finding(OK, "mail", f"{server} takes mail from {smtp.sender()}, greeted as {smtp.site_name()}.")
    if not settings.UPCARD_URL:
        yield Finding(NOTE, "mail", f"Links in mail lead to {public_url(None, '/')}. Set UPCARD_URL to change that.")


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
