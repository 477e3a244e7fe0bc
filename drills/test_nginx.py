"""The site behind a real nginx: with deploy/nginx.conf, and with nothing but `proxy_pass`."""

import json
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

import pytest

from tests.support.site import CHECKOUT, environment, free_port, upcard, wait_until
from tests.support.web import Web

pytestmark = [pytest.mark.quick, pytest.mark.skipif(not shutil.which("nginx"), reason="needs nginx")]

CERTIFICATE = (
    "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost "
    "-keyout privkey.pem -out fullchain.pem"
)
MAIN = """daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    %s
}"""


class ProxiedSite(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.port = folder, free_port()
        self.url = f"https://localhost:{self.port}"
        self.env = environment(folder / "data", UPCARD_URL=self.url, UPCARD_WEB_PROCESSES="1")
        assert upcard("migrate", env=self.env).returncode == 0
        self.web = self.enter_context(Web(self.env, folder / "web.log"))
        subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
        trust = HTTPSHandler(context=ssl.create_default_context(cafile=folder / "fullchain.pem"))
        self.browser = build_opener(ProxyHandler({}), trust, HTTPCookieProcessor(CookieJar()))

    def start_nginx(self, block, stack):
        for written, here in {
            "/etc/letsencrypt/live/gin.example.org": str(self.folder),
            "gin.example.org": "localhost",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "listen 80": f"listen 127.0.0.1:{free_port()}",
            "http://127.0.0.1:8000": self.web.url,
        }.items():
            assert written in block
            block = block.replace(written, here)
        (self.folder / "nginx.conf").write_text(MAIN % block)
        nginx = stack.enter_context(subprocess.Popen(["nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]))
        stack.callback(nginx.terminate)
        wait_until(self.listens)

    def listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def open(self, path, body=None, **headers):
        return self.browser.open(Request(self.url + path, body, {"Origin": self.url, **headers}), timeout=60)

    def invite_a_friend(self):
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.open("/play/").read().decode())[1]
        form = urlencode({"bot": "friend", "preset": "classic", "csrfmiddlewaretoken": token})
        return self.open("/play/", form.encode())

    def doctor_on_the_proxy(self):
        return [line for line in upcard("doctor", env=self.env).stdout.splitlines() if line.split()[1] == "proxy"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ProxiedSite(tmp_path_factory.mktemp("nginx")) as site:
        yield site
    assert site.web.log.read_text() == ""


@pytest.fixture
def with_the_block(site):
    with ExitStack() as stack:
        site.start_nginx((CHECKOUT / "deploy/nginx.conf").read_text(), stack)
        yield site


@pytest.fixture
def with_defaults(site):
    block = re.sub(r"(client_max|proxy_(?!pass))\w+ .*;", "", (CHECKOUT / "deploy/nginx.conf").read_text())
    with ExitStack() as stack:
        site.start_nginx(block, stack)
        yield site


@pytest.mark.parametrize("proxy", ["with_the_block", "with_defaults"])
def test_pages_and_invitations_keep_to_the_sites_address(request, proxy):
    site = request.getfixturevalue(proxy)
    assert site.open("/").url == f"{site.url}/"
    table = site.invite_a_friend()
    assert table.url.startswith(f"{site.url}/tables/")
    assert f'value="{site.url}/play/join/' in table.read().decode()


def test_a_tables_events_are_not_held_back(with_the_block):
    """A buffered stream would be over before the friend joins, and so would not tell of it."""
    page = with_the_block.invite_a_friend()
    code = re.search(r"/play/join/(\w+)/", page.read().decode())[1]
    with with_the_block.open(f"{page.url.removeprefix(with_the_block.url)}events/") as stream:
        stream.readline()
        joining = json.dumps({"code": code}).encode()
        status, _ = with_the_block.web.ask("/api/v1/tables/join/", joining, **{"Content-Type": "application/json"})
        assert status == 200
        assert any(b'class="piles"' in line for line in stream)


def test_a_large_upload_reaches_the_site(with_the_block):
    with pytest.raises(HTTPError) as refusal:
        with_the_block.open("/api/v1/bots/", bytes(20 * 2**20), **{"Content-Type": "application/zip"})
    assert refusal.value.headers["Content-Type"] == "application/json"
    assert refusal.value.status != 413


def test_the_doctor_passes_the_block(with_the_block):
    [finding] = with_the_block.doctor_on_the_proxy()
    assert finding.startswith("ok")


def test_the_doctor_names_what_the_defaults_lack(with_defaults):
    failures = " ".join(line for line in with_defaults.doctor_on_the_proxy() if line.startswith("FAIL"))
    for lacking in ("Host", "X-Forwarded-Proto", "X-Forwarded-For", "refuses uploads"):
        assert lacking in failures
