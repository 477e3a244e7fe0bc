"""A teacher's roster and plan, and what a student's pages tell them."""

import re
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from accounts import tokens
from accounts.deletion import delete_account
from bots.competitions import duels, enrolment, entries, estimates, tournaments
from bots.competitions.entries import Lineup
from bots.courses import contests, roster
from bots.models import Duel, Entrant
from league.models import Event
from tests.bots.classes import grades, hand_in, make_contest, students
from tests.kit.sources import source
from tests.league.confirming import go_on
from upcard_kit.arena.statistics import Tally

PAGE, PLAN = "/leagues/cs/contest/", "/leagues/cs/contest/plan/"


@pytest.fixture
def contest(organiser, client):
    client.force_login(organiser)
    return make_contest(organiser, admission="code", public=False)


def places(contest):
    return {student.name: student.user for student in contest.students.filter(removed=False)}


def test_joining_a_members_only_contest_opens_it(contest, member, client):
    client.force_login(member)
    assert client.get("/leagues/cs/").status_code == 404
    client.post("/join/", {"code": contest.contest.code})
    assert client.get("/leagues/cs/").status_code == 200
    roster.remove(member.studies.get())
    assert client.get("/leagues/cs/").status_code == 404


def test_a_classmates_code_and_then_ones_own_gives_the_classmate_their_place_back(contest, member, outsider, client):
    ann, bob = enrolment.add_students(contest, [("Ann", ""), ("Bob", "")])
    students(contest, "Cy")
    client.force_login(member)
    assert "as Bob. If that is not you" in client.post("/join/", {"code": bob.code}, follow=True).text
    hand_in(member, contest)
    event = tournaments.launch(contest, "Final", format="round_robin")
    roster.join(member, ann.code)
    roster.join(outsider, bob.code)
    assert (places(contest)["Ann"], places(contest)["Bob"]) == (member, outsider)
    assert [row["Bot"] for row in grades(event).values()] == ["bot", None, "bot"]


def test_the_shared_code_and_then_ones_own_leaves_one_row_with_its_extension(contest, member):
    [ann] = enrolment.add_students(contest, [("Ann", "")])
    contests.change(contest, deadline=timezone.now())
    roster.extend(roster.join(member, contest.contest.code), until := timezone.now() + timedelta(days=1))
    assert (roster.join(member, ann.code).extension, places(contest)) == (until, {"Ann": member})


def test_a_teacher_corrects_a_row_reissues_its_code_and_removes_it(contest, client):
    [ann] = students(contest, "Ann")
    place = ann.studies.get()
    page, old = f"/students/{place.pk}/", place.code
    assert "required" in client.post(page, {"name": " "}).text
    client.post(page, {"name": "Anne", "email": "a@example.org"})
    client.post(page, {"name": "Anne", "action": "reissue"})
    place.refresh_from_db()
    assert (place.name, place.email, place.user, roster.is_code(old)) == ("Anne", "a@example.org", None, False)
    roster.join(ann, place.code)
    client.post(page, {"name": "Anne", "action": "remove"})
    assert (places(contest), Lineup(contest).versions, client.get(page).status_code) == ({}, {}, 404)
    roster.join(ann, shared := contest.contest.code)
    assert len(Lineup(contest).versions) == 1
    client.post(PAGE, {"action": "renew_code"})
    assert not roster.is_code(shared)


def test_a_deleted_accounts_code_admits_nobody_until_it_is_reissued(contest, client):
    [ann] = students(contest, "Ann")
    place = ann.studies.get()
    delete_account(ann)
    assert (roster.is_code(place.code), "Account deleted" in client.get(PAGE).text) == (False, True)
    roster.reissue(place)
    assert roster.is_code(place.code)


def test_an_extension_must_end_after_the_deadline(contest, client):
    [ann] = enrolment.add_students(contest, [("Ann", "")])
    with pytest.raises(ValidationError, match="no deadline"):
        roster.extend(ann, timezone.now())
    contests.change(contest, deadline=timezone.now())
    page = client.post(PAGE, {"action": "extend", "student": ann.pk, "until": "2020-01-01T10:00"}).text
    assert "An extension ends after the deadline" in page
    assert 'value="2020-01-01T10:00"' in page
    assert contest.students.get().extension is None


def test_the_plan_shows_the_deadline_and_extensions_and_counts_the_yardsticks(contest, client):
    ann, _, _ = students(contest, "Ann", "Bob", "Cy")
    contests.change(contest, deadline=timezone.now())
    assert "no extension is running" in client.get(PLAN).text
    roster.extend(ann.studies.get(), timezone.now() + timedelta(days=1))
    yardsticks = [bot.pk for bot in entries.house_bots()[:2]]
    page = client.post(PLAN, {"estimate": "", "name": "Typed", "size": "swiss 20", "yardsticks": yardsticks}).text
    assert "The deadline was" in page
    assert "Ann, until" in page
    assert re.search(r"Round robin, 100</label></th>\s*<td class=\"num\">900<", page)
    assert 'value="Typed"' in page
    assert 'value="swiss 20" checked' in page
    assert not Event.objects.exists()
    refused = client.post(PLAN, {"name": "Ladder", "size": "ladder 100", "yardsticks": yardsticks}).text
    assert "A ladder has no yardsticks" in refused
    assert not Event.objects.exists()


