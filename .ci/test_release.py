"""What was stored with the first release opens whole, on both databases. It needs the repository's history."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import psycopg
import pytest

from drills.servers import Postgres
from tests.support.site import CHECKOUT, UPCARD, environment

RELEASE = "472c146"
SCRIPTS = Path(__file__).with_name("release")
DJANGOS_OWN = {"auth.permission", "contenttypes.contenttype"}
DROPPED = {("bots.block", "turn"), ("bots.validation", "turn")}  # A job's place in the queue.
DROPPED |= {("league.league", "ratings_stale")}  # Set, so that ratings are worked out by today's model.


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def script(name):
    return "shell", "--no-imports", "-c", f"import runpy; runpy.run_path({str(SCRIPTS / name)!r})"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """Its `upcard` command. pip fetches only those of its pins that today's environment does not have."""
    folder = tmp_path_factory.mktemp("release")
    source, venv = folder / "source", folder / "venv"
    run("git", "archive", "--output", folder / "source.zip", RELEASE, cwd=CHECKOUT)
    shutil.unpack_archive(folder / "source.zip", source)
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    (packages,) = venv.glob("lib/python*/site-packages")
    (packages / "shared.pth").write_text(sysconfig.get_path("purelib"))
    run(venv / "bin/python", "-m", "pip", "install", "--constraint", source / "constraints.txt", source, cwd=folder)
    return venv / "bin/upcard"


@pytest.fixture(scope="module")
def new_site(tmp_path_factory):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        postgres = Postgres(Path(folder, "postgres"))
        postgres.start()

        def new_site(database):
            data = tmp_path_factory.mktemp(database)
            if database == "sqlite":
                return environment(data)
            with psycopg.connect(postgres.url, autocommit=True) as server:
                server.execute(f"CREATE DATABASE {data.name}")
            return environment(data, DATABASE_URL=f"{postgres.url.rpartition('/')[0]}/{data.name}")

        yield new_site
        postgres.stop()


@pytest.fixture(scope="module")
def used(release, new_site, tmp_path_factory):
    """A site of the release's on a database, and the folder of files that came out of it."""

    @cache
    def used(database):
        site = {"env": new_site(database), "cwd": tmp_path_factory.mktemp("files")}
        run(release, "migrate", **site)
        run(release, *script("use.py"), **site)
        for slug in ("sample-card-club", "sample-class"):
            run(release, "export_league", slug, f"{slug}.upcard", **site)
        run(release, "backup", "then.zip", **site)
        return site["env"], site["cwd"]

    return used


def cells(backup):
    with zipfile.ZipFile(backup) as archive:
        for name in archive.namelist():
            if (table := name.removesuffix(".jsonl")) != name and table not in DJANGOS_OWN:
                columns, *rows = map(json.loads, archive.read(name).splitlines())
                for place, row in enumerate(rows):
                    yield from (((table, column, place), value) for column, value in zip(columns, row, strict=True))


def check_whole(env, files, changes=()):
    site = {"env": env | {"PYTHONPATH": str(CHECKOUT)}, "cwd": files}
    run(*UPCARD, "backup", "today.zip", **site)
    today = dict(cells(files / "today.zip"))
    pairs = [(key[:2], then, today.get(key, "gone")) for key, then in cells(files / "then.zip")]
    assert [(where, then, now) for where, then, now in pairs if then != now and where not in DROPPED] == list(changes)
    run(*UPCARD, *script("reopen.py"), **site)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_its_site_upgrades_in_place(used, database):
    env, files = used(database)
    run(*UPCARD, "migrate", env=env, cwd=files)
    check_whole(env, files)


@pytest.mark.parametrize(("made_on", "restored_on"), [("sqlite", "postgresql"), ("postgresql", "sqlite")])
def test_its_backup_restores_on_the_other_database(used, new_site, made_on, restored_on):
    env, files = new_site(restored_on), used(made_on)[1]
    run(*UPCARD, "restore", "then.zip", env=env, cwd=files)
    check_whole(env, files, [(("league.event", "planned_rounds"), 40_000, 32_767)] if made_on == "sqlite" else [])


def test_its_match_file_verifies(used):
    run(*UPCARD, "verify", "match.jsonl", cwd=used("sqlite")[1])
