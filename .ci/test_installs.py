"""Install Upcard as a stranger would, and run it away from the checkout. These download packages."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.kit.sources import source
from tests.support.site import CHECKOUT, environment, open_url
from upcard_kit.version import VERSION

PACKAGES = [
    "upcard",
    "moderation",
    "backups",
    "sheets",
    "reviews",
    "cardroom",
    "bots",
    "league",
    "games",
    "accounts",
    "jobs",
    "core",
]
ASSETS = ["templates", "static", "docs"]
KIT_FILES = subprocess.check_output(["git", "ls-files", "upcard_kit"], cwd=CHECKOUT / "kit", text=True).splitlines()
BOT = source(top="import upcard_kit.gin.melds, upcard_kit.house.simple")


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


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_an_installed_upcard_is_whole_and_serves_the_demo(origin, tmp_path, start_site):
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--quiet", *origin(tmp_path))

    (installed,) = venv.glob("lib/python*/site-packages")
    expected = [
        installed / ("upcard" if Path(name).parts[0] in ASSETS else "") / name
        for name in run("git", "ls-files", *PACKAGES, *ASSETS, cwd=CHECKOUT).splitlines()
    ]
    expected += [installed / name for name in [*KIT_FILES, "upcard/CHANGELOG.md"]]
    assert [path for path in expected if not path.exists()] == []

    site = start_site("--demo", env=environment(tmp_path / "data"), program=[venv / "bin/upcard"], cwd=tmp_path)
    home = read(site.url)
    assert "sample" in home.lower()
    assets = re.findall(r'"(/static/[^"]+)"', home + read(f"{site.url}/admin/login/"))
    assert len(assets) > 5
    assert all(read(site.url + address) for address in assets)
    assert "Traceback" not in site.output

    check_authors_commands(venv, tmp_path)
    run(venv / "bin/python", "other.py", cwd=tmp_path)
    if origin is wheel:
        check_kit_alone(re.search(r"pip install (http\S+)", read(f"{site.url}/bots/"))[1], tmp_path / "author")


@pytest.mark.parametrize("origin", [CHECKOUT / "kit", f"git+{CHECKOUT.as_uri()}#subdirectory=kit"], ids=["path", "git"])
def test_the_kit_installs_alone(origin, tmp_path):
    check_kit_alone(origin, tmp_path)


def check_kit_alone(origin, folder):
    venv = folder / "venv"
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin/pip", "install", "--quiet", origin)
    (installed,) = venv.glob("lib/python*/site-packages")
    (record,) = installed.glob("upcard_kit-*.dist-info/RECORD")
    names = [line.split(",")[0] for line in record.read_text().splitlines()]
    own = [name for name in names if not re.search(r"dist-info|__pycache__|/bin/upcard$", name)]
    assert sorted(own) == sorted(KIT_FILES)
    assert not any((installed / name).exists() for name in ("django", "celery"))
    check_authors_commands(venv, folder)


def check_authors_commands(venv, folder):
    upcard = venv / "bin/upcard"
    assert run(upcard, "--version") == f"{VERSION}\n"
    run(upcard, "new_bot", "mine", cwd=folder)
    (folder / "other.py").write_text(BOT)
    result = json.loads(run(upcard, "duel", "mine.py", "other.py", "--games=4", "--json", cwd=folder))
    assert (sum(result["wins"]), result["faults"]) == (4, [])
