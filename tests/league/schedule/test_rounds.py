"""An event that runs itself with real cards. Only timers move it on."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from jobs.models import Timer
from league import events, members
from league.draw import entries, manual_pairings, rounds
from league.models import Event, Notice
from league.models.formats import FORMAT_SPECS
from league.results import disputes, writes
from league.schedule import agenda, controls
from tests.league.nights import named, play_out, table_of
from tests.support.timers import fire_timers

pytestmark = pytest.mark.django_db


def opened(event):
    return last.number if (last := rounds.latest(event)) else 0


def seats(round):
    return round.fixtures.count() + round.fixtures.exclude(away=None).count()


def state(event):
    return Event.objects.get(pk=event.pk).state


def test_round_one_is_paired_at_the_start_and_no_sooner(announce, wait):
    event = announce()
    wait(9.9)
    assert opened(event) == 0
    wait(0.1)
    assert opened(event) == 1
    assert state(event) == "under_way"


def test_the_next_round_follows_the_last_result_by_the_break(started, wait):
    event = started(break_minutes=3)
    wait(40)
    play_out(rounds.latest(event))
    wait(2.9)
    assert opened(event) == 1
    wait(0.1)
    assert opened(event) == 2


@pytest.mark.parametrize(
    ("size", "settings", "played"),
    [
        (5, {"planned_rounds": 2}, 2),
        (5, {}, 3),
        (3, {"format": "round_robin"}, 3),
        (2, {"format": "double_round_robin"}, 2),
        (5, {"format": "knockout", "third_place": True}, 3),
        (2, {"format": "double_knockout"}, 2),
        (6, {"format": "round_robin", "sections": 2}, 3),
    ],
)
def test_every_format_runs_to_its_end(started, wait, size, settings, played):
    event = started(size, **settings)
    for _ in range(played):
        assert state(event) == "under_way"
        play_out(rounds.latest(event))
        wait(5)
    assert opened(event) == played
    assert state(event) == "finished"


def test_it_finishes_with_its_last_result_and_leaves_no_timer(started):
    event = started(planned_rounds=1)
    play_out(rounds.latest(event))
    fire_timers()
    assert state(event) == "finished"
    assert not Timer.objects.filter(kind="league").exclude(due_at=None).exists()


def test_partners_are_drawn_at_the_start(league, announce, wait):
    event = announce(0, partners="drawn")
    entries.change_field(event, arriving=list(league.players.people()[:5]))
    wait(10)
    assert [table.match.partnership for table in rounds.latest(event).fixtures.all()] == [True]


def test_a_planned_play_off_follows_and_runs_itself(started, wait):
    event = started(planned_rounds=1, qualifiers=2)
    play_out(rounds.latest(event))
    wait(5)
    assert opened(event.playoffs.get()) == 1


def test_with_too_few_it_tells_the_organiser_and_starts_when_more_come(league, organiser, started, wait):
    event = started(1)
    wait(5)
    assert opened(event) == 0
    assert "two players" in Notice.objects.get(user=organiser).text
    for name in ("Bob", "Cy", "Di"):
        entries.enter(event, named(league, name))
        wait(0.05)
    wait(0.2)
    assert rounds.latest(event).fixtures.exclude(away=None).count() == 2


def test_an_event_that_was_missed_does_not_start_the_next_day(announce, wait):
    event = announce()
    wait(24 * 60)
    assert opened(event) == 0
    assert "missed its start" in agenda.next_step(event).waiting_for


def test_a_new_start_is_followed(announce, wait):
    event = announce()
    wait(1)
    events.change_event(event, starts_at=timezone.now() + timedelta(minutes=30))
    wait(29)
    assert opened(event) == 0
    wait(1)
    assert opened(event) == 1


def test_a_cancelled_event_does_not_start(announce, wait):
    events.move_event(event := announce(), Event.State.CANCELLED)
    wait(10)
    assert opened(event) == 0


def test_a_dispute_holds_the_next_round_until_it_is_settled(league, started, wait):
    event = started()
    table = table_of(play_out(rounds.latest(event)), "Ann")
    disputes.dispute(table, named(league, "Ann"), "It was 52.", by=None)
    wait(30)
    assert opened(event) == 1
    disputes.settle_dispute(table, by=None)
    wait()
    assert opened(event) == 2


def test_a_result_that_is_taken_back_in_the_break_starts_it_again(started, wait):
    event = started()
    table = table_of(play_out(first := rounds.latest(event)), "Ann")
    wait(4)
    writes.resume(table, game=1, by=None)
    wait(4)
    play_out(first)
    wait(4)
    assert opened(event) == 1


def test_nothing_is_paired_until_a_pause_ends(started, wait):
    event = started()
    controls.pause(event)
    play_out(rounds.latest(event))
    wait(30)
    assert opened(event) == 1
    controls.pause(event, paused=False)
    wait()
    assert opened(event) == 2


def test_a_round_that_the_organiser_pairs_early_is_not_paired_twice(started, wait):
    event = started(6)
    play_out(rounds.latest(event))
    wait(1)
    rounds.open_next_round(event)
    wait(10)
    assert opened(event) == 2


def test_unpairing_a_round_pauses_it(started, wait):
    event = started()
    manual_pairings.unpair_round(rounds.latest(event))
    wait(1)
    assert opened(event) == 0


def test_a_reopened_event_stays_open(started, wait):
    event = started(planned_rounds=1)
    play_out(rounds.latest(event))
    wait()
    events.reopen_event(event)
    wait(1)
    assert state(event) == "under_way"


def test_it_finishes_when_too_few_are_left(league, started, wait):
    event = started(2, planned_rounds=3)
    play_out(rounds.latest(event))
    entries.withdraw(event, named(league, "Bob"))
    wait()
    assert state(event) == "finished"


def test_a_round_that_cannot_be_paired_pauses_it_with_the_reason(organiser, started, monkeypatch):
    monkeypatch.setitem(FORMAT_SPECS, "round_robin", replace(FORMAT_SPECS["round_robin"], most_players=3))
    assert started(format="round_robin").paused
    assert "holds 3 players" in Notice.objects.get(user=organiser).text


def test_an_event_without_rounds_cannot_run_itself(announce):
    with pytest.raises(ValidationError, match="has no rounds"):
        announce(format="open")


def test_open_play_opens_at_its_start(announce, wait):
    event = announce(format="open", runs_itself=False)
    wait(9)
    assert state(event) == "upcoming"
    wait(1)
    assert state(event) == "under_way"


def reminded(words):
    return sorted(
        Notice.objects.filter(kind="reminder", subject__contains=words).values_list("player__name", flat=True)
    )


def test_a_day_ahead_all_but_those_who_cannot_come_are_reminded_once(league, wait):
    _, bob, _ = members.add_players(league, ["Ann", "Bob", "Cy"])
    event = events.create_event(league, "Night", starts_at=timezone.now() + timedelta(days=7))
    event.signups.create(player=bob, coming=False)
    wait(6 * 24 * 60 - 1)
    assert reminded("") == []
    wait(1)
    events.change_event(event, fee="$5")
    wait(1)
    assert reminded("Reminder") == ["Ann", "Cy"]


def test_those_who_are_coming_are_reminded_shortly_before(league, wait):
    ann, _ = members.add_players(league, ["Ann", "Bob"])
    event = events.create_event(league, "Night", starts_at=timezone.now() + timedelta(hours=2))
    event.signups.create(player=ann)
    wait(106)
    assert reminded("starts soon") == ["Ann"]


@pytest.mark.parametrize("format", ["swiss", "round_robin"])
@pytest.mark.parametrize(("size", "sections"), [(2, 2), (3, 2), (5, 3)])
def test_it_starts_although_someone_is_alone_in_a_section(started, format, size, sections):
    event = started(size, format=format, sections=sections)
    assert seats(rounds.latest(event)) == size
    assert Notice.objects.filter(subject__contains="you now play in").count() == 1


@pytest.mark.parametrize(("qualifiers", "seated"), [(None, 3), (1, 2)])
def test_someone_left_alone_changes_section_unless_they_qualify(league, started, wait, qualifiers, seated):
    event = started(4, sections=2, planned_rounds=2, qualifiers=qualifiers)
    play_out(rounds.latest(event))
    entries.withdraw(event, named(league, "Ann"))
    wait(event.break_minutes)
    assert seats(event.rounds.get(number=2)) == seated
