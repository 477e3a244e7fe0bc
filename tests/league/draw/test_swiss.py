from collections import Counter
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from league.draw.algorithms import swiss
from league.draw.algorithms.pairing import Pairing, pairings_in

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def play(size, rounds, seed, absent=0.0):
    """Yield each round's standings, the history before it, and its pairings."""
    random, points, history = Random(seed), dict.fromkeys(range(size), 0.0), []
    for _ in range(rounds):
        present = [player for player in points if random.random() >= absent]
        standings = {player: points[player] for player in sorted(present, key=lambda p: -points[p])}
        tables = swiss.pair(standings, history)
        yield standings, list(history), tables
        history.append(tables)
        for table in tables:
            points[random.choice(sorted(table.players))] += 1


def every_pairing(players):
    if len(players) % 2:
        for player in players:
            yield from ([*rest, Pairing(player)] for rest in every_pairing([p for p in players if p != player]))
    elif players:
        for other in players[1:]:
            remaining = [p for p in players[1:] if p != other]
            yield from ([Pairing(players[0], other), *rest] for rest in every_pairing(remaining))
    else:
        yield []


def rematches(tables, history):
    met = {table.players for table in pairings_in(history)}
    return sum(table.players in met for table in tables if not table.is_bye)


def bye_is_due(tables, players, history):
    byes = Counter(table.first for table in pairings_in(history) if table.is_bye)
    return all(byes[table.first] == min(byes[p] for p in players) for table in tables if table.is_bye)


@seeded
@given(st.integers(1, 30), st.integers(1, 8), st.integers(), st.sampled_from([0, 0.2]))
def test_everyone_present_is_seated_once_and_nobody_has_a_second_bye_early(size, rounds, seed, absent):
    for standings, history, tables in play(size, rounds, seed, absent):
        assert sorted(p for table in tables for p in table.players) == sorted(standings)
        assert sum(table.is_bye for table in tables) == len(standings) % 2
        assert bye_is_due(tables, standings, history)


@pytest.mark.parametrize("neighbours", [1, swiss.NEIGHBOURS])
@seeded
@given(st.integers(2, 8), st.integers(), st.sampled_from([0, 0.2]))
def test_no_other_pairing_has_fewer_rematches(neighbours, size, seed, absent):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(swiss, "NEIGHBOURS", neighbours)
        for standings, history, tables in play(size, size + 1, seed, absent):
            allowed = (t for t in every_pairing(list(standings)) if bye_is_due(t, standings, history))
            assert rematches(tables, history) == min(rematches(other, history) for other in allowed)


def test_six_players_in_a_dead_end_get_one_rematch_from_the_oldest_round():
    # 0, 1 and 2 have each met 3, 4 and 5, which leaves two groups of three.
    history = [[Pairing(a, 3 + (a + shift) % 3) for a in range(3)] for shift in range(3)]
    tables = swiss.pair(dict.fromkeys(range(6), 1.5), history)
    assert rematches(tables, history) == 1
    assert rematches(tables, history[:1]) == 1


def test_winners_meet_winners_at_the_first_table():
    history = [[Pairing(1, 2), Pairing(3, 4)]]
    assert swiss.pair({1: 1, 3: 1, 2: 0, 4: 0}, history) == [Pairing(1, 3), Pairing(2, 4)]


def test_the_bye_goes_to_the_last_place():
    assert swiss.pair(dict.fromkeys(range(5), 0))[-1] == Pairing(4)


def test_a_late_arrival_in_last_place_is_not_handed_the_bye():
    history = [[Pairing(1, 2), Pairing(3, 4)]]
    assert swiss.pair({1: 1, 3: 1, 2: 0, 4: 0, 5: 0}, history)[-1] == Pairing(4)


def test_a_large_field_has_no_rematch():
    for _, history, tables in play(101, 5, seed=1):
        assert len(tables) == 51
        assert rematches(tables, history) == 0
