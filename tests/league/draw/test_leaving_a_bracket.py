"""Whoever leaves a bracket is placed as if they had lost their next match and every one after it."""

import io

import pytest
from django.core.management import call_command

from backups import league_files
from league import events
from league.draw import entries, rounds
from league.models import Event
from league.results import writes
from tests.league.nights import named, night, play_out, table_of, win
from tests.league.stages import as_an_older_file, places, through_a_sheet, through_an_older_sheet

KINDS = {
    "single": ("knockout", {}),
    "third place": ("knockout", {"third_place": True}),
    "double": ("double_knockout", {}),
    "double, no replay": ("double_knockout", {"replay_final": False}),
}


def bracket(league, kind, size):
    format, settings = KINDS[kind]
    return night(league, size, format, tiebreaks=[], **settings)


def play(event, count=99, loser=None):
    """Finish the open round and play so many more. The first in the alphabet wins, unless they are the `loser`."""
    while True:
        for fixture in event.fixtures.in_play():
            win(fixture, min(player.name for player in fixture.players if player.name != loser))
        if not count or rounds.why_no_more(event):
            return event
        rounds.open_next_round(event)
        count -= 1


def leaves(event, name):
    entries.withdraw(event, named(event.league, name))


def rank_of(event, name):
    return next(rank for rank, each in places(event) if each == name)


@pytest.mark.slow
@pytest.mark.parametrize(("size", "name"), [(5, "Di"), (8, "Ann")])
@pytest.mark.parametrize("kind", KINDS)
def test_leaving_at_any_stage_gives_the_table_that_losing_would(league, kind, size, name):
    for played in range(1, 7 if "double" in kind else 4):
        stayed, left = (play(bracket(league, kind, size), played) for _ in range(2))
        leaves(left, name)
        assert places(play(left)) == places(play(stayed, loser=name)), played


@pytest.mark.parametrize("paired", [False, True], ids=["before it is paired", "and forfeits"])
@pytest.mark.parametrize("kind", KINDS)
def test_an_unbeaten_finalist_who_leaves_is_second(league, kind, paired):
    event = play(bracket(league, kind, 8), 5 if "double" in kind else 2)
    if paired:
        final = table_of(rounds.open_next_round(event), "Ann")
    leaves(event, "Ann")
    if paired:
        writes.forfeit(final, 0, by=None)
    assert places(play(event))[:3] == [(1, "Bob"), (2, "Ann"), (3, "Cy")]


@pytest.mark.parametrize("void", [False, True], ids=["in play", "void"])
def test_a_finalist_who_leaves_an_unplayed_final_is_second(league, void):
    event = play(bracket(league, "single", 4), 1)
    final = rounds.open_next_round(event).fixtures.get()
    leaves(event, "Ann")
    if void:
        writes.void(final, by=None)
    assert places(event)[:2] == [(1, "Bob"), (2, "Ann")]


@pytest.mark.parametrize(("leaver", "champion"), [("Ann", "Bob"), ("Bob", "Ann")])
def test_a_finalist_who_leaves_before_the_replay_is_second(league, leaver, champion):
    event = play(bracket(league, "double", 4), 3)
    win(rounds.open_next_round(event).fixtures.get(), "Bob")
    leaves(event, leaver)
    assert places(play(event))[:2] == [(1, champion), (2, leaver)]


def test_a_player_who_leaves_after_only_a_bye_is_placed(league):
    event = bracket(league, "single", 3)
    rounds.open_next_round(event)
    leaves(event, "Ann")
    assert places(play(event)) == [(1, "Bob"), (2, "Ann"), (3, "Cy")]


@pytest.mark.parametrize("kind", ["third place", "double"])
def test_a_leaver_is_at_once_behind_those_who_have_got_as_far(league, kind):
    event = play(bracket(league, kind, 8), 1)
    leaves(event, "Ann")
    assert rank_of(event, "Ann") == 4


def test_two_who_leave_before_they_meet_both_lose(league):
    event = play(bracket(league, "third place", 8), 1)
    for name in ("Ann", "Di"):
        leaves(event, name)
    assert places(play(event))[:4] == [(1, "Bob"), (2, "Cy"), (3, "Ann"), (3, "Di")]


@pytest.mark.parametrize("kind", KINDS)
def test_going_home_after_the_last_match_moves_nobody(league, kind):
    before = places(event := play(bracket(league, kind, 6)))
    entries.change_field(event, leaving=list(league.players.all()))
    assert places(event) == before


def test_someone_who_comes_back_in_time_is_in_again(league):
    event = play(bracket(league, "third place", 4), 1)
    leaves(event, "Ann")
    entries.enter(event, named(league, "Ann"))
    assert rank_of(play(event), "Ann") == 1


@pytest.fixture
def finished(league):
    """Ann won her semi-final and left."""
    event = bracket(league, "third place", 4)
    play_out(rounds.open_next_round(event))
    leaves(event, "Ann")
    events.finish_event(play(event))
    return event


BY_LAST_SEAT = [(1, "Bob"), (2, "Cy"), (3, "Di"), (4, "Ann")]
AS_IF_SHE_LOST = [(1, "Bob"), (2, "Ann"), (3, "Cy"), (4, "Di")]


def test_a_stored_bracket_keeps_its_table_until_it_is_reopened(finished):
    Event.objects.filter(pk=finished.pk).update(ranked_by_last_seat=True)
    call_command("rebuild", stdout=io.StringIO())
    assert places(finished) == BY_LAST_SEAT
    assert places(through_a_sheet(finished)) == BY_LAST_SEAT
    events.reopen_event(finished)
    assert places(finished) == AS_IF_SHE_LOST


def test_a_bracket_in_an_older_league_file_keeps_its_table(finished):
    copy = league_files.load_league(as_an_older_file(finished.league, "ranked_by_last_seat"))
    assert places(Event.objects.get(season__league=copy)) == BY_LAST_SEAT


def test_a_bracket_in_an_older_sheet_keeps_its_table(finished):
    assert places(through_an_older_sheet(finished, "ranked_by_last_seat")) == BY_LAST_SEAT


def test_a_new_bracket_has_the_same_table_in_a_sheet(finished):
    assert places(through_a_sheet(finished)) == AS_IF_SHE_LOST
