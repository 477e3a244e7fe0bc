"""Find out which runtimes and packages work in this machine's sandbox."""

import functools
import logging
from typing import Any

from celery import signals
from django.conf import settings

from bots.jobs import package_cache
from bots.models import HOUSE
from jobs.models import Queue
from upcard_kit.arena.allowed_packages import allowed_packages
from upcard_kit.arena.runtimes import RUNTIMES
from upcard_kit.arena.sandbox import probe
from upcard_kit.arena.selftest import SelfTests

logger = logging.getLogger(__name__)

_sandbox_works = False


def sandbox_problem() -> str:
    """Empty if uploads can run here. A probe that fails is tried again."""
    global _sandbox_works
    problem = "" if _sandbox_works or settings.UPCARD_TRUST_BOTS else probe.problem() or ""
    _sandbox_works = not problem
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


def runnable(**details: Any) -> list[str]:
    """The runtimes whose bots this worker can play."""
    return [HOUSE, *([] if sandbox_problem() else _working(runtime_problems()))]


def describe(queues: str, **details: Any) -> dict[str, object]:
    """What this worker's row says about running bots."""
    plays = Queue.Name.MATCHES in queues
    problems = runtime_problems() if plays else {}
    packages, broken = (allowed_packages().versions, package_problems()) if plays else ({}, {})
    return {
        "runtimes": _working(problems),
        "runtime_problems": {name: problem for name, problem in problems.items() if problem},
        "packages": {name: version for name, version in packages.items() if name not in broken},
        "package_problems": broken,
        "sandbox_problem": sandbox_problem() if plays else "",
    }


def _working(problems: dict[str, str]) -> list[str]:
    return [name for name, problem in problems.items() if not problem]


@signals.celeryd_after_setup.connect
def _before_the_pool_starts(instance: Any, **details: Any) -> None:
    """Run the self-tests once, and log their failures. The pool's processes inherit the results."""
    if Queue.Name.MATCHES not in instance.app.amqp.queues.consume_from:
        return
    if problem := sandbox_problem():
        logger.error("sandbox.unavailable", extra={"problem": problem})
    for package, problem in package_problems().items():
        logger.error("package.unavailable", extra={"package": package, "problem": problem})
    for runtime, problem in runtime_problems().items():
        if problem:
            logger.error("runtime.unavailable", extra={"runtime": runtime, "problem": problem})
