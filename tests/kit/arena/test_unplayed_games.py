"""Games forfeited without a move count against the bot that gave them up, and for nobody."""

from itertools import combinations

import pytest

from upcard_kit.arena.ranking import Ranking
from upcard_kit.arena.statistics import Tally

EQUALS = [(a, b, Tally(50, 50, 50)) for a, b in combinations(range(5), 2)]


def rows(records, unplayed=(), bots=range(5)):
    return {row.bot: row for row in Ranking(bots, records, unplayed).standings}


def test_a_walkover_leaves_the_opponent_and_the_rest_where_they_were():
    before, after = rows(EQUALS), rows([*EQUALS, (0, 4, Tally(50, 100, 0))], [(4, 0, 100)])
    for bot in range(4):
        assert (after[bot].rating, after[bot].games) == (pytest.approx(before[bot].rating), 400)
    assert (after[4].rank, after[4].games, round(after[4].rating.value)) == (5, 500, 1430)


def test_giving_up_is_worse_than_playing_out_a_lost_match():
    played_out = rows([*EQUALS, (0, 4, Tally(50, 80, 20))])
    given_up = rows([*EQUALS, (0, 4, Tally(50, 98, 2))], [(4, 0, 90)])
    assert given_up[4].rating.value < played_out[4].rating.value
    assert given_up[0].rating.value < played_out[0].rating.value


def test_a_bot_that_forfeits_every_game_is_last_beyond_doubt():
    weak = [(bot, 5, Tally(50, 100, 0)) for bot in range(5)]
    table = rows([*EQUALS, *weak, (5, 0, Tally(1, 1, 1)), (0, 6, Tally(2, 4, 0))], [(6, 0, 3)], range(7))
    assert [(table[bot].rank, table[bot].too_close_to_call) for bot in (5, 6)] == [(6, False), (7, False)]


def test_it_is_below_even_an_opponent_that_has_had_no_other_game():
    table = rows([(0, 1, Tally(2, 0, 4))], [(0, 1, 4)], range(2))
    assert [(row.bot, row.games) for row in table.values()] == [(1, 0), (0, 4)]
