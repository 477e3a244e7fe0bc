import pytest

from games import bulk, summaries
from games.actions import new_match
from games.deletion import purge
from games.lengths import Length
from games.models import Game, Hand, Match
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.gin.scoring import HandFacts

pytestmark = pytest.mark.django_db


def won_by(seat, number):
    return bulk.PlayedGame(Game(number=number), [HandFacts(seat, 0, 80)], [b"\x01moves"])


def test_blocks_of_games_can_arrive_in_any_order():
    match = new_match(PRESETS["classic"], Length("games", 4))
    match.save()
    bulk.add_games(match, [won_by(0, 3), won_by(0, 4)])
    assert (match.over, match.score) == (False, (2, 0))
    bulk.add_games(match, [won_by(1, 1), won_by(0, 2)])
    assert (match.over, match.winner, match.score, match.points) == (True, 0, (3, 1), (315, 105))
    assert (match.gins_0, match.gins_1) == (3, 1)
    assert not Hand.history.exists()


def test_rebuilding_repairs_a_spoilt_summary():
    match = new_match(PRESETS["modern"], Length())
    bulk.create_matches([(match, [won_by(1, 1)])])
    Game.objects.update(points_1=1, winner=0)
    Match.objects.update(points_1=1, winner=0)
    summaries.rebuild(Match.objects.get())
    assert Match.objects.values_list("winner", "points_1").get() == (1, 105 * 2 + 100 + 25)


def test_purging_a_match_leaves_nothing_of_it_and_all_of_another():
    match = new_match(Rules(), Length())
    match.save()
    game = Game.objects.create(match=match, number=1)
    Hand.objects.create(game=game, number=1)
    bulk.create_matches([(new_match(Rules(), Length()), [won_by(0, 1)])])
    purge(Match.objects.filter(pk=game.match_id))
    assert [model.objects.count() for model in (Match, Game, Hand)] == [1, 1, 1]
    assert [model.history.count() for model in (Match, Game, Hand)] == [0, 0, 0]
