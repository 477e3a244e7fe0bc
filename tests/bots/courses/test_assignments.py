"""An assignment marks itself: provisionally after each upload, and finally at each student's deadline."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from accounts.deletion import delete_account
from bots import versions
from bots.competitions import duels, enrolment, entries, thresholds
from bots.courses import assignments, contests, roster
from bots.jobs import scheduler
from bots.models import Assignment, Duel, Version
from core.models import Mail
from jobs.models import Timer
from league import leagues
from league.models import Event, League
from tests.bots.classes import hand_in, make_contest, mark, set_assignment
from tests.bots.courses.course import CRASHES, end_extensions, enrol, points, reach_deadline, rows, tomorrow
from tests.bots.leagues import play_next, upload, work
from tests.kit.sources import source

pytestmark = [pytest.mark.django_db, pytest.mark.needs("sandbox"), pytest.mark.usefixtures("short_marking")]


@pytest.fixture(autouse=True)
def no_fingerprints(monkeypatch):
    monkeypatch.setattr("bots.courses.integrity.queue_fingerprints", lambda *arguments: None)


@pytest.fixture
def contest(organiser):
    return make_contest(organiser)


@pytest.fixture
def ann(contest):
    return enrol(contest, "Ann", team="Red")


@pytest.fixture
def first(contest, ann):
    """Ann has handed in a bot that reaches its one mark."""
    hand_in(ann, contest)
    return set_assignment(contest)


def final_duels():
    return Duel.objects.counted().filter(submission__final=True).order_by("pk")


def subjects(user):
    return list(user.notices.order_by("pk").values_list("subject", flat=True))


def test_an_upload_gets_a_provisional_score(first):
    work()
    assert points(first) == {"Ann": (70, False)}


def test_the_next_upload_gets_its_own(first, contest, ann):
    work()
    hand_in(ann, contest, CRASHES)
    work()
    assert points(first) == {"Ann": (0, False)}


def test_an_upload_that_is_replaced_at_once_is_not_played(first, contest, ann):
    scheduler.sweep()
    newer = hand_in(ann, contest, source("'newer'"))
    scheduler.sweep()
    assert [duel.home for duel in Duel.objects.all()] == [newer]


def test_the_marks_that_are_reached_add_up(contest, ann):
    hand_in(ann, contest)
    first = set_assignment(
        contest, mark(points=60), mark(win_rate="0.6", points="10.5"), mark("shark", "1", 30), games=6
    )
    reach_deadline(first)
    assert points(first) == {"Ann": (Decimal("70.5"), True)}


def test_a_timer_is_set_for_the_reminder_and_then_for_the_deadline(first, contest):
    scheduler.sweep()
    assert Timer.objects.get(kind="bots", key=contest.pk).due_at == first.deadline - timedelta(days=1)
    Timer.objects.all().delete()
    assignments.change(first, deadline=timezone.now() + timedelta(hours=1))
    scheduler.sweep()
    assert Timer.objects.get(kind="bots", key=contest.pk).due_at == first.deadline


def test_a_sweep_with_nothing_to_do_takes_no_lock(first, contest):
    reach_deadline(first)
    revision = League.objects.get(pk=contest.pk).revision
    scheduler.sweep(contest.pk)
    assert League.objects.get(pk=contest.pk).revision == revision


def test_a_team_is_marked_once_and_each_member_gets_the_grade(first, contest):
    enrolment.add_students(contest, [("Bob", "", "", "Red"), ("Cy", "", "", "")])
    reach_deadline(first)
    assert points(first) == {"Ann": (70, True), "Bob": (70, True), "Cy": (0, True)}
    assert rows(first)["Cy"].note == "Has not joined the contest."
    assert final_duels().count() == 1


def test_everyone_gets_the_same_new_deals_and_terms_even_after_an_extension(first, contest):
    hand_in(bob := enrol(contest, "Bob"), contest)
    assignments.extend(first, bob.studies.get(), first.deadline + timedelta(days=1))
    work()
    reach_deadline(first)
    assert points(first) == {"Ann": (70, True), "Bob": (70, False)}
    contests.change(contest, cpu_seconds=5)
    leagues.change_league(contest, preset="oklahoma")
    end_extensions(first)
    early, late = final_duels()
    assert (early.seed, early.limits, early.match.rules) == (late.seed, late.limits, late.match.rules)
    assert early.independent_deals
    assert Duel.objects.filter(seed=early.seed).count() == 2


def test_the_marking_plays_on_until_the_threshold_is_clear(first, monkeypatch):
    for name, value in {"CLEAR_BY": 3, "MORE_GAMES": 2}.items():
        monkeypatch.setattr(thresholds, name, value)
    reach_deadline(first)
    tally = final_duels().get().tally
    assert tally.games >= 6
    assert thresholds.surplus(tally, Decimal("0.5")) == 3


def test_the_marking_stops_at_the_most_games(first, monkeypatch):
    for name, value in {"CLEAR_BY": 20, "MOST_GAMES": 8}.items():
        monkeypatch.setattr(thresholds, name, value)
    reach_deadline(first)
    assert final_duels().get().tally.games == 8


def test_an_upload_in_time_counts_though_its_trial_ends_later(first, contest, ann):
    last = upload(ann, "bot", source("'newer'"), contest)
    reach_deadline(first)
    assert rows(first)["Ann"].version == last


def test_an_upload_that_fails_leaves_the_one_before(first, contest, ann):
    upload(ann, "bot", CRASHES, contest)
    reach_deadline(first)
    assert points(first) == {"Ann": (70, True)}


def test_a_late_upload_is_told_so_and_changes_nothing(first, contest, ann):
    reach_deadline(first)
    late = hand_in(ann, contest, CRASHES)
    work()
    assert points(first) == {"Ann": (70, True)}
    assert "not marked" in entries.prospects(late, late.bot.entrants.all(), Event.objects.none()).obstacles[0]


def test_an_extension_accepts_a_late_upload_for_the_whole_team(contest, ann):
    bob, first = enrol(contest, "Bob", team="Red"), set_assignment(contest)
    reach_deadline(first)
    hand_in(ann, contest)
    assignments.extend(first, bob.studies.get(), timezone.now())
    work()
    assert points(first) == {"Ann": (70, True), "Bob": (70, True)}


def test_an_open_assignment_takes_a_new_bot_after_the_contests_own_deadline(contest, ann):
    contests.change(contest, deadline=timezone.now())
    first = set_assignment(contest)
    assert hand_in(ann, contest) == rows(first)["Ann"].version


def test_joining_a_team_after_the_deadline_earns_nothing(first, contest):
    bob = enrol(contest, "Bob")
    reach_deadline(first)
    roster.correct(bob.studies.get(), enrolment.Details("Bob", team="Red"))
    work()
    assert points(first)["Bob"] == (0, True)


def test_merging_two_rows_keeps_the_grade_that_was_earned(contest, member):
    [listed] = enrolment.add_students(contest, [("Ann Lee", "71")])
    hand_in(member, contest)
    reach_deadline(first := set_assignment(contest))
    roster.merge(listed, member.studies.get())
    assert points(first) == {"Ann Lee": (70, True)}


def test_deleting_an_account_during_the_marking_costs_the_team_nothing(first, contest, ann):
    enrol(contest, "Bob", team="Red")
    Assignment.objects.update(deadline=timezone.now())
    scheduler.sweep()
    delete_account(ann)
    work()
    assert points(first) == {"Ann": (70, True), "Bob": (70, True)}
    assert rows(first)["Bob"].version.file_id


@pytest.mark.parametrize("leave", [lambda user: versions.retire(user.bots.get()), delete_account])
@pytest.mark.parametrize("reopened_first", [False, True])
def test_a_moved_deadline_keeps_a_graded_version_whose_bot_is_gone(first, ann, leave, reopened_first):
    reach_deadline(first)
    if reopened_first:
        assignments.change(first, deadline=tomorrow())
    leave(ann)
    assignments.change(first, deadline=tomorrow())
    assert not rows(first)["Ann"].final
    reach_deadline(first)
    assert points(first) == {"Ann": (70, True)}
    assert rows(first)["Ann"].version.file_id


def test_a_yardstick_that_is_retired_still_plays(contest, ann, organiser):
    yardstick = upload(organiser, "Secret")
    work()
    first = set_assignment(contest, mark(Version.objects.get(pk=yardstick.pk)))
    versions.retire(yardstick.bot)
    hand_in(ann, contest)
    reach_deadline(first)
    assert final_duels().get().tally.hands
    assert rows(first)["Ann"].warnings == []


def test_staff_are_warned_of_a_yardstick_that_forfeits(contest, ann, organiser):
    hand_in(ann, contest)
    first = set_assignment(contest, mark(hand_in(organiser, contest, CRASHES, "Secret")))
    reach_deadline(first)
    assert rows(first)["Ann"].warnings == ["The yardstick Secret v1 forfeited 2 of the games."]


def test_a_final_duel_that_is_voided_is_played_again(first):
    Assignment.objects.update(deadline=timezone.now())
    scheduler.sweep()
    duels.void(final_duels().get(), by="An administrator")
    work()
    assert points(first) == {"Ann": (70, True)}


def test_new_points_need_no_more_games(first):
    reach_deadline(first)
    assignments.change(first, marks=[mark(points=80)])
    scheduler.sweep()
    assert play_next() is None
    assert points(first) == {"Ann": (80, True)}


def test_a_new_win_rate_has_everyone_marked_again_on_the_same_deals(first):
    reach_deadline(first)
    before = final_duels().get()
    assignments.change(first, marks=[mark(win_rate="0.4")])
    assert points(first) == {"Ann": (None, False)}
    work()
    assert points(first) == {"Ann": (70, True)}
    assert Duel.objects.exclude(pk=before.pk).get().seed == before.seed


def test_an_override_outlasts_the_marking_and_every_reason_is_kept(first, ann, organiser):
    assignments.override(first, ann.studies.get(), Decimal(50), "Copied a part", by=organiser)
    reach_deadline(first)
    assert points(first) == {"Ann": (50, True)}
    assignments.override(first, ann.studies.get(), None, "Appeal upheld", by=organiser)
    assert points(first) == {"Ann": (70, True)}
    assert [each.reason for each in rows(first)["Ann"].overrides] == ["Copied a part", "Appeal upheld"]


def test_an_override_needs_a_reason(first, ann, organiser):
    with pytest.raises(ValidationError, match="Give a reason"):
        assignments.override(first, ann.studies.get(), Decimal(50), " ", by=organiser)


def test_a_student_is_told_the_deadline_is_reminded_once_and_gets_the_grade(contest, ann, settings):
    settings.UPCARD_SENDS_MAIL = True
    hand_in(ann, contest)
    first = set_assignment(contest, deadline=timezone.now() + timedelta(hours=20))
    Assignment.objects.update(created_at=timezone.now() - timedelta(days=3))
    work()
    reach_deadline(first)
    told, reminder, grade = subjects(ann)
    assert told.startswith("First is due ")
    assert reminder == f"Reminder: {told}"
    assert grade == "First: 70 of 70 points"
    assert list(Mail.objects.order_by("pk").values_list("subject", flat=True)) == subjects(ann)


def test_the_tournament_waits_for_extensions_and_plays_what_was_handed_in(contest, ann):
    handed_in = {hand_in(ann, contest), hand_in(bob := enrol(contest, "Bob"), contest)}
    final = assignments.create(contest, name="Final", deadline=tomorrow(), games=2, marks=[], tournament="round_robin")
    assignments.extend(final, bob.studies.get(), tomorrow())
    reach_deadline(final)
    assert final.event is None
    hand_in(ann, contest, CRASHES)
    end_extensions(final)
    assert set(final.event.duels.get().versions) == handed_in
    assert final.event.finished


def test_organisers_are_told_of_a_tournament_that_cannot_start(contest, organiser):
    reach_deadline(set_assignment(contest, tournament="swiss"))
    assert subjects(organiser) == ["The tournament of First could not start"]
    assert not Event.objects.exists()


@pytest.mark.parametrize("whole_league", [False, True])
def test_deleting_leaves_no_duels(first, contest, whole_league):
    work()
    reach_deadline(first)
    leagues.delete_league(contest) if whole_league else assignments.delete(first)
    scheduler.sweep()
    assert not Duel.objects.exists()