def test_a_final_is_made_beside_a_ladder_of_the_same_name_and_once_for_each_key(contest, client):
    students(contest, "Ann", "Bob")
    client.post(PLAN, {"name": "Final", "size": "ladder 100", "request_key": "a"})
    for _ in range(2):
        client.post(PLAN, {"name": "Final", "size": "round_robin 10", "hidden": "on", "request_key": "b"})
    assert sorted(Event.objects.values_list("format", "hidden")) == [("ladder", False), ("round_robin", True)]


def test_the_same_challenge_is_a_new_one_under_a_new_key_and_a_retry_under_none(contest, client):
    ann, bob = students(contest, "Ann", "Bob")
    body = {"version": ann.bots.get().versions.get().pk, "opponent": bob.bots.get().versions.get().pk}
    signed = {"Authorization": f"Bearer {tokens.issue(ann, 'script')}"}
    client.logout()
    for key in ({}, {}, {"Idempotency-Key": "a"}, {"Idempotency-Key": "a"}):
        assert client.post("/api/v1/duels/", body, "application/json", headers=signed | key).status_code == 200
    assert Duel.objects.count() == 2


def test_a_late_upload_says_so_whenever_its_author_looks(contest, client):
    [ann] = students(contest, "Ann")
    contests.change(contest, deadline=timezone.now())
    late = hand_in(ann, contest, source("'late'"))
    client.force_login(ann)
    assert "too late to count" in client.get(late.get_absolute_url()).text
    assert "too late to count" in client.get(f"/api/v1/versions/{late.pk}/").json()["obstacles"][0]
    roster.extend(ann.studies.get(), timezone.now() + timedelta(days=1))
    assert "too late" not in client.get(late.get_absolute_url()).text


def test_a_benched_version_is_not_called_ready(contest, client):
    [ann] = students(contest, "Ann")
    Entrant.objects.update(benched=(version := ann.bots.get().versions.get()))
    client.force_login(ann)
    for address in (version.get_absolute_url(), version.bot.get_absolute_url(), "/bots/"):
        page = client.get(address).text
        assert ">benched<" in page
        assert ">ready<" not in page
        assert "without a fault" not in page


@pytest.mark.parametrize(("wins", "shown"), [(90, "good"), (10, "bad")])
def test_only_a_better_version_is_shown_as_a_success(contest, client, wins, shown):
    [ann] = students(contest, "Ann")
    duel = duels.compare_with_last(ann, hand_in(ann, contest, source("2")))
    Duel.objects.update(sums=Tally(50, wins, 100 - wins, net_wins_squared=160).to_dict())
    duel.match.over = True
    duel.match.save()
    client.force_login(ann)
    assert f'class="notice {shown}"><strong>bot v2 is' in client.get(duel.get_absolute_url()).text


def test_two_bots_of_one_name_are_told_apart_by_their_authors(contest, client):
    ann, _ = students(contest, "Ann", "Bob")
    event = tournaments.launch(contest, "Cup", format="round_robin")
    assert sorted(event.duels.get().names) == ["bot v1 by ann1", "bot v1 by bob1"]
    assert [player.name for player in contest.players.all()] == ["bot", "bot by bob1"]
    client.force_login(ann)
    assert re.findall(r">(bot by \w+)<", client.get("/bots/challenge/").text) == ["bot by ann1", "bot by bob1"]


def test_the_same_file_again_is_said_to_be_no_new_version(contest, client):
    [ann] = students(contest, "Ann")
    client.force_login(ann)
    page = client.post("/bots/upload/", {"file": SimpleUploadedFile("bot.py", source().encode())}, follow=True).text
    assert "These are the same files as bot v1" in page


def test_a_deleted_organisers_cancelling_is_not_put_down_to_upcard(contest, organiser, client):
    students(contest, "Ann", "Bob")
    event = tournaments.launch(contest, "Cup", format="round_robin")
    go_on(client.post(f"/events/{event.pk}/control/", {"action": "cancel"}))
    delete_account(organiser)
    assert event.duels.get().match.history.latest().history_change_reason == "a deleted account"


def test_one_plan_is_recommended_for_the_time(contest, client):
    students(contest, "Ann", "Bob", "Cy")
    assert client.get(PLAN).context["chosen"] == "round_robin 200"


def test_the_quickest_plan_is_offered_when_none_fits():
    sizes = [estimates.Size(Event.Format.SWISS, games, games, timedelta(minutes=games)) for games in (100, 20)]
    assert estimates.recommended(sizes, timedelta(minutes=200)).games_a_match == 100
    assert estimates.recommended(sizes, timedelta(minutes=5)).games_a_match == 20


def test_a_ladder_is_not_called_a_final(contest, client):
    client.post(PLAN, {"size": "ladder 100"})
    assert Event.objects.get().name == "Practice ladder"


def test_a_contest_shows_no_seasons_merges_or_blocks(contest, client):
    pages = "".join(client.get(f"/leagues/cs/{page}").text for page in ("", "manage/", "contest/settings/"))
    assert not re.findall("Season|season<|merge|in a block|this league", pages)


def test_the_home_pages_box_takes_the_code_of_a_class(contest, client):
    code = contest.contest.code
    assert client.get(reverse("pad:code"), {"code": code.lower()})["Location"] == reverse(
        "bots:join", query={"code": code}
    )
