"""deploy/install and what it installs, on a private view of this machine's files. It downloads packages.

apt-get and systemctl are stand-ins. systemd checks the units, and the drill runs their commands.
"""

import configparser
import os
import re
import shlex
import shutil
import ssl
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from http.client import HTTPSConnection
from pathlib import Path

import pytest

from drills import servers
from tests.support.site import CHECKOUT, free_port, wait_until

# Whatever is written under these goes to a file system in memory, which ends with the last process that sees it.
PRIVATE_VIEW = """
set -e
mount -t tmpfs drill "$1"
for folder in /etc /opt /usr/local /var/lib /var/log; do
    mkdir -p "$1$folder/upper" "$1$folder/work"
    mount -t overlay drill -o "lowerdir=$folder,upperdir=$1$folder/upper,workdir=$1$folder/work" "$folder"
done
mkdir "$1/bin" /opt/upcard
printf '#!/bin/sh\necho "$@"\n' | tee "$1/bin/apt-get" >"$1/bin/systemctl"
chmod +x "$1"/bin/*
git ls-files -z | tar --null --files-from - -c | tar -x -C /opt/upcard
echo '# No other site.' >/etc/caddy/Caddyfile
echo ready
read _
"""
LOCAL_CADDY = """{
    admin off
    default_bind 127.0.0.1
    https_port %d
    auto_https disable_redirects
    local_certs
    skip_install_trust
    storage file_system /var/lib/drill-caddy
}
"""
SENDER = "Tuesday's $Club <gin@example.org>"


class Machine(ExitStack):
    def __init__(self):
        super().__init__()
        self.scratch = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.scratch.chmod(0o755)
        (layers := self.scratch / "layers").mkdir()
        command = ["unshare", "--mount", "sh", "-c", PRIVATE_VIEW, "sh", layers]
        self.holder = subprocess.Popen(command, cwd=CHECKOUT, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.enter_context(self.holder)
        assert self.holder.stdout.readline() == b"ready\n"
        self.env = os.environ | {"PATH": f"{layers}/bin:/usr/local/bin:/usr/sbin:/usr/bin", "HOME": "/root"}

    def file(self, path):
        return Path(f"/proc/{self.holder.pid}/root{path}")

    def start(self, *command, **options):
        process = subprocess.Popen(
            ["nsenter", f"--mount=/proc/{self.holder.pid}/ns/mnt", *command], env=self.env, **options
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def run(self, *command, status=0):
        process = self.start(*command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        output = process.communicate(timeout=900)[0]
        assert process.returncode == status, output
        return output

    def command_of(self, unit):
        parser = configparser.ConfigParser(interpolation=None)
        parser.read(self.file(f"/etc/systemd/system/{unit}"))
        user, line = parser["Service"]["User"], parser["Service"]["ExecStart"].replace("$$", "$").replace("%%", "%")
        return ["setpriv", "--reuid", user, "--regid", user, "--init-groups", "--no-new-privs", *shlex.split(line)]


def postgres_with_tls(machine):
    postgres = servers.Postgres(machine.scratch / "postgres")
    certificate = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=drill -keyout server.key -out server.crt"
    subprocess.run(certificate.split(), cwd=postgres.folder, user=postgres.user, check=True, capture_output=True)
    (postgres.folder / "postgresql.auto.conf").write_text("ssl = on\n")
    postgres.start()
    machine.callback(postgres.stop)
    return postgres


@pytest.mark.quick
@pytest.mark.needs("sandbox")
@pytest.mark.skipif(
    os.geteuid() or not (servers.installed() and shutil.which("caddy") and shutil.which("systemd-analyze")),
    reason="needs root, PostgreSQL's server, Caddy and systemd-analyze",
)
def test_the_recipe_serves_by_https_and_backs_up_the_database_that_it_serves():
    with Machine() as machine:
        installed = machine.run("/opt/upcard/deploy/install", "localhost")
        assert "enable --now upcard.service upcard-backup.timer" in installed
        units = [f"/etc/systemd/system/{path.name}" for path in CHECKOUT.glob("deploy/upcard*.*")]
        assert machine.run("systemd-analyze", "verify", *units) == ""
        assert "https://localhost/" in machine.run("upcard", "admin_link")
        machine.run("upcard", "shell", "-c", "from league import leagues; leagues.create_league('Before the move')")
        assert "from the SQLite file /var/lib/upcard/data/" in machine.run("upcard", "backup", "move.zip")

        postgres, settings = postgres_with_tls(machine), machine.file("/etc/upcard.env")
        settings.write_text(
            f"{settings.read_text()}\n# Moved.\nDATABASE_URL={postgres.url}?sslmode=require&connect_timeout=9\r\n"
            f"UPCARD_EMAIL_FROM={SENDER}\nUPCARD_MATCH_PROCESSES = '1'\n"
        )
        machine.env["UPCARD_SIGNUP"] = "root's own setting"
        machine.run("upcard", "restore", "move.zip")
        assert SENDER in machine.run("upcard", "diffsettings")

        port, tls_port = free_port(), free_port()
        settings.write_bytes(settings.read_bytes().replace(b"//localhost", b"//localhost:%d" % tls_port))
        site = machine.start(*machine.command_of("upcard.service"), "--port", str(port))
        caddyfile = machine.file("/etc/caddy/Caddyfile")
        caddyfile.write_text(LOCAL_CADDY % tls_port + caddyfile.read_text().replace(":8000", f":{port}"))
        machine.start("env", "HOME=/var/lib/drill-caddy", "caddy", "run", "--config", "/etc/caddy/Caddyfile")

        def home_page():
            authority = machine.file("/var/lib/drill-caddy/pki/authorities/local/root.crt")
            with suppress(OSError):
                client = HTTPSConnection("localhost", tls_port, context=ssl.create_default_context(cafile=authority))
                client.request("GET", "/")
                return (page := client.getresponse()).status == 200 and page.read().decode()

        assert "Before the move" in wait_until(home_page)
        wait_until(lambda: machine.start("upcard", "doctor").wait() == 0, what="a clean bill of health")
        assert "ok    proxy" in machine.run("upcard", "doctor")
        backed_up = machine.run(*machine.command_of("upcard-backup.service"))
        assert re.search(rf"/var/lib/upcard/backup-\w+.zip from the PostgreSQL .* port {postgres.port}", backed_up)
        site.terminate()
        assert site.wait(30) == 0

        settings.write_text(f"{settings.read_text()}UPCARD_SIGNUP closed\n")
        assert "line 8: write each setting as NAME=value" in machine.run("upcard", "doctor", status=1)
