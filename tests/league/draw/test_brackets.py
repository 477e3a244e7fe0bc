import pytest
from django.core.exceptions import ValidationError

from league import events, leagues, playoffs
from league.draw import entries, manual_pairings, rounds
from league.draw.formats import get_bracket
from league.models import Event
from league.results import writes
from tests.league.nights import named, night, play_out, seating, table_of, win
from tests.league.stages import places, through_a_sheet


@pytest.fixture
def cup(league):
    """Ann has beaten Di, Bob has beaten Cy, and the final is paired."""
    event = night(league, 4, "knockout")
    return play_out(rounds.open_next_round(event)), rounds.open_next_round(event)


def test_top_seeds_get_the_byes_and_one_champion_is_left(league):
    event = night(league, 6, "knockout")
    round = rounds.open_next_round(event)
    assert seating(round) == [("Ann",), ("Di", "Ed"), ("Bob",), ("Cy", "Flo")]
    while round:
        play_out(round)
        round = events.advance(event)
    assert get_bracket(event).champion.name == "Ann"
    assert event.rounds.count() == 3


def test_a_draw_sends_on_the_higher_seed_and_a_withdrawal_gives_a_bye(league):
    event = night(league, 4, "knockout")
    first = rounds.open_next_round(event)
    writes.record_totals(table_of(first, "Bob"), (60, 60), by=None)
    win(table_of(first, "Di"), "Di")
    entries.withdraw(event, named(league, "Di"))
    assert seating(rounds.open_next_round(event)) == [("Bob",)]


def test_a_finished_knockout_ranked_by_points_keeps_its_table_until_it_is_reopened(league):
    event = night(league, 3, "knockout", bye_points=0, tiebreaks=["points_for"])
    for _ in range(2):
        play_out(rounds.open_next_round(event))
    events.finish_event(event)
    Event.objects.filter(pk=event.pk).update(ranked_by_points=True)
    assert places(event) == places(through_a_sheet(event)) == [(1, "Bob"), (2, "Ann"), (3, "Cy")]
    events.reopen_event(event)
    assert places(event) == [(1, "Ann"), (2, "Bob"), (3, "Cy")]


def test_nobody_joins_a_bracket_that_has_been_drawn(league, cup):
    with pytest.raises(ValidationError, match="bracket has been drawn"):
        entries.enter(cup[0].event, named(league, "Ed"))


def test_a_corrected_winner_replaces_the_old_one_in_an_unplayed_round(cup):
    first, final = cup
    win(table_of(first, "Di"), "Di", game=1)
    assert seating(final) == [("Di", "Bob")]


def test_a_played_round_stands_until_the_organiser_voids_it(cup):
    first, final = cup
    play_out(final)
    [note] = win(table_of(first, "Di"), "Di", game=1).followed
    assert "Ann has already played in round 2" in note
    assert seating(final) == [("Ann", "Bob")]

    writes.void(final.fixtures.get(), by=None)
    assert seating(final) == [("Di", "Bob")]


def test_an_unplayed_final_waits_for_a_result_that_is_undecided_again(cup):
    first, final = cup
    [note] = writes.resume(table_of(first, "Di"), game=1, by=None).followed
    assert note == "Table 1 of round 2 is unpaired until Ann v Di is decided."
    assert seating(final) == []


def test_a_played_final_stays_when_an_earlier_result_is_undecided_again(cup):
    first, final = cup
    play_out(final)
    assert writes.resume(table_of(first, "Di"), game=1, by=None).followed == [
        "Ann v Di is undecided again. Ann stays in round 2 until it is decided."
    ]
    assert seating(final) == [("Ann", "Bob")]


def test_later_rounds_of_a_bracket_cannot_be_rearranged(league, cup):
    with pytest.raises(ValidationError, match="first round"):
        manual_pairings.swap(cup[1], named(league, "Ann"), named(league, "Di"))


def test_a_play_off_is_seeded_from_the_table_and_stays_out_of_it(league):
    event = night(league, 4, "round_robin")
    for _ in range(3):
        play_out(rounds.open_next_round(event))
    playoff = playoffs.create_playoff(event.season, 3, "Finals")
    assert seating(rounds.open_next_round(playoff)) == [("Ann",), ("Bob", "Cy")]
    assert not playoff.counts_for_season


def test_a_tie_for_the_last_seat_is_the_organisers_to_settle(league):
    leagues.change_league(league, tiebreaks=[])
    event = night(league, 4)
    for _ in range(2):
        play_out(rounds.open_next_round(event))
    with pytest.raises(ValidationError, match="Bob, Cy are level after every tiebreak, with room for 1"):
        playoffs.create_playoff(event, 2, "Final")
    playoff = playoffs.create_playoff(event, 2, "Final", players=[named(league, "Cy"), named(league, "Ann")])
    assert seating(rounds.open_next_round(playoff)) == [("Ann", "Cy")]


def test_nobody_goes_on_from_a_void_table_and_the_next_opponent_has_a_walkover(league):
    event = night(league, 4, "knockout")
    first = rounds.open_next_round(event)
    writes.void(table_of(first, "Ann"), by=None)
    play_out(first)
    assert str(rounds.open_next_round(event).fixtures.get()) == "Bob has a walkover"
    assert get_bracket(event).champion.name == "Bob"


def test_an_unplayed_final_has_no_winner(cup):
    event = cup[0].event
    writes.void(cup[1].fixtures.get(), by=None)
    assert get_bracket(event).champion is None


def test_a_bracket_whose_every_table_is_void_ends(league):
    event = night(league, 4, "knockout")
    for fixture in rounds.open_next_round(event).fixtures.all():
        writes.void(fixture, by=None)
    assert rounds.why_no_more(event) == "Nobody is left in the bracket."


def test_voiding_a_table_and_taking_that_back_run_down_the_bracket(league):
    event = night(league, 8, "knockout")
    first = rounds.open_next_round(event)
    writes.void(table_of(first, "Di"), by=None)
    play_out(first)
    second = play_out(rounds.open_next_round(event))
    final = rounds.open_next_round(event)
    assert (seating(second), seating(final)) == ([("Ann",), ("Bob", "Cy")], [("Ann", "Bob")])

    writes.void(table_of(first, "Ann"), by=None)
    assert (seating(second), seating(final)) == ([("Bob", "Cy")], [("Bob",)])
    writes.resume(table_of(first, "Ann"), by=None)
    assert (seating(second), seating(final)) == ([("Ann",), ("Bob", "Cy")], [("Ann", "Bob")])

    play_out(final)
    writes.resume(table_of(first, "Di"), by=None)
    [note] = win(table_of(first, "Di"), "Di").followed
    assert "play has gone on past round 2" in note
    assert seating(second) == [("Ann",), ("Bob", "Cy")]
