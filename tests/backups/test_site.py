"""Restoring into this run's database, and what is kept out of both so that it always works."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection

from accounts.models import User
from backups import sequences, site
from backups.archives import BadArchive
from bots.competitions import tournaments
from bots.models import Version
from games.models import Match
from league import leagues, sample
from league.models import Event, League, Player
from tests.bots.leagues import bot_league, ready, work
from tests.support.site import environment, upcard

STORED = Path(__file__).parents[1] / "sheets/stored/backup-1.zip"
USER = {"password": "!", "is_superuser": False, "is_staff": False, "is_active": True, "first_name": "", "last_name": ""}
USER |= {"email": "", "date_joined": "2026-01-01 00:00:00+00:00"}


def stored_backup(**changes):
    """The old backup, with values changed or rows added: `league_player={1: {"name": "Al"}}`, by place in the table."""
    file = io.BytesIO()
    with zipfile.ZipFile(STORED) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            lines = [json.loads(line) for line in old.read(name).splitlines()]
            for place, values in changes.get(name.removesuffix(".jsonl").replace(".", "_"), {}).items():
                lines += [[None] * len(lines[0])] * (place == len(lines))
                lines[place] = [values.get(*cell) for cell in zip(lines[0], lines[place], strict=True)]
            new.writestr(name, "\n".join(map(json.dumps, lines)))
    return file


@pytest.fixture
def empty_site(site_environment):
    yield
    call_command("migrate", verbosity=0)
    ContentType.objects.clear_cache()


@pytest.mark.slow
def test_whatever_an_old_backup_from_sqlite_holds_restores_and_no_id_is_given_twice(empty_site):
    deleted = {"id": 70, "length_kind": "games", "length_count": 1, "rule_settings": {"note": "\0"}, "ending": ""}
    deleted |= {"played_on": "2026-01-01", "history_id": 1, "history_date": USER["date_joined"], "history_type": "-"}
    changes = site.restore(
        stored_backup(
            accounts_user={1: USER | {"id": 1, "username": "Émile"}, 2: USER | {"id": 2, "username": "émile"}},
            league_player={1: {"name": "Émile"}, 2: {"name": "émile"}},
            league_event={1: {"planned_rounds": 40_000}},
            bots_version={1: {"entry": "My\0Bot", "filename": "f" * 1000}},
            games_historicalmatch={1: deleted},
        )
    )
    assert {user.username for user in User.objects.all()} == {"Émile", "émile"}
    assert {player.name for player in Player.objects.filter(league=1)} == {"Émile", "émile"}
    event, version = Event.objects.get(pk=1), Version.objects.get(pk=1)
    if connection.vendor == "sqlite":
        assert event.planned_rounds == 40_000
        assert version.entry == "My\0Bot"
        assert changes == []
    else:
        assert event.planned_rounds == 32_767
        assert version.entry == "My\ufffdBot"
        assert len(changes) == 4
        assert "league.event, row 1: planned_rounds is not between 0 and 32,767, and became 32767." in changes
    Event.objects.get(pk=1).save()
    assert sequences.read()[Match._meta.db_table] == 70


@pytest.mark.slow
def test_the_id_of_a_deleted_row_is_not_given_again_after_a_restore(empty_site):
    gone = leagues.create_league("Gone")
    last, file = gone.pk, io.BytesIO()
    leagues.delete_league(gone)
    site.back_up(file)
    call_command("flush", interactive=False)
    site.restore(file)
    assert leagues.create_league("New").pk == last + 1


@pytest.mark.parametrize(
    ("damage", "named"),
    [
        ({"league_player": {2: {"name": None}}}, "league.player, row 2: .*(NOT NULL|not-null)"),
        ({"league_event": {2: {"season_id": 99}}}, "league.event, row 2: .*99"),
        ({"league_event": {2: {"date": "Friday"}}}, "league.event, row 2: .*Friday"),
    ],
)
@pytest.mark.slow
def test_a_failed_restore_names_the_table_and_row(empty_site, damage, named):
    with pytest.raises(BadArchive, match=named):
        site.restore(stored_backup(**damage))
    assert not League.objects.exists()


@pytest.mark.slow
def test_commands_on_a_new_folder_work_or_name_the_database(tmp_path):
    env, file = environment(tmp_path), tmp_path / "site.zip"
    assert f"no site in the SQLite file {tmp_path}/upcard.sqlite3" in upcard("backup", file, env=env).stderr
    assert "/setup/" in upcard("admin_link", env=env).stdout
    assert f"from the SQLite file {tmp_path}/upcard.sqlite3" in upcard("backup", file, env=env).stdout
    failed = upcard("backup", file, env=env | {"DATABASE_URL": f"postgres:///upcard?host={tmp_path}"})
    assert failed.returncode == 1
    assert failed.stderr.startswith("The database failed")


SUMMARY = """
import hashlib
from bots.models import BotFile
from league.standings import tables
from league.models import Event
print([[(r.player.name, r.rank, *r.record) for r in tables.event_table(e)] for e in Event.objects.order_by("pk")])
print([hashlib.sha256(file.data).hexdigest() == file.sha256 for file in BotFile.objects.all()])
"""


def summary(env):
    return upcard("shell", "-v0", "-c", SUMMARY, env=env).stdout


@pytest.mark.needs("sandbox")
@pytest.mark.slow
def test_a_backup_of_a_live_site_restores_into_sqlite_and_back_into_this_database(site_environment, member, tmp_path):
    """In the run on PostgreSQL, the last step is a club's move from SQLite."""
    sample.create()
    ready(member, league=(league := bot_league("simple")))
    tournaments.launch(league, "Cup", format="round_robin")
    work()
    before, small = summary(site_environment), environment(tmp_path / "small")
    assert "Ann" in before
    assert before.endswith("[True]\n")
    assert upcard("backup", tmp_path / "one", env=site_environment).returncode == 0
    assert "in use" in upcard("restore", tmp_path / "one", env=site_environment).stderr
    assert upcard("restore", tmp_path / "one", env=small).returncode == 0
    assert upcard("backup", tmp_path / "two", env=small).returncode == 0
    upcard("flush", "--no-input", env=site_environment)
    assert upcard("restore", tmp_path / "two", env=site_environment).returncode == 0
    assert summary(site_environment) == before
    assert leagues.create_league("Afterwards", roster=["Ann"]).pk > league.pk


@pytest.mark.slow
def test_a_backup_written_in_format_1_still_restores(tmp_path):
    env = environment(tmp_path / "data")
    assert upcard("migrate", env=env).returncode == 0  # An empty site, further on than the backup.
    assert upcard("restore", STORED, env=env).returncode == 0
    assert summary(env).startswith("[[('Ann', 1, 1, 0, 0, 0, 105, 27), ('Bob', 2, 0, 0, 1, 0, 27, 105)]")
