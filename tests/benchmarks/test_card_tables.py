import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.site import CHECKOUT, wait_until


def site_started_by(pid):
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
    rows = (line.split(None, 2) for line in listing.splitlines())
    return next((int(child) for child, parent, command in rows if int(parent) == pid and " serve " in command), None)


@pytest.mark.slow
def test_sigterm_stops_the_benchmarks_site_and_removes_its_folder(tmp_path):
    command = [sys.executable, "-m", "benchmarks.card_tables", "embedded", "events", "1", "60"]
    with subprocess.Popen(command, cwd=CHECKOUT, env=os.environ | {"TMPDIR": str(tmp_path)}) as benchmark:
        try:
            wait_until(lambda: any("Ctrl-C" in log.read_text() for log in tmp_path.glob("*/serve-1.log")), 120)
            site = site_started_by(benchmark.pid)
        finally:
            benchmark.terminate()
    assert site
    if orphaned := Path(f"/proc/{site}").exists():
        os.kill(site, signal.SIGTERM)
    assert not orphaned
    assert not list(tmp_path.glob("upcard-bench-*"))
