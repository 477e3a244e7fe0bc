"""What this worker can run, and its row in the list of workers."""

import functools
import logging
import os
import socket
import threading
import time
from typing import Any

from celery import signals
from django.conf import settings
from django.db import Error, connection
from django.db.models.functions import Now

from bots.jobs import package_cache
from bots.models import HOUSE, Queue, Worker
from jobs import shutdown
from upcard_kit.arena.allowed_packages import allowed_packages
from upcard_kit.arena.runtimes import RUNTIMES
from upcard_kit.arena.sandbox import probe
from upcard_kit.arena.selftest import SelfTests

logger = logging.getLogger(__name__)

REPORT_SECONDS = 20

_name = f"{os.getpid()}@{socket.gethostname()}"
_walls_proved = False


def name() -> str:
    return _name


def sandbox_problem() -> str:
    """Empty if uploads can run here. A probe that fails is tried again."""
    global _walls_proved
    problem = "" if _walls_proved or settings.UPCARD_TRUST_BOTS else probe.problem() or ""
    _walls_proved = not problem
    return problem


def runtime_problems() -> dict[str, str]:
    """For each runtime installed, why its starter does not play here, or nothing. It needs the sandbox to tell."""
    if sandbox_problem():
        return {name: "" for name, runtime in RUNTIMES.items() if runtime.installed()}
    return _proofs(sandboxed=not settings.UPCARD_TRUST_BOTS).problems(package_cache.folder())


def package_problems() -> dict[str, str]:
    """For each package that bots here should be able to import and cannot, why not."""
    if sandbox_problem():
        return {}
    return _proofs(sandboxed=not settings.UPCARD_TRUST_BOTS).package_problems(package_cache.folder())


_proofs = functools.cache(SelfTests)


def runnable() -> list[str]:
    return [HOUSE, *([] if sandbox_problem() else _working(runtime_problems()))]


def report(queues: str, slots: int) -> None:
    plays = Queue.Name.MATCHES in queues
    problems = runtime_problems() if plays else {}
    packages, broken = (allowed_packages().versions, package_problems()) if plays else ({}, {})
    found = {
        "runtimes": _working(problems),
        "runtime_problems": {name: problem for name, problem in problems.items() if problem},
        "packages": {name: version for name, version in packages.items() if name not in broken},
        "package_problems": broken,
        "sandbox_problem": sandbox_problem() if plays else "",
        "seen_at": Now(),
    }
    Worker.objects.update_or_create(name=name(), defaults={"queues": queues, "slots": slots, **found})


def _working(problems: dict[str, str]) -> list[str]:
    return [name for name, problem in problems.items() if not problem]


@signals.celeryd_after_setup.connect
def _before_the_pool_starts(sender: str, instance: Any, **details: Any) -> None:
    """The pool's processes inherit what is proved here."""
    global _name
    _name = sender
    if Queue.Name.MATCHES not in instance.app.amqp.queues.consume_from:
        return
    if problem := sandbox_problem():
        logger.error("sandbox.unavailable", extra={"problem": problem})
    for package, problem in package_problems().items():
        logger.error("package.unavailable", extra={"package": package, "problem": problem})
    for runtime, problem in runtime_problems().items():
        if problem:
            logger.error("runtime.unavailable", extra={"runtime": runtime, "problem": problem})


@signals.worker_ready.connect
def _start_reporting(sender: Any, **details: Any) -> None:
    queues = ",".join(sender.app.amqp.queues.consume_from)
    threading.Thread(target=_keep_reporting, args=(queues, sender.controller.concurrency), daemon=True).start()


def _keep_reporting(queues: str, slots: int) -> None:
    while not shutdown.asked():
        pause = REPORT_SECONDS
        try:
            report(queues, slots)
            package_cache.tidy()
        except (Error, OSError) as error:
            logger.warning("worker.not_reported", extra={"error": str(error)})
            pause = 2
        connection.close()  # A connection must not be open when the pool forks a replacement.
        time.sleep(pause)


@signals.worker_shutdown.connect
def _leave(**details: Any) -> None:
    Worker.objects.filter(name=name()).delete()
