import pytest
from django.core.exceptions import ValidationError

from league import clubs, events
from league.draw import brackets, by_hand, entries, playoffs, rounds
from league.scoring import results
from tests.league.nights import named, night, play_out, seating, table_of, win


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
    assert brackets.Bracket(event).champion.name == "Ann"
    assert event.rounds.count() == 3


def test_a_draw_sends_on_the_higher_seed_and_a_withdrawal_gives_a_bye(league):
    event = night(league, 4, "knockout")
    first = rounds.open_next_round(event)
    results.record_totals(table_of(first, "Bob"), (60, 60), by=None)
    win(table_of(first, "Di"), "Di")
    entries.withdraw(event, named(league, "Di"))
    assert seating(rounds.open_next_round(event)) == [("Bob",)]


def test_nobody_joins_a_bracket_that_has_been_drawn(league, cup):
    with pytest.raises(ValidationError, match="bracket has been drawn"):
        entries.enter(cup[0].event, named(league, "Ed"))


def test_a_corrected_winner_replaces_the_old_one_in_an_unplayed_round(cup):
    first, final = cup
    win(table_of(first, "Di"), "Di", game=1)
    brackets.follow_correction(first.event)
    assert seating(final) == [("Di", "Bob")]


def test_a_played_round_stands_until_the_organiser_voids_it(cup):
    first, final = cup
    play_out(final)
    win(table_of(first, "Di"), "Di", game=1)
    [note] = brackets.follow_correction(first.event)
    assert "Ann has already played in round 2" in note
    assert seating(final) == [("Ann", "Bob")]

    results.void(final.fixtures.get(), by=None)
    brackets.follow_correction(first.event)
    assert seating(final) == [("Di", "Bob")]


def test_a_result_that_is_undecided_again_is_reported(cup):
    first, final = cup
    results.resume(table_of(first, "Di"), game=1, by=None)
    assert brackets.follow_correction(first.event) == [
        "Ann v Di is undecided again. Ann stays in round 2 until it is decided."
    ]
    assert seating(final) == [("Ann", "Bob")]


def test_later_rounds_of_a_bracket_cannot_be_rearranged(league, cup):
    with pytest.raises(ValidationError, match="first round"):
        by_hand.swap(cup[1], named(league, "Ann"), named(league, "Di"))


def test_a_play_off_is_seeded_from_the_table_and_stays_out_of_it(league):
    event = night(league, 4, "round_robin")
    for _ in range(3):
        play_out(rounds.open_next_round(event))
    playoff = playoffs.create_playoff(event.season, 3, "Finals")
    assert seating(rounds.open_next_round(playoff)) == [("Ann",), ("Bob", "Cy")]
    assert not playoff.counts_for_season


def test_a_tie_for_the_last_seat_is_the_organisers_to_settle(league):
    clubs.change_league(league, tiebreaks=[])
    event = night(league, 4)
    for _ in range(2):
        play_out(rounds.open_next_round(event))
    with pytest.raises(ValidationError, match="Bob, Cy are level after every tiebreak, with room for 1"):
        playoffs.create_playoff(event, 2, "Final")
    playoff = playoffs.create_playoff(event, 2, "Final", players=[named(league, "Cy"), named(league, "Ann")])
    assert seating(rounds.open_next_round(playoff)) == [("Ann", "Cy")]
