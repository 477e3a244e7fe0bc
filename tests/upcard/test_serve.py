import re
import signal
import socket
import subprocess
from urllib.error import HTTPError
from urllib.request import Request

import ifaddr
import pytest

from tests.support.site import CHECKOUT, environment, open_url, upcard, wait_until
from upcard.serve.sockets import lan_address


def read(url, **headers):
    with open_url(Request(url, headers=headers)) as response:
        return response.read().decode()


@pytest.mark.needs("sandbox")
@pytest.mark.slow
def test_the_demo_plays_stops_on_ctrl_c_and_keeps_its_data(start_site):
    site = start_site("--demo")
    link = re.search(r"http\S+/setup/\S+", site.output)[0]
    assert link in upcard("admin_link", env=site.env).stdout
    wait_until(lambda: "1–0" in read(f"{site.url}/leagues/sample-bot-league/"), what="a result")
    doctor = upcard("doctor", env=site.env)
    assert doctor.returncode == 0, doctor.stdout
    assert "already serving" in upcard("serve", "--port", site.port + 1, env=site.env).stderr

    site.process.send_signal(signal.SIGINT)
    assert site.process.wait(30) == 0
    wait_until(lambda: not site.processes(), 10, "every process to end")
    assert "Traceback" not in site.output
    assert "None for matches" in upcard("doctor", env=site.env).stdout
    assert read(start_site("--demo").url).count("Sample Card Club") == 1


def test_a_busy_port_and_a_wrong_setting_say_how_to_mend_them(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        assert "make run PORT=" in upcard("serve", "--port", busy.getsockname()[1], env=environment(tmp_path)).stderr
    done = upcard("check", env=environment(tmp_path, UPCARD_SIGNUP="maybe"))
    assert "must be one of" in done.stderr
    assert "Traceback" not in done.stderr


def test_an_old_python_is_told_which_to_install(tmp_path):
    done = subprocess.run(
        ["sh", CHECKOUT / "scripts/make-venv", tmp_path],
        env={"PYTHON": "false", "PATH": "/usr/bin:/bin"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "needs Python 3.11" in done.stderr


def test_production_settings_are_clean_and_bots_cannot_be_trusted_there(tmp_path):
    env = environment(tmp_path, UPCARD_URL="https://gin.example.org")
    assert upcard("check", "--deploy", "--fail-level", "WARNING", env=env).returncode == 0
    assert "without the sandbox" in upcard("check", env=env | {"UPCARD_TRUST_BOTS": "1"}).stderr


@pytest.mark.slow
def test_behind_a_tls_proxy_it_serves_strictly_and_answers_no_other_name(start_site, tmp_path):
    site = start_site(env=environment(tmp_path, UPCARD_URL="https://gin.example.org", UPCARD_MATCH_PROCESSES="1"))
    proxied = {"Host": "gin.example.org", "X-Forwarded-Proto": "https"}
    with open_url(Request(f"{site.url}/accounts/login/", headers=proxied)) as page:
        assert "Secure" in page.headers["Set-Cookie"]
        assert "max-age" in page.headers["Strict-Transport-Security"]
        assert "unsafe" not in page.headers["Content-Security-Policy"]
    with pytest.raises(HTTPError, match="400"):
        read(site.url, **proxied | {"Host": "elsewhere.example.org"})


def test_qr_codes_carry_the_wifis_address_and_not_a_tunnels(client, organiser, league, players, settings):
    adapters = [
        ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)])
        for name, ip in {"tun0": "10.0.0.2", "wlan0": "192.168.1.9"}.items()
    ]
    settings.UPCARD_URL = f"http://{lan_address(adapters)}:8000"
    client.force_login(organiser)
    assert 'href="http://192.168.1.9:8000/p/' in client.get(f"/leagues/{league.slug}/manage/cards/").text


def test_a_request_past_the_size_limit_is_refused_unread(client, db):
    assert client.generic("POST", "/bots/upload/", b"x", CONTENT_LENGTH=str(200 * 2**20)).status_code == 413


def test_the_manual_names_every_setting():
    used = set(re.findall(r'"((?:UPCARD_|DATABASE_|REDIS_)\w+)"', (CHECKOUT / "upcard/settings.py").read_text()))
    assert len(used) > 15
    assert used <= set(re.findall(r"`(\w+)`", (CHECKOUT / "docs/settings.md").read_text()))
