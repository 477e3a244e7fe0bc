"""Qualifiers from one section are as far apart as the bracket allows."""

from collections import Counter
from itertools import permutations, product
from random import Random

import pytest

from league import playoffs
from league.draw import rounds
from league.draw.algorithms.knockout import first_round
from league.draw.algorithms.seeding import keep_apart
from tests.league.nights import night, play_out


def seeded(sections):
    """Reseed players 0, 1, 2 and so on, who come from these sections."""
    order = keep_apart(range(len(sections)), dict(enumerate(sections)))
    assert sorted(order) == list(range(len(sections)))
    return order


def parts(order):
    """Yield the bracket's halves, then its quarters, and so on down to its tables, each as lists of players."""
    tables = [list(table.players) for table in first_round(order)]
    width = len(tables)
    while width := width // 2:
        yield [[player for table in tables[at : at + width] for player in table] for at in range(0, len(tables), width)]


def assert_spread(order, sections):
    """Each part of the bracket shares each section's players evenly between its halves."""
    for level in parts(order):
        for halves in zip(level[::2], level[1::2], strict=True):
            first, second = (Counter(sections[player] for player in half) for half in halves)
            assert all(abs(first[each] - second[each]) <= 1 for each in first | second), (sections, order)


def assert_fair(order, sections):
    """With sections of one size, nobody need give up a bye or leave their tier."""
    count = len(set(sections))
    byes = sorted(table.first for table in first_round(order) if table.is_bye)
    assert byes == list(range(len(byes))), (sections, order)
    assert [player // count for player in order] == [seed // count for seed in range(len(order))], (sections, order)


def shuffled_tiers(count, each, dice):
    return [section for _ in range(each) for section in dice.sample(range(1, count + 1), count)]


@pytest.mark.parametrize(("count", "each"), [(2, 2), (2, 3), (2, 4), (2, 5), (2, 6), (3, 2), (3, 3), (4, 2), (5, 2)])
def test_every_order_of_a_few_sections_qualifiers_is_spread(count, each):
    winners = tuple(range(1, count + 1))
    for tiers in product(permutations(winners), repeat=each - 1):
        sections = [section for tier in (winners, *tiers) for section in tier]
        assert_spread(order := seeded(sections), sections)
        assert_fair(order, sections)


@pytest.mark.parametrize("size", [2, 3, 4, 5, 6, pytest.param(7, marks=pytest.mark.slow)])
def test_every_mix_of_three_unequal_sections_is_spread(size):
    for others in product((1, 2, 3), repeat=size - 1):
        assert_spread(seeded([1, *others]), [1, *others])


@pytest.mark.parametrize("count", [*range(2, 10), pytest.param(26, marks=pytest.mark.slow)])
def test_larger_play_offs_are_spread(count):
    for each in range(1, 9):
        sections = shuffled_tiers(count, each, Random(each))
        assert_spread(order := seeded(sections), sections)
        assert_fair(order, sections)


@pytest.mark.parametrize(("count", "each"), [(2, 4), (3, 3), (4, 4), (6, 4), (26, 39)])
def test_a_sections_best_two_are_in_opposite_halves(count, each):
    sections = shuffled_tiers(count, each, Random(1))
    for half in next(parts(seeded(sections))):
        assert sorted(sections[player] for player in half if player < 2 * count) == list(range(1, count + 1))


@pytest.mark.parametrize(("count", "each"), [(2, 512), (3, 100), (26, 39)])
def test_the_largest_play_offs_are_spread(count, each):
    sections = shuffled_tiers(count, each, Random(1))
    assert_spread(seeded(sections), sections)


def test_with_four_sections_of_two_only_runners_up_move():
    for second in permutations((1, 2, 3, 4)):
        assert seeded([1, 2, 3, 4, *second])[:4] == [0, 1, 2, 3]


def test_seeds_that_are_already_apart_stay():
    assert seeded([1, 2, 3, 4, 3, 4, 1, 2]) == list(range(8))


def test_players_of_no_section_keep_their_seeds():
    assert seeded([None] * 11) == list(range(11))


def test_two_of_a_section_can_meet_only_in_the_final_of_their_play_off(league):
    event = night(league, 8, "round_robin", sections=4, qualifiers=2)
    play_out(rounds.open_next_round(event))
    playoff = playoffs.create_playoff(event, 2, "Finals")
    section = dict(event.entries.values_list("player", "section"))
    top_half = rounds.open_next_round(playoff).fixtures.filter(table__lte=2).values_list("home", "away")
    assert sorted(section[player] for table in top_half for player in table) == [1, 2, 3, 4]
