"""Flags on entries that play alike reach the teacher, under roster names, whatever the students do next."""

import io
import re
import zipfile

import pytest

from accounts.deletion import delete_account
from accounts.models import User
from bots import versions
from bots.competitions import tournaments
from bots.courses import contests, integrity
from bots.models import BotFile, Fingerprint, Version
from jobs.models import MAX_ATTEMPTS
from tests.bots.classes import grades, hand_in, make_contest, students, team
from tests.bots.leagues import work
from tests.kit.sources import source

pytestmark = [pytest.mark.django_db, pytest.mark.needs("sandbox")]

PATIENT = "from upcard_kit.house.patient import Patient\nclass AllMyOwn(Patient): pass\n"


@pytest.fixture
def contest(organiser):
    return make_contest(organiser)


@pytest.fixture
def page(client, organiser, contest):
    client.force_login(organiser)

    def flags():
        text = client.get(f"/leagues/{contest.slug}/contest/").text
        return re.search(r'<div id="likenesses".*?\n</div>', text, re.DOTALL)[0]

    return flags


def words(html):
    return re.sub(r"<[^>]*>", "", html)


def final(contest):
    return tournaments.launch(contest, "Final", format="round_robin", length_count=2)


def test_a_teacher_is_shown_the_entries_that_play_alike_or_like_the_house(contest, page):
    _, _, cy, di = students(contest, "Ann", "Bob", "Cy", "Di")
    hand_in(cy, contest, PATIENT)
    hand_in(di, contest, source("return False"))
    assert "4 to go" in page()
    work()
    assert re.findall(r"(\w+) \(v\d\) plays like (\S+)", words(page())) == [
        ("Ann", "Bob"),
        ("Bob", "Ann"),
        ("Cy", "house:patient"),
    ]


def test_a_teams_flag_names_all_its_members(contest, page):
    hand_in(team(contest, "Team 1", "Ann", "Bob")[0], contest, PATIENT)
    page()
    work()
    assert "Ann and Bob (v1) play like house:patient" in words(page())


def test_teammates_are_not_flagged_against_each_other(contest, page):
    contests.change(contest, bots_per_author=2)
    for user in team(contest, "Team 1", "Ann", "Bob"):
        hand_in(user, contest)
    page()
    work()
    assert "No entry plays like" in page()


@pytest.mark.parametrize("leave", [lambda user: versions.retire(user.bots.get()), delete_account])
def test_a_graded_flag_and_its_sources_outlast_the_bot_and_the_account(client, contest, page, leave):
    ann, _ = students(contest, "Ann", "Bob")
    event = final(contest)
    work()
    leave(ann)
    work()
    assert grades(event)["Ann"]["Flags"] == "Plays like Bob (v1), 100%."
    assert grades(event)["Bob"]["Flags"] == "Plays like Ann (v1), 100%."
    assert "Ann (v1) plays like Bob (v1)" in words(page())
    sources = [client.get(address).getvalue() for address in set(re.findall(r'href="([^"]+)"', page()))]
    assert [zipfile.ZipFile(io.BytesIO(each)).read("bot.py").decode() for each in sources] == [source()] * 2


def test_a_flag_from_before_any_event_outlasts_the_account(contest, page):
    [ann] = students(contest, "Ann")
    hand_in(ann, contest, PATIENT)
    page()
    work()
    delete_account(ann)
    assert "Ann (v2) [retired with its source] plays like house:patient" in words(page())


def test_retiring_a_graded_bot_before_it_is_compared_hides_nothing(contest):
    ann, bob = (User.objects.create(username=name) for name in ("ann", "bob"))
    copied, _ = hand_in(ann, contest), hand_in(bob, contest)
    event = final(contest)
    versions.retire(copied.bot)
    work()
    assert grades(event)["ann"]["Flags"] == "Plays like bob (v1), 100%."
    assert not BotFile.objects.filter(owner=ann).exists()


def test_the_grades_say_when_an_entry_has_yet_to_be_compared(contest):
    students(contest, "Ann", "Bob")
    assert grades(final(contest))["Ann"]["Flags"] == "Not yet compared with the other entries."


def test_a_fingerprint_of_an_earlier_format_is_taken_again_and_keeps_its_flags(contest, page):
    ann, bob = students(contest, "Ann", "Bob")
    gone, kept = Version.objects.get(bot__owner=ann), hand_in(bob, contest, source("return False"))
    old = {"league": contest, "rules": contest.rules.to_dict(), "seed": "old", "done": True, "telling": True}
    Fingerprint.objects.create(version=gone, **old)
    Fingerprint.objects.create(version=kept, alike=[[gone.pk, 0.98]], **old)
    versions.retire(gone.bot)
    assert "2 to go" in page()
    work()
    assert Fingerprint.objects.get(version=kept).hands
    assert str(integrity.in_league(contest).flags[kept]) == "Plays like Ann (v1), 98%."


def test_an_administrator_retries_a_fingerprint_without_seeing_its_seed(admin_client, contest, page):
    students(contest, "Ann")
    page()
    Fingerprint.objects.update(attempts=MAX_ATTEMPTS)
    assert "Comparing Ann (v1) keeps failing on our side" in page()
    stuck = Fingerprint.objects.stuck().get()
    assert stuck.seed not in admin_client.get(f"/admin/bots/fingerprint/{stuck.pk}/change/").text
    admin_client.post("/admin/bots/fingerprint/", {"action": "retry", "_selected_action": stuck.pk})
    work()
    assert "No entry plays like" in page()
