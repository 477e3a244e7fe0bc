import pytest

from games.descriptions import rules_in_words
from tests.league.factories import CANCELLED, knock, points
from upcard_kit.gin.cards import Card
from upcard_kit.gin.rules import PRESETS, RulesError
from upcard_kit.gin.scoring import ImpossibleHand, score_game, score_hand


def rules(name, **changes):
    return PRESETS[name].changed(changes)


@pytest.mark.parametrize(
    ("house", "facts", "winner", "scored"),
    [
        (rules("classic"), knock(0, 4, 22), 0, 18),
        (rules("classic"), knock(0, 8, 6), 1, 27),
        (rules("classic"), knock(0, 0, 28), 0, 53),
        (rules("classic"), knock(0, 3, 11), 0, 8),
        (rules("classic"), knock(0, 3, 1), 1, 27),
        (rules("classic"), knock(0, 7, 7), 1, 25),
        (rules("classic"), knock(0, 0, 0), 0, 25),
        (rules("classic", tie="knocker"), knock(0, 7, 7), 0, 0),
        (rules("modern"), knock(0, 0, 20, big_gin=True), 0, 51),
        (rules("traditional"), knock(1, 5, 3), 0, 12),
        (rules("oklahoma"), knock(0, 4, 10, upcard=Card("5H")), 0, 6),
        (rules("oklahoma"), knock(0, 0, 10, upcard=Card("AS")), 0, 70),
    ],
)
def test_a_hand_scores_as_in_the_worked_examples(house, facts, winner, scored):
    assert score_hand(facts, house)[1:3] == (winner, scored)


@pytest.mark.parametrize(
    ("house", "facts", "cause"),
    [
        (rules("straight"), knock(0, 1, 9), "only gin"),
        (rules("oklahoma"), knock(0, 6, 9, upcard=Card("5H")), "the limit is 5 when the upcard is 5H"),
        (rules("oklahoma"), knock(0, 1, 9, upcard=Card("AH")), "only gin"),
        (rules("oklahoma"), knock(0, 1, 9), "Say which card"),
        (rules("classic"), knock(0, 0, 9, big_gin=True), "no big gin"),
    ],
)
def test_an_impossible_hand_is_refused(house, facts, cause):
    with pytest.raises(ImpossibleHand, match=cause):
        score_hand(facts, house)


@pytest.mark.parametrize(
    ("house", "hands", "totals", "winner"),
    [
        (rules("classic"), [points(1, 80), knock(0, 8, 2)], (0, 111), 1),
        (
            rules("modern"),
            [knock(1, 5, 35), CANCELLED, knock(0, 5, 30), knock(1, 8, 3), knock(1, 0, 60)],
            (105, 265),
            1,
        ),
        (rules("modern"), [points(0, 60), points(0, 55)], (380, 0), 0),
        (rules("modern", shutout="game_bonus"), [points(0, 60), points(0, 55)], (365, 0), 0),
        (rules("modern", shutout="total"), [points(0, 60), points(0, 55)], (530, 0), 0),
        (rules("traditional"), [points(0, 50), points(0, 50)], (340, 0), 0),
        (
            rules("classic", box_bonus=10, gin_boxes=2, undercut_boxes=1),
            [knock(0, 5, 5), knock(0, 0, 80)],
            (135, 45),
            0,
        ),
        (rules("classic", box_bonus=50), [*[points(0, 1)] * 5, points(1, 100)], (255, 150), 1),
    ],
)
def test_a_game_scores_as_in_the_worked_examples(house, hands, totals, winner):
    game = score_game(hands, house)
    assert (game.totals, game.winner) == (totals, winner)


@pytest.mark.parametrize(
    ("rule", "dealers"), [("alternate", [0, 1, 1, 0]), ("winner", [0, 1, 1, 1]), ("loser", [0, 0, 0, 0])]
)
def test_the_deal_passes_by_the_rule_and_stays_after_a_cancelled_hand(rule, dealers):
    game = score_game([points(1, 5), CANCELLED, points(1, 5)], rules("classic", next_dealer=rule), first_dealer=0)
    assert [*(line.dealer for line in game.lines), game.next_dealer] == dealers


@pytest.mark.parametrize("change", [{"target": 0}, {"tie": "coin"}, {"colour": "red"}, {"gin_bonus": "lots"}])
def test_a_wrong_setting_is_refused_by_name(change):
    with pytest.raises(RulesError, match=next(iter(change))):
        rules("classic", **change)


@pytest.mark.parametrize(
    "change",
    [
        *({"opening": "free"}, {"knock_limit": 5}, {"gin_bonus": 1}, {"undercut_bonus": 1}, {"big_gin_bonus": 1}),
        *({"target": 7}, {"game_bonus": 1}, {"box_bonus": 1}, {"shutout": "total"}, {"tie": "knocker"}),
        *({"next_dealer": "loser"}, {"gin_boxes": 1}, {"undercut_boxes": 1}, {"ace_gin_only": 1}, {"spade_doubles": 1}),
    ],
)
def test_every_setting_shows_in_the_rules_as_they_are_worded(change):
    assert rules_in_words(rules("modern", **change)) != rules_in_words(rules("modern"))
