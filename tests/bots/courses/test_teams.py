"""What teammates share, and what an assistant may do."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts.deletion import delete_account
from bots.competitions import enrolment, tournaments
from bots.competitions.entries import Lineup
from bots.courses import contests, roster
from bots.models import Validation, Version
from tests.bots.classes import grades, hand_in, make_contest, sources, students, team
from tests.bots.leagues import bot_league
from tests.kit.sources import source

PAGE = "/leagues/cs/contest/"


@pytest.fixture
def contest(organiser):
    return make_contest(organiser, admission="roster", public=False, bots_per_author=1)


@pytest.fixture
def owls(contest):
    """Ann has handed in the team's bot. Cy works alone."""
    ann, bob = team(contest, "Owls", "Ann", "Bob")
    hand_in(ann, contest, name="hoot")
    return ann, bob, *students(contest, "Cy")


def upload(client, user, name="mine", **fields):
    client.force_login(user)
    file = SimpleUploadedFile("mine.py", source(repr(name + user.username)).encode())
    return client.post("/api/v1/versions/", {"file": file, "name": name, **fields}).json()


def final(contest):
    return tournaments.launch(contest, "Final", format="round_robin")


def test_a_teammates_upload_is_the_next_version_of_the_teams_bot(owls, client):
    version = upload(client, owls[1])
    assert (version["name"], version["number"]) == ("hoot", 2)
    assert version["counts_in"] == [{"slug": "cs", "name": "CS"}]


def test_teammates_read_the_log_and_the_source_and_classmates_do_not(owls, client):
    version = Version.objects.get(pk=upload(client, owls[0])["id"])
    Validation.objects.update(log="a secret plan", done=True)
    seen = []
    for user in owls:
        client.force_login(user)
        source = client.get(f"{version.get_absolute_url()}source/").status_code
        seen.append(("a secret plan" in client.get(version.get_absolute_url()).text, source))
    assert seen == [(True, 200), (True, 200), (False, 403)]


def test_a_team_shares_only_the_bots_of_its_own_contest(owls, client):
    private = hand_in(owls[0], bot_league(), name="private")
    client.force_login(owls[1])
    assert client.get(f"{private.get_absolute_url()}source/").status_code == 403


def test_a_team_of_the_same_name_in_another_contest_shares_nothing(owls, organiser, client):
    [di] = team(contests.create("Other", organiser, preset="classic", public=True), "Owls", "Di")
    roster.join(di, enrolment.add_students(owls[0].studies.get().league, [("Di",)])[0].code)
    client.force_login(di)
    assert client.get(f"/bots/{owls[0].bots.get().pk}/v1/source/").status_code == 403


def test_each_member_gets_the_grade_even_one_who_never_joined(owls, contest):
    enrolment.add_students(contest, [("Di", "", "", "owls")])
    event = final(contest)
    assert [row["Bot"] for row in grades(event).values()] == ["hoot", "hoot", "bot", "hoot"]
    assert {name.split("-")[0] for name in sources(event) if "/" in name} == {"ann", "bob", "cy", "di"}


def test_a_change_of_team_moves_a_running_events_grade_but_not_a_finished_ones(owls, contest):
    tournaments.cancel(finished := final(contest), by=None)
    running = final(contest)
    roster.correct(owls[1].studies.get(), enrolment.Details("Bob", team="Larks"))
    assert grades(finished)["Bob"]["Bot"] == "hoot"
    assert grades(running)["Bob"]["Bot"] is None


def test_one_members_extension_holds_for_the_team(owls, contest):
    contests.change(contest, deadline=timezone.now())
    roster.extend(owls[1].studies.get(), timezone.now() + timedelta(days=1))
    assert hand_in(owls[0], contest, source("2"), name="hoot") in Lineup(contest).versions.values()


@pytest.mark.parametrize("leave", [delete_account, lambda user: roster.remove(user.studies.get())])
def test_the_team_keeps_its_bot_when_its_owner_leaves(owls, contest, leave):
    ann, bob, _ = owls
    event = final(contest)
    leave(ann)
    [version] = Lineup(contest).by_student()[bob.studies.get().pk]
    assert version.bot.owner == bob
    assert version.file
    assert [row["Bot"] for row in grades(event).values()] == ["hoot", "hoot", "bot"]


@pytest.fixture
def assistant(contest, client, organiser, member):
    client.force_login(organiser)
    client.post(PAGE, {"action": "appoint", "username": "member"})
    client.force_login(member)
    return member


def test_an_assistant_sees_the_work_and_the_grades_but_no_codes(owls, contest, assistant, client):
    event = tournaments.launch(contest, "Final", format="round_robin", hidden=True)
    [waiting] = enrolment.add_students(contest, [("Di",)])
    page = client.get(PAGE).text
    assert "hoot v1" in page
    assert waiting.code not in page
    for address in (
        f"/events/{event.pk}/grades.csv",
        f"/events/{event.pk}/sources.zip",
        f"/bots/{owls[0].bots.get().pk}/v1/source/",
    ):
        assert client.get(address).status_code == 200


def test_an_assistant_gives_an_extension(owls, contest, assistant, client):
    contests.change(contest, deadline=timezone.now())
    client.post(PAGE, {"action": "extend", "student": owls[2].studies.get().pk, "until": "2100-01-01T10:00"})
    assert owls[2].studies.get().extension.year == 2100


def test_an_assistant_cannot_delete_or_appoint(owls, contest, assistant, outsider, client):
    event = final(contest)
    for address, body in [
        (PAGE, {"action": "appoint", "username": "outsider"}),
        (PAGE, {"action": "roster", "students": "Al"}),
        (f"{PAGE}settings/", {}),
        (f"/students/{owls[0].studies.get().pk}/", {"action": "remove"}),
        (f"/events/{event.pk}/control/", {"action": "cancel"}),
        (f"/bots/{owls[0].bots.get().pk}/retire/", {}),
    ]:
        assert client.post(address, body).status_code == 403, address


def test_a_dismissed_assistant_sees_nothing(contest, assistant, organiser, client):
    client.force_login(organiser)
    client.post(PAGE, {"action": "dismiss", "user": assistant.pk})
    client.force_login(assistant)
    assert client.get(PAGE).status_code == 404


def test_an_upload_that_names_no_league_goes_to_the_students_only_contest(contest, client):
    [di] = team(contest, "", "Di")
    assert upload(client, di)["counts_in"] == [{"slug": "cs", "name": "CS"}]


def test_an_upload_for_no_league_says_that_the_teacher_does_not_see_it(contest, client):
    [di] = team(contest, "", "Di")
    version = upload(client, di, league="")
    assert version["counts_in"] == []
    assert "not entered in CS, so your teacher does not see it" in version["obstacles"][0]


def test_of_two_open_contests_neither_is_guessed(contest, organiser, client):
    [di] = team(contest, "", "Di")
    roster.join(di, contests.create("AI", organiser, preset="classic", public=True).contest.code)
    assert [each.split()[-1] for each in upload(client, di)["obstacles"]] == ["cs.", "ai."]


def test_after_the_deadline_a_new_bot_is_kept_and_said_not_to_count(contest, client):
    [di] = team(contest, "", "Di")
    contests.change(contest, deadline=timezone.now())
    assert "not entered in CS, whose deadline was" in upload(client, di)["obstacles"][0]


def test_an_open_league_that_an_author_once_entered_is_no_default(member, client):
    hand_in(member, bot_league())
    assert upload(client, member)["counts_in"] == []
