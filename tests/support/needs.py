"""The `needs` marker: a test is left out, by name, where a system tool is missing. In CI it fails."""

import os
import shutil
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from tests.support.browser import find_chromium

PROVIDER = Path(__file__).parents[2] / ".venv" / "provider"


def sandbox_holds():
    from upcard_kit.arena.sandbox import probe

    return probe.problem() is None


TOOLS = {
    "browser": (find_chromium, "Chromium on PATH"),
    "java": (lambda: shutil.which("java") and shutil.which("javac"), "a JDK, 17 or later"),
    "node": (lambda: shutil.which("node"), "Node.js"),
    "provider": (lambda: (PROVIDER / "made").exists(), "npm, with which `make test` installs oidc-provider"),
    "cc": (lambda: shutil.which("cc"), "a C compiler"),
    "redis-server": (lambda: shutil.which("redis-server"), "Redis's server on PATH"),
    "sandbox": (sandbox_holds, "Linux with Landlock and libseccomp"),
    "postgres": (lambda: os.environ.get("DATABASE_URL", "").startswith("postgres"), "DATABASE_URL"),
    "redis": (lambda: os.environ.get("REDIS_URL"), "REDIS_URL"),
}
# These choose the size of site under test. CI runs the suite at both sizes.
SERVERS = {"postgres", "redis"}


@cache
def present(tool):
    return bool(TOOLS[tool][0]())


def missing(item):
    return [tool for mark in item.iter_markers("needs") for tool in mark.args if not present(tool)]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail any test that would be skipped")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.needs("browser"))
    if config.getoption("no_skips"):
        other_size = [item for item in items if SERVERS.intersection(missing(item))]
        config.hook.pytest_deselected(items=other_size)
        items[:] = [item for item in items if item not in other_size]
    for item in items:
        for tool in missing(item):
            item.add_marker(pytest.mark.skip(reason=f"needs {tool} ({TOOLS[tool][1]})"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips"):
        report.outcome, report.longrepr = "failed", f"No skips are allowed: {report.longrepr}"
    return report


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.items():
        terminalreporter.write_line(f"Left out {count}: {reason.removeprefix('Skipped: ')}", yellow=True)
