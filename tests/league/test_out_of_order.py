"""Writes in orders that nobody plans. The state machine in `machine` looks for more."""

import pytest
from django.core.exceptions import ValidationError
from django.db import connection

from league import events, leagues, members, tasks
from league.draw import entries, manual_pairings, rounds
from league.merges import merge_players
from league.models import Event, League, Player, Rating
from league.results import disputes, writes
from league.standings import tables
from sheets.reader.exceptions import SheetError
from tests.league.factories import make_event, make_fixture, play
from tests.league.nights import night, play_out, seating, table_of, win
from tests.sheets.importing import FINALS, take


def test_a_merge_carries_the_rating_over_though_the_two_shared_no_event(league, players):
    ann, bob, cy, _ = players
    play(make_event(league), ann, cy)
    tasks.refresh_ratings()
    merge_players(bob, ann)
    tasks.refresh_ratings()
    assert Rating.objects.get(player=bob).matches == 1


def test_a_correction_further_up_the_bracket_leaves_a_double_forfeit_standing(league):
    cup = night(league, 4, "knockout")
    first = play_out(rounds.open_next_round(cup))
    final = rounds.open_next_round(cup)
    writes.forfeit_both(final.fixtures.get(), by=None)
    [said] = win(table_of(first, "Di"), "Di", game=1).followed
    assert "That match stands" in said
    assert (seating(final), final.fixtures.get().double_forfeit) == ([("Ann", "Bob")], True)


def test_a_merge_does_not_take_away_a_double_forfeit(event, players):
    ann, bob, *_ = players
    writes.forfeit_both(make_fixture(event, ann, bob), by=None)
    with pytest.raises(ValidationError, match="played each other"):
        merge_players(ann, bob)
    assert sum(row.record.lost for row in tables.event_table(event)) == 2


def test_an_event_and_a_league_can_be_deleted_after_an_import(league):
    take(league, f"{FINALS}|Una,Vic,104,7", event="First")
    take(league, f"{FINALS}|Wyn,Xan,150,0", event="Second")
    first = Event.objects.get(name="First")
    writes.void(first.fixtures.get(), by=None)
    events.delete_event(first)
    connection.check_constraints()
    assert [event.name for event in Event.objects.all()] == ["Second"]
    leagues.delete_league(league)
    connection.check_constraints()
    assert not League.objects.exists()


@pytest.mark.parametrize(("format", "cause"), [("round_robin", "not open yet"), ("knockout", "from its bracket")])
def test_a_sheet_puts_no_score_where_the_draw_would_erase_or_overlook_it(league, format, cause):
    rounds.open_next_round(night(league, 4, format))
    with pytest.raises(SheetError, match=cause):
        take(league, f"{FINALS},Round|Una,Vic,104,7,2", event="Night")


def test_a_player_who_has_just_been_merged_is_not_seated(league, players):
    ann, bob, cy, _ = players
    event = make_event(league)
    merge_players(ann, Player.objects.get(pk=bob.pk))
    with pytest.raises(ValidationError, match="Bob has just been merged"):
        entries.enter(event, bob)
    with pytest.raises(ValidationError, match="Bob has just been merged"):
        manual_pairings.add_match(event, cy, bob)


def test_a_player_who_has_just_been_merged_is_not_changed_and_disputes_nothing(fixture, players):
    ann, _, cy, _ = players
    merge_players(cy, Player.objects.get(pk=ann.pk))
    with pytest.raises(ValidationError, match="Ann has just been merged"):
        members.change_player(ann, active=False)
    with pytest.raises(ValidationError, match="just been changed"):
        disputes.dispute(fixture, ann, "A hand is missing.", by=None)
