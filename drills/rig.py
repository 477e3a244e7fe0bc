"""One installation, at either size, in a folder of its own."""

import json
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.request import Request

from drills.servers import Postgres, Redis
from tests.support.site import CHECKOUT, Site, environment, free_port, open_url, wait_until

SIZES = ["embedded", "servers"]


class Rig(ExitStack):
    def __init__(self, folder, size, logs=None, **variables):
        super().__init__()
        self.folder, self.logs, self.port, self.starts = folder, logs or folder, free_port(), 0
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = environment(folder / "data", UPCARD_LIMIT_FACTOR="1000", **variables)
        self.postgres = self.redis = None
        folder.chmod(0o755)
        if size == "servers":
            self.postgres, self.redis = Postgres(folder / "postgres"), Redis()
            for server in (self.postgres, self.redis):
                server.start()
                self.callback(server.stop)
            self.env |= {"DATABASE_URL": self.postgres.url, "REDIS_URL": self.redis.url}

    def run(self, function, *arguments):
        """Call "module.function" in a process that has this installation's settings, and give its answer."""
        module = function.rpartition(".")[0]
        code = f"import django, json; django.setup(); import {module}; print(json.dumps({function}(*{arguments!r})))"
        env = {"DJANGO_SETTINGS_MODULE": "upcard.settings", **self.env, "UPCARD_LOG_LEVEL": "warning"}
        return json.loads(subprocess.check_output([sys.executable, "-c", code], env=env, cwd=CHECKOUT))

    def serve(self):
        self.starts += 1
        self.site = Site(self.env, self.logs / f"serve-{self.starts}.log", port=self.port)
        self.callback(self.site.kill)
        wait_until(self.site.answers)

    def api(self, path, body=None, token=None):
        headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {token}"} if token else {})}
        request = Request(f"{self.url}/api/v1/{path}", None if body is None else json.dumps(body).encode(), headers)
        with open_url(request, timeout=90) as response:
            return json.load(response)

    def processes(self, role):
        """The id of the process that `serve` started for a role, and those of its children."""
        pids = [pid for pid, command in self.site.processes().items() if command.endswith(role)]
        parents = {pid: int(Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[1]) for pid in pids}
        [main] = [pid for pid in pids if parents[pid] == self.site.process.pid]
        return main, [pid for pid in pids if parents[pid] == main]

    def bots(self):
        """The processes whose working directory is one of this installation's bots."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                found += [int(process.name)] * (process / "cwd").readlink().is_relative_to(self.folder / "data/bots")
        return found
