"""A bracket's table waits, unpaired, while one that leads to it is undecided."""

from collections import Counter
from importlib import import_module

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import transaction

from league import events, playoffs
from league.draw import rounds
from league.draw.formats import get_bracket
from league.models import Event
from league.results import disputes, writes
from tests.league.factories import points
from tests.league.nights import night, play_out, seating, table_of, win


def paired_to_the_final(league, size, format="knockout", **settings):
    event = night(league, size, format, **settings)
    opened = [rounds.open_next_round(event)]
    while get_bracket(event).last.round > len(opened):
        play_out(opened[-1])
        opened.append(rounds.open_next_round(event))
    return opened


@pytest.fixture
def replayed_semi_final(league):
    """Di's quarter-final went to Ed after all, so Ann's semi-final has been voided and paired again."""
    first, second, final = paired_to_the_final(league, 8, third_place=True)
    win(table_of(first, "Ed"), "Ed", game=1)
    writes.void(table_of(second, "Ann"), by=None)
    return second, final


def test_the_final_and_third_place_wait_for_a_semi_final_that_is_played_again(replayed_semi_final):
    second, final = replayed_semi_final
    assert seating(second)[0] == ("Ann", "Ed")
    assert seating(final) == []
    assert get_bracket(final.event).champion is None


def test_the_bracket_shows_who_is_waiting(client, replayed_semi_final):
    assert "winner of 2.1" in client.get(replayed_semi_final[1].event.get_absolute_url()).text


def test_they_are_paired_again_when_it_ends(replayed_semi_final):
    second, final = replayed_semi_final
    win(table_of(second, "Ed"), "Ed")
    assert seating(final) == [("Ed", "Bob"), ("Ann", "Cy")]


def test_a_finalist_whose_first_match_is_reopened_is_not_left_in_an_unplayed_final(league):
    first, _, final = paired_to_the_final(league, 8)
    writes.resume(table_of(first, "Ann"), game=1, by=None)
    assert seating(final) == []
    win(table_of(first, "Ann"), "Ann")
    assert seating(final) == [("Ann", "Bob")]


@pytest.mark.slow
@pytest.mark.parametrize(("format", "size"), [("knockout", 8), ("double_knockout", 4), ("double_knockout", 6)])
def test_voiding_back_to_any_corrected_match_seats_nobody_at_two_open_tables(league, format, size):
    event = paired_to_the_final(league, size, format, third_place=True)[0].event
    for corrected in list(event.fixtures.decided().for_display()):
        with transaction.atomic():
            win(corrected, max(player.name for player in corrected.players), game=1)
            later = event.fixtures.decided().filter(round__number__gt=corrected.round.number)
            while fixture := later.order_by("-round__number", "pk").first():
                writes.void(fixture, by=None)
                seats = Counter(player for each in event.fixtures.in_play() for player in each.players)
                assert set(seats.values()) <= {1}
            transaction.set_rollback(True)


def test_the_finalists_of_a_double_knockout_can_change_sides(league):
    first, *_, final = paired_to_the_final(league, 2, "double_knockout")
    win(table_of(first, "Bob"), "Bob", game=1)
    assert seating(final) == [("Bob", "Ann")]


def test_a_player_cannot_remove_a_dispute_by_taking_back_the_only_hand(league):
    first, final = paired_to_the_final(league, 4)
    hand = writes.record_hand(fixture := final.fixtures.get(), points(0, 9), by=None).hand
    win(table_of(first, "Di"), "Di", game=1)
    disputes.dispute(fixture, fixture.away, "Di should be here", by=None)
    with pytest.raises(ValidationError, match="only the organiser"):
        disputes.undo(fixture, hand.pk, by=None)
    assert final.fixtures.get().dispute == "Di should be here"


def test_a_stored_play_off_of_a_season_is_recognised(league):
    event = play_out(rounds.open_next_round(night(league, 2))).event
    playoffs.create_playoff(event.season, 2, "The season's")
    playoffs.create_playoff(event, 2, "The night's")
    events.create_event(league, "Cup", format="knockout")
    Event.objects.update(fed_by_season=False)
    import_module("league.migrations.0020_mark_seasons_playoffs").mark(apps, None)
    assert Event.objects.get(fed_by_season=True).name == "The season's"
