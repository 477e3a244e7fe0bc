"""Pasting a roster, taking a place on it, and merging its rows."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts import tokens
from accounts.models import User
from bots.competitions import enrolment, tournaments
from bots.courses import contests, roster
from tests.bots.classes import grades, hand_in, make_contest, students

PAGE = "/leagues/cs/contest/"
BROWSER = {"Accept": "text/html,application/xhtml+xml"}
CLASS = "Cy Young, 20261235, cy@example.edu, Team 3\nDi Park, 20261236, di@example.edu, team 3\nEd Fox"


@pytest.fixture
def contest(organiser, client):
    client.force_login(organiser)
    return make_contest(organiser, admission="code")


def paste(client, text):
    return client.post(PAGE, {"action": "roster", "students": text}, follow=True).text


def rows(contest):
    return list(contest.students.values_list("name", "number", "email", "team"))


def accounts(contest):
    return dict(contest.students.values_list("name", "user__username"))


def join(client, user, contest, **answers):
    client.force_login(user)
    return client.post("/join/", {"code": contest.contest.code, **answers}, follow=True).text


def test_a_pasted_roster_keeps_its_columns_apart_in_the_grades(contest, client):
    assert "Added 3: Cy Young; Di Park; Ed Fox. The list has 1 team." in paste(client, CLASS)
    students(contest, "Ann", "Bob")
    row = grades(tournaments.launch(contest, "Final", format="round_robin"))["Di Park"]
    assert [row[name] for name in ("Number", "Email", "Team")] == ["20261236", "di@example.edu", "Team 3"]


def test_pasting_again_updates_students_and_erases_nothing(contest, client):
    paste(client, CLASS)
    page = paste(client, "Name,Number,Team\nCy Young,20261235,Owls\nDi Park,,\nEd Fox,7,\nEd Fox Jr,8,")
    assert "Added 1: Ed Fox Jr. Updated 2: Cy Young; Ed Fox. 1 was on the roster already." in page
    assert rows(contest)[0] == ("Cy Young", "20261235", "cy@example.edu", "Owls")


def test_a_downloaded_roster_uploads_as_the_same_roster(contest, client):
    paste(client, CLASS + "\n=Al, 9")
    data = b"".join(client.get(f"{PAGE}roster.csv").streaming_content)
    page = client.post(PAGE, {"action": "roster", "file": SimpleUploadedFile("class.csv", data)}, follow=True).text
    assert "Added nobody. 4 were on the roster already." in page


def test_namesakes_with_different_numbers_are_different_students(contest, client):
    paste(client, "Amy Lee, 1001\nAmy Lee, 1002\namy lee, 1001")
    assert [number for _, number, _, _ in rows(contest)] == ["1001", "1002"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Al\nBo\nal", "Rows 1 and 3 are both al"),
        ("Al, 1001\nBo, 1001", "Rows 1 and 2 differ, but have the same number"),
        ("Al, 1001\nBo Bell, 20261235", "Row 2: Bo Bell has the number of Cy Young"),
        ("Name,Email\nAl,\nBo,nowhere", "Row 3: email: Enter a valid email address"),
    ],
)
def test_a_list_with_a_doubtful_row_adds_nobody_and_stays_in_the_box(contest, client, text, cause):
    paste(client, CLASS)
    page = paste(client, text)
    assert cause in page
    assert text in page
    assert len(rows(contest)) == 3


def test_the_classs_link_asks_who_a_student_is(contest, client, member):
    paste(client, CLASS)
    page = join(client, member, contest)
    assert "Say who you are" in page
    assert "Cy Young" not in page
    assert not member.studies.exists()


@pytest.mark.parametrize(
    ("who", "name"), [("20261235", "Cy Young"), (" DI@example.edu", "Di Park"), ("ed fox", "Ed Fox")]
)
def test_a_student_takes_their_place_through_the_classs_link(contest, client, member, who, name):
    paste(client, CLASS)
    assert f"You have joined CS as {name}." in join(client, member, contest, who=who)
    assert len(rows(contest)) == 3


def test_an_account_with_the_rosters_address_is_not_asked(contest, client):
    paste(client, CLASS)
    assert "as Cy Young" in join(client, User.objects.create(username="c", email="Cy@example.edu"), contest)


@pytest.mark.parametrize("who", ["Cy Young", "20261236"])
def test_a_mere_name_or_a_taken_place_is_refused(contest, client, member, outsider, who):
    paste(client, CLASS)
    join(client, outsider, contest, who="20261236")
    assert "No free place" in join(client, member, contest, who=who)


def test_the_classs_link_cannot_move_a_student_into_another_place(contest, client, member):
    paste(client, CLASS)
    join(client, member, contest, who="Ed Fox")
    join(client, member, contest, who="20261235")
    assert member.studies.get().name == "Ed Fox"


def test_a_roster_pasted_late_finds_those_who_joined_with_its_addresses(contest, client):
    roster.join(User.objects.create(username="c", email="cy@example.edu"), contest.contest.code)
    paste(client, CLASS)
    assert accounts(contest) == {"Cy Young": "c", "Di Park": None, "Ed Fox": None}


@pytest.mark.parametrize("opened", ["Cy Young", "member"])
def test_merging_gives_the_rosters_row_the_account_and_a_finished_events_grade(
    contest, client, organiser, member, opened
):
    paste(client, CLASS)
    join(client, member, contest, unlisted="on")
    hand_in(member, contest)
    students(contest, "Ann")
    tournaments.cancel(event := tournaments.launch(contest, "Final", format="round_robin"), by=None)
    client.force_login(organiser)
    assert "Joined without taking a place" in client.get(PAGE).text
    pair = contest.students.filter(name__in=["Cy Young", "member"])
    client.post(
        f"/students/{pair.get(name=opened).pk}/", {"action": "merge", "other": pair.exclude(name=opened).get().pk}
    )
    graded = grades(event)
    assert "member" not in graded
    assert [graded["Cy Young"][name] for name in ("Number", "Account", "Bot")] == ["20261235", "member", "bot"]


def test_two_rows_with_accounts_are_not_merged(contest, client):
    ann, bob = (user.studies.get() for user in students(contest, "Ann", "Bob"))
    assert "A student has only one" in client.post(f"/students/{ann.pk}/", {"action": "merge", "other": bob.pk}).text
    assert len(rows(contest)) == 2


@pytest.fixture
def downloads(contest, client):
    students(contest, "Ann", "Bob")
    event = tournaments.launch(contest, "Final", format="round_robin")
    client.logout()
    return [f"/events/{event.pk}/grades.json", f"/events/{event.pk}/sources.zip", f"{PAGE}roster.json"]


def bearer(user):
    return {"Authorization": f"Bearer {tokens.issue(user, 'script')}"}


def test_a_token_gets_the_grades_the_sources_and_the_roster(downloads, client, organiser):
    graded, sources, listed = (b"".join(client.get(each, headers=bearer(organiser))) for each in downloads)
    assert [row["student"] for row in json.loads(graded)] == ["Ann", "Bob"]
    assert sources.startswith(b"PK")
    assert [row["account"] for row in json.loads(listed)] == ["ann1", "bob1"]
    assert len(client.get("/api/v1/students/", headers=bearer(organiser)).json()["results"]) == 2


def test_a_script_without_the_right_gets_an_error_and_a_browser_the_sign_in_page(downloads, client):
    student = bearer(User.objects.get(username="ann1"))
    for address in [*downloads, PAGE]:
        sent = [{}, {"Authorization": "Bearer wrong"}, student, BROWSER]
        assert [client.get(address, headers=headers).status_code for headers in sent] == [401, 401, 403, 302]


def test_a_token_on_a_page_for_people_does_not_end_in_a_200(contest, client, organiser):
    client.logout()
    assert client.get(f"{PAGE}plan/", headers=bearer(organiser), follow=True).status_code == 401


def test_a_script_with_no_token_does_not_end_in_a_200_either(contest, client):
    client.logout()
    assert client.get(f"{PAGE}plan/", headers={"User-Agent": "curl/8.5"}, follow=True).status_code == 401


def test_a_student_who_has_a_place_is_led_to_it_and_not_asked_for_a_code(contest, client):
    client.force_login(students(contest, "Ann")[0])
    assert "<h1>Your contests</h1>" in client.get("/join/").text


def test_merging_keeps_an_assignments_grade_for_a_bot_over_one_for_nothing(contest, member):
    [ann] = students(contest, "Ann")
    [listed] = enrolment.add_students(contest, [("Cy Young",)])
    stray = enrolment.enrol(contest, member)
    assignment = contest.assignments.create(name="One", deadline=timezone.now())
    submission = assignment.submissions.create(version=ann.bots.get().versions.get(), final=True)
    assignment.grades.create(student=listed, deadline=assignment.deadline, submission=submission, points=70)
    assignment.grades.create(student=stray, deadline=assignment.deadline, points=0)
    assert roster.merge(stray, listed).grades.get().points == 70


def test_a_token_changes_nothing_through_a_page(contest, client, organiser):
    client.logout()
    client.post(PAGE, {"action": "roster", "students": "Al"}, headers=bearer(organiser))
    assert not rows(contest)


def test_a_student_cannot_be_an_assistant(contest, client):
    students(contest, "Ann")
    assert "ann1 is a student here" in client.post(PAGE, {"action": "appoint", "username": "ann1"}).text
    assert not contests.change(contest).assistants.exists()
