"""The database itself refuses records that make no sense, whoever writes them."""

import pytest
from django.db import IntegrityError
from django.db.models import F

from games.actions import new_match
from games.lengths import Length, match_winner
from games.models import Game, Hand, Match
from upcard_kit.gin.rules import Rules

pytestmark = pytest.mark.django_db


@pytest.fixture
def game():
    match = new_match(Rules(), Length())
    match.save()
    return Game.objects.create(match=match, number=1)


@pytest.mark.parametrize(
    "fields",
    [
        {"knocker": 0},
        {"knocker": 2, "knocker_deadwood": 1, "defender_deadwood": 5},
        {"knocker_deadwood": 1, "defender_deadwood": 5},
        {"knocker": 0, "knocker_deadwood": 1, "defender_deadwood": 5, "big_gin": True},
        {"knocker": 0, "knocker_deadwood": 1, "defender_deadwood": 5, "winner": 0, "points": 4},
        {"winner": 0},
        {"points": 4},
        {"big_gin": True},
    ],
    ids=str,
)
def test_a_hand_is_a_showdown_or_points_or_cancelled(game, fields):
    with pytest.raises(IntegrityError):
        Hand.objects.bulk_create([Hand(game=game, number=1, **fields)])


def test_deadwood_is_never_negative(game):
    hand = Hand.objects.create(game=game, number=1, knocker=0, knocker_deadwood=1, defender_deadwood=5)
    with pytest.raises(IntegrityError):
        Hand.objects.filter(pk=hand.pk).update(knocker_deadwood=F("knocker_deadwood") - 2)


def test_two_hands_cannot_share_a_place(game):
    Hand.objects.create(game=game, number=1)
    with pytest.raises(IntegrityError):
        Hand.objects.create(game=game, number=1)


@pytest.mark.parametrize(
    "fields",
    [
        {"number": 1},
        {"number": 0},
        {"number": 2, "first_dealer": 2},
        {"number": 2, "ending": "forfeit"},
        {"number": 2, "forfeited_by": 0},
        {"number": 2, "ending": "totals", "total_0": 100},
        {"number": 2, "total_0": 100, "total_1": 3},
    ],
    ids=str,
)
def test_a_game_has_its_own_number_and_the_facts_of_its_ending(game, fields):
    with pytest.raises(IntegrityError):
        Game.objects.create(match=game.match, **fields)


def test_a_match_in_play_has_no_winner(game):
    with pytest.raises(IntegrityError):
        Match.objects.update(winner=0)


@pytest.mark.parametrize(
    ("games", "points", "winner"),
    [((2, 1), (200, 290), 0), ((1, 1), (150, 160), 1), ((1, 1), (150, 150), None)],
)
def test_a_match_goes_to_games_then_to_points(games, points, winner):
    assert match_winner(games, points) == winner
