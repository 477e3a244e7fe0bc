"""Install Upcard as a stranger would, and run it away from the checkout. These download packages."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.site import CHECKOUT, environment, open_url

PACKAGES = ["upcard", "sheets", "cardroom", "bots", "league", "games", "accounts", "wakeups"]
ASSETS = ["templates", "static"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    return ["--constraint", CHECKOUT / "constraints.txt", *folder.glob("upcard-*.whl")]


def git_url(folder):
    """With no constraints, so this one meets the newest releases that the bounds admit."""
    return [f"git+{CHECKOUT.as_uri()}"]


def read(url):
    with open_url(url) as response:
        return response.read().decode(errors="replace")


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_upcard_is_whole_and_serves_the_demo(source, tmp_path, start_site):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--quiet", *source(tmp_path))

    (installed,) = venv.glob("lib/python*/site-packages")
    expected = [
        installed / ("upcard" if Path(name).parts[0] in ASSETS else "") / name
        for name in run("git", "ls-files", *PACKAGES, *ASSETS, cwd=CHECKOUT).splitlines()
    ]
    assert [path for path in expected if not path.exists()] == []

    site = start_site("--demo", env=environment(tmp_path / "data"), program=[venv / "bin/upcard"], cwd=tmp_path)
    home = read(site.url)
    assert "sample" in home.lower()
    assets = re.findall(r'"(/static/[^"]+)"', home + read(f"{site.url}/admin/login/"))
    assert len(assets) > 5
    assert all(read(site.url + address) for address in assets)
    assert "Traceback" not in site.output
