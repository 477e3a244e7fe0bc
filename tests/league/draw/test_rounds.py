from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest
from django.core.exceptions import ValidationError
from django.db import connection

from league import events
from league.draw import entries, manual_pairings, rounds
from league.models import Event, Round
from league.results import endings, writes
from tests.league.factories import knock, make_league, make_players
from tests.league.nights import NAMES, named, night, play_out, points, seating, table_of, win


def meetings(event):
    return Counter(frozenset(p.name for p in f.players) for f in event.fixtures.exclude(away=None))


def test_the_first_swiss_round_keeps_seeds_apart(league):
    event = night(league, 5)
    assert seating(rounds.open_next_round(event)) == [("Ann", "Cy"), ("Bob", "Di"), ("Ed",)]


def test_winners_meet_winners(league):
    event = night(league, 4)
    play_out(rounds.open_next_round(event))
    assert seating(rounds.open_next_round(event)) == [("Ann", "Bob"), ("Cy", "Di")]


def test_asking_twice_for_one_round_makes_one(league):
    event = night(league, 4)
    assert rounds.open_next_round(event, number=1) == rounds.open_next_round(event, number=1)
    assert event.fixtures.count() == 2
    with pytest.raises(ValidationError, match="Round 2 comes next"):
        rounds.open_next_round(event, number=3)


@pytest.mark.django_db(transaction=True)
def test_organisers_who_open_a_round_together_get_the_same_one(league):
    pk = night(league, 8).pk

    def press_pair(_):
        try:
            return rounds.open_next_round(Event.objects.get(pk=pk), number=1).pk
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(press_pair, range(4))) == {Round.objects.get().pk}
    assert Round.objects.get().fixtures.count() == 4


def test_a_round_waits_for_the_last_unless_told_to_go_early(league):
    event = night(league, 4)
    win(table_of(rounds.open_next_round(event), "Ann"), "Ann")
    with pytest.raises(ValidationError, match="Table 2 is still playing"):
        rounds.open_next_round(event)
    assert rounds.open_next_round(event, early=True).number == 2


def test_a_corrected_result_leaves_later_pairings_alone(league):
    event = night(league, 6)
    first = play_out(rounds.open_next_round(event))
    second = rounds.open_next_round(event)
    before = list(second.fixtures.values())
    win(table_of(first, "Ann"), "Di", game=1)
    assert list(second.fixtures.values()) == before


@pytest.mark.parametrize(("format", "legs"), [("round_robin", 1), ("double_round_robin", 2)])
def test_a_round_robin_advances_to_its_finish(league, format, legs):
    event = night(league, 3, format)
    assert len(rounds.schedule(event)) == 3 * legs
    assert set(points(event).values()) == {0}
    round = rounds.open_next_round(event)
    assert events.advance(event) is None
    while round:
        play_out(round)
        round = events.advance(event)
    assert event.finished
    assert meetings(event) == {frozenset(pair): legs for pair in combinations(NAMES[:3], 2)}


def test_a_swiss_of_bots_ends_by_itself(db):
    event = night(make_league(kind="bots", length_count=2), 5)
    round = rounds.open_next_round(event)
    while round:
        play_out(play_out(round))
        round = events.advance(event)
    assert event.rounds.count() == 3


def test_a_round_robin_takes_in_a_late_entry_and_lets_a_player_go(league):
    event = night(league, 4, "round_robin")
    first = play_out(rounds.open_next_round(event))
    played, before = seating(first), points(event)
    entries.enter(event, named(league, "Ed"))
    entries.withdraw(event, named(league, "Di"))
    assert points(event) == before | {"Ed": 0}
    while round := events.advance(event):
        play_out(round)
    assert seating(first) == played
    assert all(meetings(event)[frozenset(pair)] == 1 for pair in combinations(["Ann", "Bob", "Cy", "Ed"], 2))
    assert event.fixtures.involving(named(league, "Di")).count() == 1
    assert not event.fixtures.filter(away=None).exists()


def test_a_late_arrival_gets_neither_points_nor_the_bye(league):
    event = night(league, 4)
    play_out(rounds.open_next_round(event))
    entries.enter(event, named(league, "Ed"))
    assert table_of(rounds.open_next_round(event), "Ed").away
    assert points(event)["Ed"] == 0


def test_someone_checked_in_by_mistake_leaves_no_trace(league):
    event = night(league, 3, "round_robin")
    rounds.schedule(event)
    entries.withdraw(event, named(league, "Cy"))
    assert set(points(event)) == {"Ann", "Bob"}
    assert event.rounds.count() == 1


