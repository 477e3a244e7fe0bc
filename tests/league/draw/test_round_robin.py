from collections import Counter
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from league.draw.algorithms.pairing import pairings_in
from league.draw.algorithms.round_robin import schedule

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def meetings(rounds):
    return Counter(table.players for table in pairings_in(rounds) if not table.is_bye)


def byes(rounds):
    return Counter(table.first for table in pairings_in(rounds) if table.is_bye)


def nobody_is_at_two_tables(rounds):
    return all(max(Counter(p for table in tables for p in table.players).values()) == 1 for tables in rounds)


@seeded
@given(st.integers(2, 24), st.integers(1, 2))
def test_everyone_meets_everyone_in_the_fewest_rounds(size, legs):
    rounds = schedule(range(size), legs)
    assert meetings(rounds) == {frozenset(pair): legs for pair in combinations(range(size), 2)}
    assert len(rounds) == legs * (size - 1 + size % 2)
    assert nobody_is_at_two_tables(rounds)
    assert byes(rounds) == (dict.fromkeys(range(size), legs) if size % 2 else {})


@seeded
@given(st.integers(2, 16))
def test_the_second_leg_swaps_the_seats(size):
    tables = [table for table in pairings_in(schedule(range(size), 2)) if not table.is_bye]
    assert len(set(tables)) == len(tables)


def test_an_undisturbed_schedule_carries_on_as_planned():
    rounds = schedule(range(7))
    assert schedule(range(7), history=rounds[:3]) == rounds[3:]


def test_one_player_has_nothing_to_play():
    assert schedule([1]) == []


@seeded
@given(st.integers(3, 12), st.integers(1, 2), st.integers(0, 2), st.integers(0, 1), st.data())
def test_after_arrivals_and_departures_those_present_still_meet_exactly(size, legs, come, go, data):
    planned = schedule(range(size), legs)
    played = planned[: data.draw(st.integers(1, len(planned)))]
    present = list(range(go, size + come))
    rest = schedule(present, legs, played)

    met = meetings(played + rest)
    assert all(met[frozenset(pair)] == legs for pair in combinations(present, 2))
    assert {player for table in pairings_in(rest) for player in table.players} <= set(present)
    assert nobody_is_at_two_tables(rest)
    backlog = Counter(player for pair in meetings(rest).elements() for player in pair)
    assert len(rest) <= max(backlog.values(), default=0) + legs + 1


def test_a_late_entry_hands_out_no_byes_that_nobody_had_before():
    played = schedule(range(6))[:2]
    assert not byes(schedule(range(7), history=played))


def test_a_late_entry_leaves_the_others_level_on_byes():
    played = schedule(range(5))[:1]
    assert byes(played + schedule(range(6), history=played)) == dict.fromkeys(range(5), 1)


@settings(seeded, max_examples=8)
@given(st.integers(25, 48), st.integers(1, 2), st.integers(0, 3), st.integers(1, 15))
def test_a_large_field_that_changes_still_meets_exactly_and_in_few_rounds(size, legs, come, opened):
    played, present = schedule(range(size), legs)[:opened], list(range(1, size + come))
    rest = schedule(present, legs, played)

    met = meetings(played + rest)
    assert all(met[frozenset(pair)] == legs for pair in combinations(present, 2))
    assert nobody_is_at_two_tables(rest)
    assert len(rest) <= max(Counter(player for pair in meetings(rest).elements() for player in pair).values()) + 3
