from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from league.draw.algorithms import knockout
from league.draw.algorithms.pairing import Pairing

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def play(size, choose):
    seeds = list(range(1, size + 1))
    rounds = [knockout.first_round(seeds)]
    while len(rounds[-1]) > 1:
        rounds.append(knockout.next_round([choose(sorted(table.players)) for table in rounds[-1]]))
    return rounds


def test_eight_seeds_make_the_usual_bracket():
    assert knockout.first_round(range(1, 9)) == [(1, 8), (4, 5), (2, 7), (3, 6)]


@seeded
@given(st.integers(2, 130))
def test_byes_go_to_the_top_seeds_and_the_top_two_meet_in_the_final(size):
    rounds = play(size, min)
    byes = sorted(table.first for table in rounds[0] if table.is_bye)
    assert byes == list(range(1, 2 * len(rounds[0]) - size + 1))
    assert sorted(player for table in rounds[0] for player in table.players) == list(range(1, size + 1))
    assert rounds[-1] == [Pairing(1, 2)]
    assert len(rounds) == knockout.round_count(size)


@seeded
@given(st.integers(2, 130), st.integers())
def test_it_takes_one_match_to_put_out_each_player_but_the_champion(size, seed):
    rounds = play(size, Random(seed).choice)
    assert sum(not table.is_bye for tables in rounds for table in tables) == size - 1


def test_withdrawals_leave_a_bye_or_an_empty_slot():
    assert knockout.next_round([None, 2, None, None]) == [Pairing(2), None]