def test_a_finished_event_takes_no_entry_or_round_until_reopened(league):
    event = night(league, 4, "round_robin")
    play_out(rounds.open_next_round(event))
    events.finish_event(event)
    assert event.rounds.count() == 1
    with pytest.raises(ValidationError, match="Reopen"):
        entries.enter(event, named(league, "Ed"))
    with pytest.raises(ValidationError, match="Reopen"):
        rounds.open_next_round(event)
    events.reopen_event(event)
    scheduled = set(event.fixtures.all())
    events.reopen_event(event)
    assert set(event.fixtures.all()) == scheduled
    assert rounds.open_next_round(event).number == 2
    assert set(meetings(event).values()) == {1}


def test_when_the_hall_closes_leaders_win_and_unplayed_matches_are_void(league):
    event = night(league, 4)
    writes.record_hand(table_of(rounds.open_next_round(event), "Cy"), knock(1, 3, 20), by=None)
    events.finish_event(event, unfinished=endings.Unfinished.STOP)
    assert points(event) == {"Cy": 2, "Ann": 0, "Bob": 0, "Di": 0}
    assert not event.fixtures.in_play().exists()


def test_a_match_left_open_can_be_finished_another_day(league):
    event = night(league, 2)
    fixture = rounds.open_next_round(event).fixtures.get()
    events.finish_event(event)
    win(fixture, "Bob")
    assert points(event)["Bob"] == 2


def test_a_player_of_another_league_cannot_enter(league):
    [stranger] = make_players(make_league("Elsewhere"), "Zed")
    with pytest.raises(ValidationError, match="not in Tuesday Club"):
        entries.enter(night(league, 2), stranger)


def test_a_swap_moves_the_bye_and_its_points_and_is_not_undone_by_a_double_click(league):
    event = night(league, 5)
    round = rounds.open_next_round(event)
    swap = (round, named(league, "Ann"), named(league, "Ed"))
    seen = manual_pairings.version(round)
    manual_pairings.swap(*swap, seen=seen)
    with pytest.raises(ValidationError, match="just been changed"):
        manual_pairings.swap(*swap, seen=seen)
    assert seating(round) == [("Ed", "Cy"), ("Bob", "Di"), ("Ann",)]
    win(table_of(round, "Bob"), "Bob")
    assert (points(event)["Ann"], points(event)["Ed"]) == (2, 0)


def test_a_table_with_a_score_is_never_paired_again(league):
    round = rounds.open_next_round(night(league, 4))
    fixture = table_of(round, "Ann")
    writes.record_hand(fixture, knock(0, 3, 20), by=None)
    for change in (
        lambda: manual_pairings.swap(round, named(league, "Ann"), named(league, "Bob")),
        lambda: manual_pairings.unpair(fixture),
        lambda: manual_pairings.unpair_round(round),
    ):
        with pytest.raises(ValidationError, match="Ann v Cy already has a score"):
            change()


def test_a_late_arrival_can_play_whoever_has_the_bye(league):
    event = night(league, 3)
    round = rounds.open_next_round(event)
    manual_pairings.pair(round, named(league, "Cy"), named(league, "Di"))
    assert seating(round) == [("Ann", "Bob"), ("Cy", "Di")]
    assert set(points(event).values()) == {0}
    with pytest.raises(ValidationError, match="already at table 1"):
        manual_pairings.pair(round, named(league, "Ann"), named(league, "Ed"))


def test_unpairing_a_round_takes_back_its_bye(league):
    event = night(league, 3)
    manual_pairings.unpair_round(rounds.open_next_round(event))
    assert not event.rounds.exists()
    assert set(points(event).values()) == {0}


def test_a_make_up_match_counts_in_a_finished_night(league):
    event = night(league, 2)
    play_out(rounds.open_next_round(event))
    events.finish_event(event)
    pair = named(league, "Cy"), named(league, "Di")
    fixture = manual_pairings.start_match(event, *pair)
    assert manual_pairings.start_match(event, *reversed(pair)) == fixture
    win(fixture, "Di")
    assert points(event)["Di"] == 2


def test_a_round_robin_does_not_repeat_a_match_played_ahead(league):
    event = night(league, 4, "round_robin")
    play_out(rounds.open_next_round(event))
    win(manual_pairings.add_match(event, named(league, "Ann"), named(league, "Bob")), "Ann")
    while round := events.advance(event):
        play_out(round)
    assert list(meetings(event).values()) == [1] * 6
