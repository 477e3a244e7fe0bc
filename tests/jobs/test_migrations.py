import pytest

from tests.support.site import environment, upcard

FILL = """
from django.db import connection
from django.db.migrations.loader import MigrationLoader

apps = MigrationLoader(connection).project_state(("bots", "0011_luck_of_duels")).apps
apps.get_model("bots.Share").objects.create(account=7, seconds=12.5)
apps.get_model("bots.Worker").objects.create(name="old", queues="matches", runtimes=["python"])
apps.get_model("bots.Queue").objects.create(name="matches")
"""
READ = """
from jobs.models import Queue, Share, Worker

print(Share.objects.get(account=7).seconds, Worker.objects.get(name="old").runtimes, Queue.objects.get())
"""


@pytest.mark.slow
def test_shares_workers_and_queues_keep_their_rows_when_they_move(tmp_path):
    env = environment(tmp_path)
    shell = ("shell", "--no-imports", "-c")
    for command in (("migrate", "bots", "0011"), (*shell, FILL), ("migrate",), (*shell, READ)):
        done = upcard(*command, env=env)
        assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == "12.5 ['python'] matches"
