"""Migrations that change rows, run on the tables of their own day."""

import pytest

from tests.support.site import environment, upcard

MIGRATE = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

def migrate(name):
    apps = MigrationExecutor(connection).migrate([("league", name)]).apps
    return [apps.get_model("league", model).objects for model in ("League", "Season", "Event")]

leagues, seasons, events = migrate("0015_ladder_order_and_ranking_by_points")
club = leagues.create(name="Club", slug="club")
running, closed = (seasons.create(league=club, name=str(closed), closed=closed) for closed in (False, True))
for name, format, finished, season in [
    ("finished", "knockout", True, running),
    ("running", "knockout", False, running),
    ("closed", "knockout", False, closed),
    ("double", "double_knockout", True, running),
    ("swiss", "swiss", True, running),
]:
    events.create(name=name, format=format, finished=finished, season=season)
for name, flag in [
    ("0016_finished_knockouts_keep_their_tables", "ranked_by_points"),
    ("0023_stored_places_stay", "ranked_by_last_seat"),
]:
    *_, events = migrate(name)
    print(*events.filter(**{flag: True}).order_by("name").values_list("name", flat=True))
"""


@pytest.mark.slow
def test_finished_brackets_are_marked_to_keep_their_tables(tmp_path):
    done = upcard("shell", "--no-imports", "-c", MIGRATE, env=environment(tmp_path))
    assert done.returncode == 0, done.stderr
    by_points, by_last_seat = done.stdout.splitlines()
    assert by_points == "finished"
    assert by_last_seat == "closed double finished"
