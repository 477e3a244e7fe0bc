import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import cache
from http.client import HTTPException
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import pytest

from drills import servers
from drills.rig import Rig
from tests.league.pad.phone import JSON, delivery, unsent
from tests.support.site import wait_until
from upcard_kit.gin.scoring import HandFacts

LEASE_SECONDS = 6
COMPARED = ("standings", "games a match", "bots' hands", "faults")


class Scorer(threading.Thread):
    """A player who scans their card, enters a hand every so often, and sends each until it has landed."""

    def __init__(self, rig, ids):
        super().__init__(daemon=True)
        self.acknowledged, self.unexpected, self.enough = [], [], threading.Event()
        self.cookies = CookieJar()
        self.browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        with self.browser.open(rig.url + ids["card"], timeout=90) as page:
            self.pad = page.url

    def run(self):
        seen, last = 0, ""
        while not self.enough.is_set() and len(self.acknowledged) < 900:
            key, scored = f"hand-{len(self.acknowledged)}", 1 + len(self.acknowledged) % 9
            while not (answer := self._send(unsent(key, HandFacts(winner=0, points=scored), seen=seen, after=last))):
                time.sleep(0.2)
            if answer.get("landed") != [key]:
                self.unexpected.append(answer)
                return
            self.acknowledged.append(scored)
            seen, last = answer["seen"], key
            time.sleep(0.3)

    def _send(self, hand):
        token = next(cookie.value for cookie in self.cookies if cookie.name == "csrftoken")
        form = urlencode(delivery(hand) | {"csrfmiddlewaretoken": token}, doseq=True)
        try:
            with self.browser.open(Request(self.pad, form.encode(), JSON), timeout=90) as response:
                return json.load(response)
        except (OSError, HTTPException):
            return None


def scratch(stack):
    return Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="upcard-drill-")))


@contextmanager
def tournament(template, ids, size, small_disk=False, **variables):
    """Start a copy of the template, give it to the drill in mid-play, and then see it through to its end."""
    with ExitStack() as stack:
        folder, logs = scratch(stack), scratch(stack)
        if small_disk:
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=150m", "drill", folder], check=True)
            stack.callback(subprocess.run, ["umount", "--lazy", folder])
        shutil.copytree(template, folder, dirs_exist_ok=True)
        usual = {"UPCARD_LEASE_SECONDS": str(LEASE_SECONDS), "UPCARD_MATCH_PROCESSES": "2", "UPCARD_WEB_PROCESSES": "1"}
        rig = stack.enter_context(Rig(folder, size, logs, **usual | variables))
        stack.callback(lambda: print(*(log.read_text() for log in logs.glob("*.log"))))
        rig.serve()
        rig.ids, rig.scorer = ids, Scorer(rig, ids)
        rig.scorer.start()
        stack.callback(rig.scorer.enough.set)
        wait_until(lambda: rig.api(f"matches/?event={ids['cup']}&over=true")["results"], what="a first result")
        assert not rig.api(f"events/{ids['cup']}/")["finished"]
        yield rig
        wait_until(lambda: finished(rig), 300, "the tournament to end by itself")
        rig.scorer.enough.set()
        rig.scorer.join(120)
        rig.outcome = rig.run("drills.scenario.outcome", ids["cup"], ids["match"])
        assert rig.scorer.unexpected == []
        assert rig.outcome["people's points"] == rig.scorer.acknowledged != []
        rig.site.process.send_signal(signal.SIGINT)
        wait_until(lambda: not rig.site.processes() and not rig.bots(), 30, "every process to end")


def finished(rig):
    try:
        return rig.api(f"events/{rig.ids['cup']}/")["finished"]
    except (OSError, HTTPException):
        return False


@pytest.fixture(scope="session")
def drill():
    """Within `with drill(size) as rig`, do harm. Afterwards the results must be those of an undisturbed run."""
    with ExitStack() as stack:

        @cache
        def undisturbed(size):
            with Rig(template := scratch(stack), size) as rig:
                ids = rig.run("drills.scenario.prepare")
            with tournament(template, ids, size) as rig:
                pass
            assert rig.outcome["games a match"] == [10] * 32
            assert rig.outcome["faults"] == 0
            return template, ids, rig.outcome

        @contextmanager
        def disturbed(size, **options):
            if size == "servers" and not servers.installed():
                pytest.skip("needs PostgreSQL's and Redis's servers")
            if options.get("small_disk") and os.geteuid():
                pytest.skip("needs root, to mount a small file system")
            template, ids, expected = undisturbed(size)
            with tournament(template, ids, size, **options) as rig:
                yield rig
            assert {name: rig.outcome[name] for name in COMPARED} == {name: expected[name] for name in COMPARED}

        yield disturbed
