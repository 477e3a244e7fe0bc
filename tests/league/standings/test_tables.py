from decimal import Decimal
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from league.draw import entries, rounds
from league.results import writes
from league.standings import tables
from league.tiebreaks import Meeting, Record, Tiebreak, Tiebreaker
from tests.league import nights
from tests.league.factories import make_event, make_fixture, make_players, play


def rows(table):
    return [(row.rank, row.player.name, row.points, row.remarks) for row in table]


def test_head_to_head_comes_before_point_difference(event, players):
    ann, bob, cy, _ = players
    play(event, ann, bob, (100, 99))
    play(event, bob, cy, (300, 0))
    assert rows(tables.event_table(event)) == [
        (1, "Ann", 2, "head to head +1"),
        (2, "Bob", 2, "head to head −1"),
        (3, "Di", 0, ""),
        (4, "Cy", 0, "point difference −300"),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_a_large_tie_is_broken_as_if_every_match_had_been_read(league, seed):
    """Seven are level on wins. They have all met, or not quite, and some meet twice."""
    luck, players = Random(seed), make_players(league, *"ABCDEFG")
    event = make_event(league, players)
    circles = [1, 2, 3][: 2 + seed % 2]
    pairs = [(players[at], players[(at + step) % 7]) for step in circles for at in range(7)]
    [outsider] = make_players(league, "Z")
    pairs += [(players[5], players[6]), *((each, outsider) for each in players if each != players[5])]
    for home, away in pairs:
        play(event, home, away, (100, luck.choice([0, 50])))
    table = tables.event_table(event)
    meetings = [Meeting(home.pk, away.pk, 0) for home, away in pairs]
    places = Tiebreaker(table.tiebreaks, table.points, table.records, meetings).places([p.pk for p in players], 1)
    expected = [(place.player, place.rank, place.reason) for place in places]
    assert [(row.player.pk, row.rank, row.note) for row in table[:7]] == expected
    assert any("head to head" in reason for *_, reason in expected)


def test_a_circle_of_wins_falls_through_to_the_next_tiebreak(event, players):
    ann, bob, cy, _ = players
    play(event, ann, bob, (100, 90))
    play(event, bob, cy, (100, 10))
    play(event, cy, ann, (100, 70))
    assert [row[1:] for row in rows(tables.event_table(event))[:3]] == [
        ("Bob", 2, "point difference +80"),
        ("Ann", 2, "point difference −20"),
        ("Cy", 2, "point difference −60"),
    ]


@pytest.mark.parametrize(
    ("tiebreak", "remarks"),
    [
        ("buchholz", {"Ann": "Buchholz 3", "Di": "Buchholz 1"}),
        ("sonneborn_berger", {"Ann": "Sonneborn-Berger 3", "Di": "Sonneborn-Berger 1"}),
        ("points_for", {"Di": "points for 120", "Ann": "points for 100"}),
    ],
)
def test_the_organiser_chooses_the_tiebreak(league, players, tiebreak, remarks):
    ann, bob, cy, di = players
    event = make_event(league, players, tiebreaks=[tiebreak])
    play(event, ann, bob)
    play(event, bob, cy)
    play(event, bob, cy, (50, 50))
    play(event, di, cy, (120, 0))
    assert [(name, why) for _, name, points, why in rows(tables.event_table(event)) if points == 2] == list(
        remarks.items()
    )


def test_players_level_on_everything_share_a_place(event, players):
    play(event, *players[:2])
    play(event, *players[2:])
    table = tables.event_table(event)
    assert [(row.rank, row.shared, row.note) for row in table][1:3] == [
        (1, True, "level on every tiebreak"),
        (3, True, "level on every tiebreak"),
    ]


def test_a_bye_has_its_own_worth_and_is_named(league):
    event = nights.night(league, 3, win_points=3, bye_points=Decimal("1.5"))
    nights.play_out(rounds.open_next_round(event))
    assert rows(tables.event_table(event))[:2] == [(1, "Ann", 3, ""), (2, "Cy", Decimal("1.5"), "1 bye")]


def test_the_table_after_an_early_round_ignores_what_came_later(league):
    event = nights.night(league, 4)
    nights.play_out(rounds.open_next_round(event))
    then = rows(tables.event_table(event))
    entries.enter(event, nights.named(league, "Ed"))
    nights.play_out(rounds.open_next_round(event))
    assert rows(tables.event_table(event, after_round=1)) == then != rows(tables.event_table(event))


def test_void_and_unfinished_matches_count_for_nothing(event, players):
    writes.void(play(event, *players[:2]), by=None)
    make_fixture(event, *players[2:])
    assert {row.record for row in tables.event_table(event)} == {Record()}


def test_any_window_of_a_table_agrees_with_the_whole(league):
    crowd = make_players(league, *"ABCDEFGH")
    event = make_event(league, crowd, tiebreaks=["buchholz", "point_difference"])
    for index in range(7):
        play(event, crowd[index], crowd[(index * 3 + 1) % 8], (100, index % 3))
    table = tables.event_table(event)
    whole = list(table)
    assert all(table[start : start + 3] == whole[start : start + 3] for start in range(9))


@settings(derandomize=True)
@given(
    st.lists(st.tuples(st.permutations(range(5)), st.sampled_from([0, 1, None])), max_size=15),
    st.permutations(list(Tiebreak)),
    st.permutations(range(5)),
)
def test_places_do_not_depend_on_the_order_in_which_players_are_listed(played, order, listed):
    meetings = [Meeting(pair[0], pair[1], winner) for pair, winner in played]
    breaker = Tiebreaker(order, dict.fromkeys(range(5), Decimal(2)), dict.fromkeys(range(5), Record()), meetings)
    assert set(breaker.places(list(listed), 1)) == set(breaker.places(list(range(5)), 1))


@pytest.fixture
def season(league, players):
    """Ann wins once on each of three nights. Bob comes on one of them and wins twice."""
    ann, bob, cy, _ = players
    for _ in range(3):
        play(event := make_event(league), ann, cy)
    play(event, bob, cy)
    play(event, bob, cy)
    play(event, cy, ann)
    play(make_event(league, counts_for_season=False), cy, bob)
    play(make_event(league, hidden=True), cy, bob)
    return league.current_season()


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("all", [(1, "Ann", 6), (2, "Bob", 4), (3, "Cy", 2)]),
        ("best", [(1, "Bob", 4), (2, "Ann", 2), (3, "Cy", 2)]),
        ("average", [(1, "Ann", Decimal("1.5")), (2, "Cy", Decimal("0.333")), (None, "Bob", 2)]),
    ],
)
def test_a_season_adds_up_its_events_by_its_method(season, method, expected):
    season.method, season.best_events, season.minimum_matches = method, 1, 3
    assert [row[:3] for row in rows(tables.season_table(season))] == expected


def test_a_guest_is_listed_in_the_season_but_not_ranked(season, players):
    players[0].guest = True
    players[0].save()
    assert rows(tables.season_table(season))[::2] == [(1, "Bob", 4, ""), (None, "Ann", 6, "guest")]
