import pytest

from upcard_kit.gin.game import Game
from upcard_kit.gin.judging import INPUT_ERRORS, judge
from upcard_kit.gin.rules import PRESETS
from upcard_kit.house import next_move

CLASSIC = PRESETS["classic"]


def hand(points):
    """Positive for seat 0."""
    return {"winner": int(points < 0), "points": abs(points)} if points else {"cancelled": True}


def hollywood(*points, rules=CLASSIC, **ending):
    answer = judge({"scoring": "hollywood", "hands": [*map(hand, points)], **ending}, rules)
    return [(*game["totals"], game["winner"]) for game in answer["games"]], answer["winner"]


def test_the_worked_example_of_hollywood():
    assert hollywood(30, -20, 40, 35, -45, 28, -60, -42) == ([(105, 20, 0), (103, 45, 0), (63, 102, 1)], 0)


def test_a_first_win_after_a_game_has_closed_scores_in_the_first_open_game():
    assert hollywood(100, 0, -10, -5) == ([(100, 0, 0), (0, 15, None), (0, 5, None)], None)


def test_each_game_has_its_own_boxes_and_shutout():
    games, winner = hollywood(60, 55, -5, 50, 50, rules=PRESETS["modern"])
    assert (games, winner) == ([(380, 0, 0), (255, 30, 0), (350, 0, 0)], 0)


def test_a_forfeit_or_a_stop_ends_only_the_open_games():
    assert hollywood(100, 20, forfeited_by=0) == ([(100, 0, 0), (0, 100, 1), (0, 100, 1)], 1)
    assert hollywood(100, -20, stopped=True) == ([(100, 0, 0), (0, 20, 1), (0, 0, None)], 0)


def test_a_hollywood_game_in_play_goes_on_until_its_third_column_closes():
    game = Game(seed="three", hollywood=True)
    while not game.over:
        game = Game.from_dict(game.to_dict()) if game.hand.over else game
        assert not game.score.over
        game.play(next_move("simple", game.deal() if game.hand.over else game.hand))
    assert [max(column.score.hand_points) >= 100 for column in game.score.columns] == [True] * 3


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"scoring": "bridge", "hands": []}, '"scoring" must be'),
        ({"scoring": ["hollywood"], "hands": []}, '"scoring" must be'),
        ({"scoring": "partnership", "hands": [hand(5)]}, "Deal 1: .* two hands"),
        ({"scoring": "partnership", "hands": [[hand(5), {"knocker": 0}]]}, "Deal 1: .*missing"),
        ({"scoring": "hollywood", "hands": [hand(100)] * 4}, "Hand 4: the game had ended with hand 3"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(question, cause):
    with pytest.raises(INPUT_ERRORS, match=cause):
        judge(question, CLASSIC)
