"""A PostgreSQL, a Redis and a Caddy of our own, on loopback."""

import os
import pwd
import shutil
import socket
import subprocess
from pathlib import Path

from tests.support.site import free_port, wait_until


def postgres_programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: int(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    return Path(initdb).parent if initdb else None


def installed():
    return bool(postgres_programs() and shutil.which("redis-server"))


class Postgres:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://upcard@127.0.0.1:{self.port}/postgres"
        self.user = pwd.getpwnam("postgres").pw_uid if os.geteuid() == 0 else None  # It refuses to run as root.
        folder.mkdir(mode=0o700, exist_ok=True)
        for path in [folder, *folder.rglob("*")] if self.user else []:
            os.chown(path, self.user, -1)
        if not any(folder.iterdir()):
            self._run("initdb", "--username=upcard", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")

    def _run(self, program, *arguments, check=True):
        command = [postgres_programs() / program, "-D", self.folder, *arguments]
        subprocess.run(command, cwd="/", user=self.user, check=check, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200"
        self._run("pg_ctl", "start", "--wait", "--log", os.devnull, "--options", options)

    def stop(self, mode="fast"):
        if (self.folder / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--wait", "--mode", mode, check=False)


class Server:
    """A process that listens on a port."""

    port = process = None

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Redis(Server):
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(self.answers)


class Caddy(Server):
    """A proxy in front of a site, as deploy/install sets one up, but with no TLS."""

    def __init__(self, folder, site_port):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        folder.mkdir()
        site = f"{self.url} {{\nbind 127.0.0.1\nreverse_proxy 127.0.0.1:{site_port}\n}}\n"
        (folder / "Caddyfile").write_text("{\nadmin off\nauto_https off\n}\n" + site)

    def start(self):
        options = {"cwd": self.folder, "env": {"HOME": self.folder}, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([shutil.which("caddy"), "run"], **options)
        wait_until(self.answers)
