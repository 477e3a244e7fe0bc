"""A table reads only the matches that can break its ties, and must rank as if it had read them all."""

import random
from itertools import combinations, permutations

import pytest

from games.actions import new_match
from games.models import Match
from league import tallies
from league.models import Fixture
from league.standings import tables
from league.tiebreaks import DEFAULT_TIEBREAKS, Meeting, Tiebreaker
from tests.league.factories import make_event, make_players


@pytest.fixture(params=range(12))
def tied(request, league):
    """An event of many ties, in which some or all of the players have met."""
    luck, people = random.Random(request.param), make_players(league, *"ABCDEFGHIJKLM")
    order = [*permutations(DEFAULT_TIEBREAKS)][request.param % 6]
    event = make_event(league, people, tiebreaks=list(order), win_points=request.param % 2, draw_points=0)
    fixtures = []
    for home, away in luck.sample([*combinations(people, 2)], luck.choice([15, 70, 77, 78])):
        match = new_match(event.rules, event.length)
        match.over, match.winner = True, luck.randrange(2)
        match.points_0, match.points_1 = luck.choice([(0, 0), (0, 0), (0, 0), (1, 1), (1, 0)])
        fixtures.append(Fixture(event=event, home=home, away=away, match=match))
    Match.objects.bulk_create(fixture.match for fixture in fixtures)
    Fixture.objects.bulk_create(fixtures)
    tallies.refresh(event)
    return event


def test_ties_are_broken_as_by_all_the_matches(tied):
    table = tables.event_table(tied)
    meetings = [Meeting(*row) for row in tied.fixtures.values_list("home", "away", "match__winner")]
    tiebreaker, expected = Tiebreaker(tied.tiebreak_order, table.points, table.records, meetings), {}
    for level in table.arrangement.level_groups(table.points):
        expected |= {each.player: each.rank for each in tiebreaker.places(level, len(expected) + 1)}
    assert {player: place.rank for player, place in table.places().items()} == expected


def test_one_players_place_is_the_same_as_in_the_whole_table(tied):
    table = tables.event_table(tied)
    assert {player: table.places(level_with=player)[player] for player in table.points} == table.places()
