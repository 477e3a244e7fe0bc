import math
import random
from itertools import combinations

import pytest

from upcard_kit.arena.ranking import Ranking
from upcard_kit.arena.statistics import Tally


def record(a, b, wins, losses, draws=0):
    return a, b, Tally(pairs=(wins + losses + draws) // 2, wins=wins, losses=losses)


def rows(ranking):
    return {standing.bot: standing for standing in ranking.standings}


def test_odds_of_ten_to_one_are_400_points():
    first, second = Ranking([1, 2], [record(2, 1, 10_000, 1000)]).standings
    assert (first.bot, first.rank, first.games) == (2, 1, 11_000)
    assert first.rating.value == pytest.approx(1700, abs=0.1)
    assert second.rating.value == pytest.approx(1300, abs=0.1)


def test_a_draw_is_half_a_win():
    drawn, played_out = Ranking([1, 2], [record(1, 2, 50, 30, 20)]), Ranking([1, 2], [record(1, 2, 60, 40)])
    assert drawn.standings == played_out.standings


def test_the_order_of_play_and_of_seats_changes_nothing():
    rng = random.Random(1)
    records = [record(*rng.sample(range(8), 2), won, 100 - won) for won in rng.choices(range(101), k=60)]
    shuffled = [(b, a, tally.swapped()) for a, b, tally in rng.sample(records, len(records))]
    assert Ranking(range(8), records).standings == Ranking(reversed(range(8)), shuffled).standings


def test_a_chain_of_unbeaten_bots_is_finite_and_in_order():
    table = Ranking(range(6), [record(bot, bot + 1, 100_000, 0) for bot in range(5)]).standings
    assert [standing.bot for standing in table] == list(range(6))
    assert all(math.isfinite(bound) for standing in table for bound in standing.rating)
    assert not any(standing.too_close_to_call for standing in table)


def test_close_ranks_are_marked_and_clear_ones_are_not():
    table = Ranking([1, 2, 3], [record(1, 2, 52, 48), record(1, 3, 80, 20), record(2, 3, 78, 22)]).standings
    assert [(row.best_rank, row.worst_rank) for row in table] == [(1, 2), (1, 2), (3, 3)]
    assert [row.too_close_to_next for row in table] == [True, False, False]


def test_a_newcomer_comes_last_widens_no_interval_and_plays_next():
    records = [record(1, 2, 520, 480), record(2, 3, 600, 400)]
    before, after = Ranking([1, 2, 3], records), Ranking([0, 1, 2, 3], records)
    assert after.standings[-1].bot == 0
    assert rows(after)[1].rating == pytest.approx(rows(before)[1].rating, abs=0.1)
    assert 0 in after.next_pairs()[0]


def test_a_retired_bots_games_count_but_it_has_no_row():
    table = Ranking([1, 2], [record(1, 9, 30, 70), record(2, 9, 70, 30)]).standings
    assert [(row.bot, row.too_close_to_call) for row in table] == [(2, False), (1, False)]


def test_the_next_match_is_between_the_closest_neighbours():
    records = [record(1, 2, 140, 60), record(2, 3, 102, 98), record(3, 4, 140, 60)]
    pairs = Ranking([1, 2, 3, 4], records).next_pairs()
    assert pairs[0] == (2, 3)
    assert len(set(pairs)) == 6


def test_two_equal_bots_do_not_hold_the_queue():
    records = [record(1, 2, 50_000, 50_000), record(2, 3, 900, 100), record(3, 4, 55, 45)]
    assert Ranking([1, 2, 3, 4], records).next_pairs()[0] == (3, 4)


@pytest.mark.parametrize("bots", [[], [7], [7, 8]])
def test_a_ladder_with_no_games_has_a_table(bots):
    ranking = Ranking(bots, [])
    assert [row.rating.value for row in ranking.standings] == [1500] * len(bots)
    assert ranking.next_pairs() == ([(7, 8)] if len(bots) == 2 else [])


EQUALS = [(a, b, Tally(50, 50, 50)) for a, b in combinations(range(5), 2)]


def rows_of(records, unplayed=(), bots=range(5)):
    return {row.bot: row for row in Ranking(bots, records, unplayed).standings}


def test_a_walkover_leaves_the_opponent_and_the_rest_where_they_were():
    before, after = rows_of(EQUALS), rows_of([*EQUALS, (0, 4, Tally(50, 100, 0))], [(4, 0, 100)])
    for bot in range(4):
        assert (after[bot].rating, after[bot].games) == (pytest.approx(before[bot].rating), 400)
    assert (after[4].rank, after[4].games, round(after[4].rating.value)) == (5, 500, 1430)


def test_giving_up_is_worse_than_playing_out_a_lost_match():
    played_out = rows_of([*EQUALS, (0, 4, Tally(50, 80, 20))])
    given_up = rows_of([*EQUALS, (0, 4, Tally(50, 98, 2))], [(4, 0, 90)])
    assert given_up[4].rating.value < played_out[4].rating.value
    assert given_up[0].rating.value < played_out[0].rating.value


def test_a_bot_that_forfeits_every_game_is_last_beyond_doubt():
    weak = [(bot, 5, Tally(50, 100, 0)) for bot in range(5)]
    table = rows_of([*EQUALS, *weak, (5, 0, Tally(1, 1, 1)), (0, 6, Tally(2, 4, 0))], [(6, 0, 3)], range(7))
    assert [(table[bot].rank, table[bot].too_close_to_call) for bot in (5, 6)] == [(6, False), (7, False)]


def test_it_is_below_even_an_opponent_that_has_had_no_other_game():
    table = rows_of([(0, 1, Tally(2, 0, 4))], [(0, 1, 4)], range(2))
    assert [(row.bot, row.games) for row in table.values()] == [(1, 0), (0, 4)]
