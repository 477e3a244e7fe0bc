"""`upcard submit` says where a version counts. No worker runs here, so the trial is not waited for."""

import os

import pytest

from accounts import tokens
from tests.bots.classes import make_contest, team
from tests.kit.sources import source
from tests.support.site import upcard


@pytest.fixture
def submit(live_server, organiser, tmp_path):
    [ann] = team(make_contest(organiser, admission="roster", bots_per_author=1), "", "Ann")
    env = os.environ | {"UPCARD_TOKEN": tokens.issue(ann, "laptop"), "UPCARD_SERVER": live_server.url}
    (tmp_path / "mine.py").write_text(source())
    return lambda *flags: upcard("submit", tmp_path / "mine.py", "--wait", "0", *flags, env=env)


def test_it_goes_to_a_students_only_contest(submit):
    assert "If it passes, it counts in CS." in submit().stdout


def test_a_second_bot_is_refused_unless_it_is_kept_out(submit):
    submit()
    refused = submit("--name", "other")
    assert refused.returncode == 2
    assert "you have entered mine" in refused.stderr
    assert "--no-league" in refused.stderr
    assert (
        "It counts in no league or contest.\nIt is not entered in CS" in submit("--name", "other", "--no-league").stdout
    )
