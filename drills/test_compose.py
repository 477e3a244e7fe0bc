"""docker-compose.yml's commands, run directly. Nothing here builds the image."""

import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from drills import servers
from drills.rig import Rig
from tests.support.site import CHECKOUT, UPCARD, upcard, wait_until

SERVICES = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"]


@pytest.mark.quick
def test_no_two_services_build_one_tag():
    assert [name for name, service in SERVICES.items() if {"build", "image"} <= service.keys()] == []


@pytest.mark.quick
@pytest.mark.needs("sandbox")
@pytest.mark.skipif(not servers.installed(), reason="needs PostgreSQL's and Redis's servers")
def test_its_services_start_pass_their_health_checks_and_stop():
    with tempfile.TemporaryDirectory() as folder, Rig(Path(folder), "servers") as rig:

        def local(words):
            return [
                word.replace("0.0.0.0:8000", f"127.0.0.1:{rig.port}").replace(":8000", f":{rig.port}") for word in words
            ]

        assert upcard(*SERVICES["migrate"]["command"], env=rig.env).returncode == 0
        started = []
        for name in ("web", "worker", "chores", "scheduler"):
            assert (SERVICES[name]["cap_drop"], SERVICES[name]["user"]) == (["ALL"], "10001")
            started.append(subprocess.Popen([*UPCARD, *local(SERVICES[name]["command"])], env=rig.env, cwd=CHECKOUT))
            rig.callback(started[-1].kill)
        for name, program in (("web", UPCARD[:1]), ("worker", UPCARD)):
            check = [*program, *local(SERVICES[name]["healthcheck"]["test"][2:])]
            wait_until(lambda check=check: subprocess.run(check, env=rig.env, cwd=CHECKOUT).returncode == 0, what=name)
        for process in started:
            process.terminate()
        assert [process.wait(30) for process in started] == [0] * 4
