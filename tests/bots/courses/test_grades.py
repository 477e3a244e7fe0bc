"""Grades and sources say what was played, and a finished event's stay as they are."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.db.models import F
from django.utils import timezone

from accounts.deletion import delete_account
from bots import versions
from bots.competitions import duels, enrolment, entries, tournaments
from bots.courses import contests, roster
from bots.jobs import scheduler
from bots.models import Block, BotFile, Fault, Pick, Run, Version
from league import leagues
from league.models import Entry, Event
from tests.bots.classes import grades, hand_in, make_contest, sources, students, team
from tests.bots.leagues import play_next, work
from tests.kit.sources import source
from upcard_kit.arena.blocks import GAVE_UP

pytestmark = [pytest.mark.django_db, pytest.mark.needs("sandbox")]


@pytest.fixture
def contest(organiser):
    return make_contest(organiser)


def final(contest, format="round_robin", **options):
    return tournaments.launch(contest, "Final", format=format, length_count=2, **options)


@pytest.mark.parametrize("format", ["round_robin", "ladder"])
def test_nothing_done_after_the_final_changes_its_grades_or_sources(contest, member, format, monkeypatch):
    monkeypatch.setattr("bots.competitions.ladder.SETTLED_AFTER_MATCHES", 1)
    ann, bob, cy = students(contest, "Ann", "Bob", "Cy")
    di, fay = enrolment.add_students(contest, [("Di", ""), ("Fay", "")])
    event = final(contest, format)
    work()
    tournaments.cancel(event, by=None)
    graded, handed_in = grades(event), sources(event)
    assert ({row["Status"] for row in graded.values()}, len(handed_in)) == ({"final"}, 4)

    hand_in(ann, contest, source("'newer'"))
    versions.retire(ann.bots.get())
    delete_account(bob)
    roster.remove(cy.studies.get())
    roster.remove(fay)
    roster.reissue(ann.studies.get())
    roster.join(member, di.code)
    hand_in(member, contest)
    _, gus = enrolment.add_students(contest, [("Eve", ""), ("Gus", "")])
    roster.remove(gus)
    contests.change(contest, deadline=timezone.now() - timedelta(days=1), runtimes=["java"])
    leagues.change_league(contest, tiebreaks=[], win_points=0)
    work()
    for name, account in (("Bob", "(deleted)"), ("Di", "member")):
        graded[name]["Account"] = account
    assert (grades(event), sources(event)) == (graded, handed_in)
    assert ann.bot_files.count() == 1

    leagues.delete_league(contest)
    scheduler.sweep()
    assert {file.owner for file in BotFile.objects.all()} == {cy, member}


def test_one_who_is_taken_off_before_an_event_ends_with_no_bot_in_it_has_no_row(contest):
    students(contest, "Zoe", "Émile", "ann")
    [di] = enrolment.add_students(contest, [("Di", "")])
    first = final(contest)
    work()
    second = final(contest)
    roster.remove(di)
    work()
    assert (list(grades(first)), list(grades(second))) == (["ann", "Di", "Émile", "Zoe"], ["ann", "Émile", "Zoe"])


def test_the_upload_page_tells_one_who_joined_by_a_code_who_gets_their_source(contest, client, member):
    told = []
    for user in (*students(contest, "Ann"), member):
        client.force_login(user)
        told.append("organisers of a contest" in client.get("/bots/upload/").text)
    assert told == [True, False]


def test_one_who_never_joined_by_a_code_keeps_a_row_with_no_name_and_no_source(contest, member):
    students(contest, "Ann")
    hand_in(member, contest, name="member's own")
    event = final(contest)
    work()
    delete_account(member)
    _, gone = grades(event).values()
    assert (gone["Rank"] in (1, 2), "member" in str(gone), BotFile.objects.count()) == (True, False, 1)


def test_grades_are_provisional_until_the_last_yardstick_match_is_over(contest, organiser, client):
    students(contest, "Ann", "Bob")
    event = final(contest, yardsticks=entries.house_bots().filter(name="random"))
    Block.objects.filter(duel__kind="yardstick").update(due_at=timezone.now() + timedelta(days=1))
    work()
    client.force_login(organiser)
    assert (event.fixtures.in_play().count(), grades(event)["Ann"]["Status"]) == (0, "provisional")
    assert ("provisional.txt" in sources(event), event.finished) == (True, False)
    assert "provisional" in client.get(f"/events/{event.pk}/grades.csv")["Content-Disposition"]
    Block.objects.update(due_at=timezone.now() - timedelta(days=1))
    work()
    assert (grades(event)["Ann"]["Status"], "provisional.txt" in sources(event)) == ("final", False)
    assert client.get(f"/events/{event.pk}/matches/").text.count("bot v1 v house:random") == 2


def test_an_upload_within_an_extension_does_not_enter_a_final_that_has_begun(contest, client):
    ann, _ = students(contest, "Ann", "Bob")
    contests.change(contest, deadline=timezone.now())
    roster.extend(ann.studies.get(), timezone.now() + timedelta(days=1))
    event = final(contest, "double_round_robin")
    newer = hand_in(ann, contest, source("'newer'"))
    client.force_login(ann)
    assert "Final of CS began with v1, and plays that to its end." in client.get(newer.get_absolute_url()).text
    work()
    assert {version.number for duel in event.duels.all() for version in duel.versions} == {1}
    assert grades(event)["Ann"]["Version"] == 1


def test_what_the_first_release_stored_comes_right(contest, monkeypatch):
    monkeypatch.setattr("bots.competitions.ladder.SETTLED_AFTER_MATCHES", 1)
    ann, *_ = students(contest, "Ann", "Bob", "Cy")
    cup, ladder = final(contest), final(contest, "ladder")
    scheduler.sweep()
    versions.retire(ann.bots.get())
    work()
    tournaments.cancel(ladder, by=None)

    def state():
        rungs = list(ladder.rungs.values_list("version", "rating", "games"))
        tallies = list(Entry.objects.order_by("pk").values_list("points_for", "points_against"))
        return grades(cup), grades(ladder), rungs, tallies, set(Fault.objects.values_list("reason"))

    right = state()
    Pick.objects.all().delete()
    Fault.objects.update(reason=GAVE_UP)
    ladder.rungs.update(rating=1575)
    Run.objects.update(fitted="as it was")
    for fault in Fault.objects.filter(game=1):
        fixture = fault.duel.match.fixture
        Entry.objects.filter(event=fixture.event, player=fixture.winner).update(points_for=F("points_for") + 200)
    migration = import_module("bots.migrations.0005_pick_what_has_played")
    migration.pick_versions(apps, None)
    migration.mend_forfeits(apps, None)
    assert play_next() is None
    scheduler.sweep()
    assert state() == right


def test_a_cancelled_events_grades_say_so(contest):
    students(contest, "Ann", "Bob")
    tournaments.cancel(event := final(contest), by=None)
    assert grades(event)["Ann"]["Status"] == "cancelled"
    assert "1 of its matches was void" in grades(event)["Ann"]["Note"]
    assert "cancelled.txt" in sources(event)


def test_an_event_that_an_earlier_release_cancelled_says_so_too(contest):
    students(contest, "Ann", "Bob")
    played = final(contest)
    work()
    tournaments.cancel(cancelled := final(contest), by=None)
    Run.objects.update(cancelled=False)
    import_module("bots.migrations.0021_absences_and_cancellations").mark_cancelled(apps, None)
    assert [grades(event)["Ann"]["Status"] for event in (played, cancelled)] == ["final", "cancelled"]


@pytest.mark.parametrize(
    ("minutes_ago", "cancelled"), [([0], False), ([9, 0], False), ([0, 0], True)], ids=["one", "apart", "together"]
)
def test_an_earlier_releases_event_is_not_cancelled_by_matches_voided_singly(contest, minutes_ago, cancelled):
    students(contest, "Ann", "Bob", "Cy", "Di", "Ed", "Flo")
    event, now = tournaments.launch(contest, name="Final", format="swiss", length_count=2), timezone.now()
    for minutes, duel in zip(minutes_ago, event.duels.all(), strict=False):
        duels.void(duel, by=None)
        duel.match.history.filter(ending="void").update(history_date=now - timedelta(minutes=minutes))
    Event.objects.filter(pk=event.pk).update(state=Event.State.FINISHED)
    import_module("bots.migrations.0021_absences_and_cancellations").mark_cancelled(apps, None)
    assert Run.objects.get(event=event).cancelled is cancelled


@pytest.mark.parametrize("finished", [False, True])
def test_an_empty_grade_gives_its_reason(contest, finished):
    _, _, failed, late, retired = students(contest, "Ann", "Bob", "Failed", "Late", "Retired")
    team(contest, "", "Idle")
    enrolment.add_students(contest, [("Away",)])
    Version.objects.filter(bot__owner=failed).update(status="failed")
    contests.change(contest, deadline=timezone.now())
    Version.objects.filter(bot__owner=late).update(uploaded_at=timezone.now() + timedelta(seconds=1))
    versions.retire(retired.bots.get())
    event = final(contest)
    if finished:
        tournaments.cancel(event, by=None)
    notes = {name: row["Note"] for name, row in grades(event).items()}
    assert notes["Away"] == "Had not joined the contest."
    assert notes["Idle"] == "Joined, but entered no bot."
    assert notes["Failed"] == "Their bot failed its trial."
    assert notes["Late"].startswith("Their last upload was late")
    assert notes["Retired"] == "Retired their bot before the event."


def test_a_folder_of_sources_bears_its_students_name_in_any_script(contest):
    students(contest, "李明", "प्रिया शर्मा", "../..")
    folders = {name.split("/")[0].rpartition("-")[0] for name in sources(final(contest)) if "/" in name}
    assert folders == {"李明", "प्रिया-शर्मा", "unnamed"}
