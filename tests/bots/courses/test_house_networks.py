"""A new contest refuses entries that import or carry the kit's trained networks."""

import io
import json

import numpy as np
import pytest
from django.core.exceptions import ValidationError

from bots import versions
from bots.competitions import entries, tournaments
from bots.courses import contests
from bots.models import Contest, Fault
from tests.bots.classes import hand_in, make_contest
from tests.bots.leagues import validate_next, work
from tests.kit.sources import source, zipped
from upcard_kit.arena.packaging.house_networks import ORCA, REVIEW, SHARK, WEIGHTS
from upcard_kit.arena.packaging.packages import Upload, pack

pytestmark = pytest.mark.django_db

SUBCLASS = b"from upcard_kit.house.orca import Orca\nclass Mine(Orca): pass\n"
DISGUISED = source(top="import importlib\nimportlib.import_module('upcard_kit.house.sh' + 'ark').Shark()")


@pytest.fixture
def contest(organiser):
    return make_contest(organiser)


def saved_again():
    with np.load(WEIGHTS[ORCA]) as stored:
        np.savez(file := io.BytesIO(), **stored)
    return file.getvalue()[1:]  # No longer a zip, so only the weights themselves can give it away.


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        ({"a.py": "import upcard_kit.house.shark.beliefs as b"}, "a.py imports the shark"),
        ({"a.py": "from upcard_kit.house import (\n simple,\n orca as o)"}, "a.py imports the orca"),
        ({"a.py": "from upcard_kit.house import house_bot\nhouse_bot('orca')"}, "a.py imports the orca"),
        ({"a.py": "from upcard_kit.review.advice import ranked"}, "a.py imports the review's networks"),
        ({"mine.dat": WEIGHTS[ORCA].read_bytes()}, "mine.dat carries the orca"),
        ({"mine.dat": saved_again()}, "mine.dat carries the orca"),
        ({"mine.dat": WEIGHTS[REVIEW].read_bytes()}, "mine.dat carries the review's networks"),
        ({"w.txt": json.dumps(json.loads(WEIGHTS[SHARK].read_text()), indent=4)}, "w.txt carries the shark"),
        ({"a.py": "from upcard_kit.house.simple import Simple  # not upcard_kit.house.orca\nluck = shark = 1"}, ""),
        ({"a.py": "import upcard_kit\nupcard_kit.duel('bot.py', 'house:shark')"}, ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_upload_is_read_for_what_it_borrows(extra, said):
    assert pack(Upload("bot.zip", zipped({"bot.py": source(), **extra})), "bot.py").borrows == said


def test_a_new_contest_refuses_the_orcas_subclass_until_its_teacher_allows_it(contest, member):
    with pytest.raises(ValidationError, match=r"bot\.py imports the orca, and CS does not let an entry use"):
        versions.submit_bot(member, "Mine", Upload("bot.py", SUBCLASS), league=contest)
    contests.change(contest, house_networks=True)
    assert versions.submit_bot(member, "Mine", Upload("bot.py", SUBCLASS), league=contest).pending


def test_the_form_for_a_new_contest_starts_with_them_forbidden(client, organiser):
    client.force_login(organiser)
    assert client.get("/contests/new/").context["form"]["house_networks"].value() is False


def test_a_contest_from_before_the_setting_allows_them(league):
    assert Contest.of(league).house_networks


def test_a_bot_that_was_uploaded_elsewhere_cannot_be_entered(contest, member):
    version = versions.submit_bot(member, "Mine", Upload("bot.py", SUBCLASS))
    with pytest.raises(ValidationError, match="imports the orca"):
        entries.enter(version.bot, contest)


def test_a_later_version_that_names_no_league_does_not_count(client, contest, member):
    first = hand_in(member, contest)
    second = versions.submit_bot(member, "bot", Upload("bot.py", SUBCLASS))
    member.bots.get().versions.update(status="ready")
    assert list(entries.Lineup(contest).versions.values()) == [first]
    client.force_login(member)
    assert "imports the orca, which CS does not allow" in client.get(second.get_absolute_url()).text


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("allowed", [False, True])
def test_a_disguised_import_fails_its_trial_unless_it_is_allowed(contest, member, allowed):
    contests.change(contest, house_networks=allowed)
    version = versions.submit_bot(member, "Mine", Upload("bot.py", DISGUISED.encode()), league=contest)
    validate_next()
    version.refresh_from_db()
    assert version.ready == allowed
    assert ("does not let an entry use the shark" in version.validation.problem) != allowed


@pytest.mark.needs("sandbox")
def test_a_disguised_import_that_was_tried_elsewhere_faults_in_the_contests_matches(contest, member):
    hand_in(member, contest, DISGUISED)
    entries.enter(entries.house_bots().get(name="simple"), contest)
    tournaments.launch(contest, "Final", format="round_robin", length_count=2)
    work()
    assert "does not let an entry use the shark" in Fault.objects.first().reason
