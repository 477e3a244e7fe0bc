"""What was stored with each release opens whole, on both databases. It needs the repository's history."""

import hashlib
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

# The scripts with which each release is used, and the leagues that they make.
RELEASES = {
    "472c146": (["use.py"], ["sample-card-club", "sample-class"]),
    "8d86ee3": (["use.py", "use_more.py"], ["sample-card-club", "sample-class", "sample-formats"]),
}
SCRIPTS = Path(__file__).with_name("release")
DJANGOS_OWN = {"auth.permission", "contenttypes.contenttype"}
MOVED = {"bots.share": "jobs.share"}
DROPPED = {
    ("bots.block", "turn"),  # A job's place in the queue.
    ("bots.contest", "time_zone"),  # It becomes its league's.
    ("bots.fingerprint", "turns"),  # It is taken again, and its flags stay.
    ("bots.student", "reference"),  # It becomes the number and the address.
    ("bots.validation", "turn"),
    ("bots.version", "passed_over"),  # It becomes a line of the version's log.
    ("league.event", "finished"),  # It becomes the state, and the API's answers show that it is kept.
    *(("cardroom.pulse", column) for column in ("id", "at")),  # It becomes each table's `heard_at`.
    ("cardroom.seat", "seen_at"),  # It moves to the table.
    ("league.ladderorder", "last_fixture"),  # Part of a cache.
    ("league.league", "ratings_stale"),  # Set, so that ratings are worked out by today's model.
}
FILLED_IN = {("cardroom.seat", "key"), ("cardroom.seat", "user_id")}  # A league's seat had no holder.


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def script(name):
    return "shell", "--no-imports", "-c", f"import runpy; runpy.run_path({str(SCRIPTS / name)!r})"


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def old_upcard(release, pytestconfig):
    """The release's command, kept in pytest's cache. pip fetches only the pins that today's environment lacks."""
    todays = hashlib.sha256((CHECKOUT / "constraints.txt").read_bytes() + sys.prefix.encode()).hexdigest()[:8]
    folder = pytestconfig.cache.mkdir(f"release-{release}-{todays}")
    source, venv = folder / "source", folder / "venv"
    if not (venv / "bin/upcard").exists():
        run("git", "archive", "--output", folder / "source.zip", release, cwd=CHECKOUT)
        shutil.unpack_archive(folder / "source.zip", source)
        run(sys.executable, "-m", "venv", "--clear", "--without-pip", venv)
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
def used(release, old_upcard, new_site, tmp_path_factory):
    """A site of the release's on a database, and the folder of files that came out of it."""
    scripts, leagues = RELEASES[release]

    @cache
    def used(database):
        site = {"env": new_site(database) | {"RELEASE": release}, "cwd": tmp_path_factory.mktemp("files")}
        run(old_upcard, "migrate", **site)
        for name in scripts:
            run(old_upcard, *script(name), **site)
        for slug in leagues:
            run(old_upcard, "export_league", slug, f"{slug}.upcard", **site)
        run(old_upcard, "backup", "then.zip", **site)
        return site["env"], site["cwd"]

    return used


def cells(backup):
    with zipfile.ZipFile(backup) as archive:
        for name in archive.namelist():
            if (table := name.removesuffix(".jsonl")) != name and table not in DJANGOS_OWN:
                table = MOVED.get(table, table)
                columns, *rows = map(json.loads, archive.read(name).splitlines())
                for place, row in enumerate(rows):
                    yield from (((table, column, place), value) for column, value in zip(columns, row, strict=True))


def check_whole(env, files, changes=()):
    site = {"env": env | {"PYTHONPATH": str(CHECKOUT)}, "cwd": files}
    run(*UPCARD, "backup", "today.zip", **site)
    today = dict(cells(files / "today.zip"))
    pairs = [(key[:2], then, today.get(key, "gone")) for key, then in cells(files / "then.zip")]
    kept = [
        (where, then, now) for where, then, now in pairs if where not in DROPPED and (then or where not in FILLED_IN)
    ]
    assert [(where, then, now) for where, then, now in kept if then != now] == list(changes)
    run(*UPCARD, *script("reopen.py"), **site)


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_its_site_upgrades_in_place(used, database):
    env, files = used(database)
    assert list(Path(env["UPCARD_DATA"]).glob("bots/*/bot.py")), "The release's worker should have left a copy."
    run(*UPCARD, "migrate", env=env, cwd=files)
    check_whole(env, files)


@pytest.mark.parametrize(("made_on", "restored_on"), [("sqlite", "postgresql"), ("postgresql", "sqlite")])
def test_its_backup_restores_on_the_other_database(release, used, new_site, made_on, restored_on):
    env, files = new_site(restored_on), used(made_on)[1]
    run(*UPCARD, "restore", "then.zip", env=env, cwd=files)
    too_large = (release, made_on) == ("472c146", "sqlite")
    check_whole(env, files, [(("league.event", "planned_rounds"), 40_000, 32_767)] if too_large else [])


def test_its_match_files_verify(used):
    files = used("sqlite")[1]
    for path in {files / "match.jsonl", *files.glob("*.jsonl")}:
        run(*UPCARD, "verify", path)
