"""Putting a version back in play, and its note and parameters."""

import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from backups import league_files
from bots import versions
from bots.competitions import ladder, tournaments
from bots.competitions.entries import Lineup
from bots.courses.grades import Grades
from bots.models import Contest, Prelude, Version
from tests.bots.leagues import bot_league, play_next, ready, validate_next
from tests.kit.sources import source
from upcard_kit.arena.packaging.packages import Upload, pack

pytestmark = [pytest.mark.django_db, pytest.mark.needs("sandbox")]


@pytest.fixture
def author(django_user_model, client):
    client.force_login(user := django_user_model.objects.create_user("ada"))
    return user


@pytest.fixture
def league():
    return bot_league("simple")


@pytest.fixture
def first(author, league):
    """The first of two versions that are ready."""
    version = ready(author, league=league)
    ready(author, code=source("print('second')"), league=league)
    return version


def put_back(client, version):
    return client.post(f"{version.get_absolute_url()}restore/", follow=True)


def playing(league):
    return next(version for version in Lineup(league).versions.values() if not version.bot.house)


def test_a_ladder_plays_the_files_that_were_put_back(client, league, first):
    event = tournaments.launch(league, "Ladder", format="ladder")
    assert "Put this version back in play" in client.get(first.get_absolute_url()).text
    assert "v3, plays as v1 did" in put_back(client, first).text
    ladder.advance(event)
    [played] = [version for version in play_next().versions if not version.bot.house]
    assert played.number == 3
    assert played.file == first.file


def test_the_copy_keeps_the_prelude_and_parameters_that_it_needs(client, league, first):
    prelude = Prelude.objects.create(source="pass")
    Version.objects.filter(pk=first.pk).update(prelude=prelude, parameters={"caution": 3})
    put_back(client, first)
    assert playing(league).prelude == prelude
    assert playing(league).parameters == {"caution": 3}


def test_after_the_deadline_it_changes_nothing_that_counts(client, league, first):
    Version.objects.update(uploaded_at=timezone.now() - timedelta(days=2))
    Contest.objects.update_or_create(league=league, defaults={"deadline": timezone.now() - timedelta(days=1)})
    assert "too late to count" in put_back(client, first).text
    assert playing(league).number == 2


def test_an_event_that_has_begun_keeps_its_version(client, league, first):
    event = tournaments.launch(league, "Cup", format="round_robin")
    assert "began with v2" in put_back(client, first).text
    assert {version.number for version in play_next().versions if not version.bot.house} == {2}
    assert event.picks.get(version__bot=first.bot).version.number == 2


def test_the_api_puts_it_back_once(client, first):
    answers = [client.post(f"/api/v1/versions/{first.pk}/restore/") for _ in range(2)]
    assert [answer.status_code for answer in answers] == [201, 200]
    assert [answer.json()["number"] for answer in answers] == [3, 3]
    assert answers[0].json()["restored_from"] == 1


def test_a_version_that_failed_cannot_be_put_back(client, author):
    failed = ready(author, code=source("1 / 0"))
    assert "has not passed its trial" in put_back(client, failed).text
    assert failed.bot.versions.count() == 1


def test_a_retired_bot_cannot_be_put_back_and_loses_its_notes(client, first):
    versions.write_note(first, "Bolder")
    versions.retire(first.bot)
    assert "has been retired" in put_back(client, first).text
    assert set(first.bot.versions.values_list("note", flat=True)) == {""}


def test_an_administrator_puts_a_version_back_and_edits_its_note(admin_client, league, first):
    admin_client.post(f"/admin/bots/version/{first.pk}/change/", {"note": "The good one", "number": 9})
    admin_client.post("/admin/bots/version/", {"action": "restore", "_selected_action": first.pk})
    assert playing(league).restored_from == 1
    assert playing(league).note == "The good one"


def test_a_note_is_listed_as_text(client, first):
    client.post(f"{first.get_absolute_url()}note/", {"note": "<b>Bolder</b>"})
    assert "&lt;b&gt;Bolder" in client.get(first.bot.get_absolute_url()).text


def test_a_note_that_is_too_long_is_shown_again(client, first):
    page = client.post(f"{first.get_absolute_url()}note/", {"note": "x" * 201}).text
    assert "at most 200 characters" in page
    assert "x" * 201 in page


def test_only_its_authors_see_a_note_and_parameters(client, league, first):
    Version.objects.filter(pk=first.pk).update(parameters={"secret": 1})
    address = f"/api/v1/versions/{first.pk}/"
    assert client.patch(address, {"note": "My secret"}, "application/json").json()["note"] == "My secret"
    client.logout()
    for page in (address, first.get_absolute_url(), first.bot.get_absolute_url()):
        assert (answer := client.get(page)).status_code == 200
        assert "secret" not in answer.text
    league_files.export_league(league, file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        [stored] = [archive.read(name) for name in archive.namelist() if "bots.version" in name]
    assert b"secret" not in stored


def upload_with(client, parameters):
    file = SimpleUploadedFile("bot.py", source("print('caution', self.caution)", more="caution = 0").encode())
    return client.post("/api/v1/versions/", {"name": "Mine", "file": file, "parameters": parameters})


def test_other_parameters_make_another_version(client, author):
    given = ['{"caution": 3}', '{"caution": 3}', '{"caution": 4}']
    assert [upload_with(client, each).json()["number"] for each in given] == [1, 1, 2]


def test_a_parameter_that_the_bot_lacks_fails_its_trial(client, author):
    upload_with(client, '{"cation": 3}')
    failed = Version.objects.get(pk=validate_next().pk)
    assert failed.status == "failed"
    assert "no parameter cation" in failed.validation.problem + failed.validation.log


@pytest.mark.parametrize(
    "bad", ["[1]", "{", '{"a": NaN}', '{"a b": 1}', '{"a": "\\u0000"}', '{"a": %s}' % ("[" * 99 + "]" * 99)]
)
def test_bad_parameters_are_refused(client, author, bad):
    assert upload_with(client, bad).status_code in (400, 409)
    assert not Version.objects.filter(bot__owner=author).exists()


def test_a_replaced_versions_page_does_not_say_that_it_counts(client, author, first):
    client.force_login(author)
    page = client.get(first.get_absolute_url()).text
    assert "no longer the newest version" in page
    assert "It counts in" not in page


def test_a_versions_files_come_with_its_parameters(client, author, first):
    Version.objects.filter(pk=first.pk).update(parameters={"caution": 3})
    client.force_login(author)
    download = client.get(f"/bots/{first.bot_id}/v1/source/").getvalue()
    with zipfile.ZipFile(io.BytesIO(download)) as archive:
        assert json.loads(archive.read(f"parameters-of-version-{first.pk}.json")) == {"caution": 3}
    assert pack(Upload("mine.zip", download)).entry == first.entry


def test_a_teacher_gets_the_parameters_beside_the_source(author):
    league = bot_league("simple")
    league.students.create(name="Ada", user=author, hands_in=True)
    Version.objects.filter(pk=ready(author, league=league).pk).update(parameters={"caution": 3})
    event = tournaments.launch(league, "Cup", format="round_robin")
    Grades(event).sources().write(file := io.BytesIO(), lambda done, total: None)
    with zipfile.ZipFile(file) as archive:
        [name] = [name for name in archive.namelist() if name.endswith("parameters.json")]
        assert archive.read(name) == b'{"caution": 3}'
