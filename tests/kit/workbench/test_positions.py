import pytest

from upcard_kit import PRESETS, Game, ImpossiblePosition, ask, position
from upcard_kit.house import next_move
from upcard_kit.house.simple import Simple
from upcard_kit.workbench.positions import as_test

TEN = "AS 2S 3S 7H 7D 7C JD QD KD 4C"


@pytest.mark.parametrize("rules", PRESETS)
def test_a_hand_and_its_drawn_card_are_enough(rules):
    view = position(hand=f"{TEN} 9H", drawn="9H", rules=rules)
    assert (view.phase, str(view.drawn), view.stock_count, len(view.unseen)) == ("discard", "9H", 30, 40)
    assert str(ask(Simple, view)) == ("discard 9H" if view.knock_limit < 4 else "knock 9H")


def test_the_pile_the_stock_and_the_scores_are_as_given():
    view = position(TEN, pile="KS 10h 5♣", scores=(90, 12))
    assert (view.phase, str(view.discard_pile), view.scores, view.stock_count) == ("draw", "[KS, TH, 5C]", (90, 12), 29)
    assert position(TEN, stock_count=3).stock_count == 3
    assert position(TEN, pile="4S", rules="eaai").phase == "offer"
    view = position(f"{TEN} 4S", taken="4S", pile="KS")
    assert (str(view.taken), str(view.top_discard), str(view.opponent_discarded)) == ("4S", "KS", "[4S]")
    view = position(f"{TEN} 9H", discarding="9H")
    assert (view.phase, len(view.hand), str(view.top_discard)) == ("knock", 10, "9H")


def test_a_history_tells_what_the_opponent_holds():
    view = position(TEN, history="draw, discard 9S; take 9S, discard KH")
    assert str(view.opponent_holds) == "[9S]"
    assert str(view.top_discard) == "KH"
    assert not view.is_dealer


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"hand": "AS 2S"}, "10 cards"),
        ({"hand": f"{TEN} AS"}, "twice"),
        ({"drawn": "9H"}, "11 cards, and 9H"),
        ({"pile": "AS"}, "AS cannot be in your hand"),
        ({"pile": ""}, "starts with the upcard"),
        ({"scores": (100, 0)}, "ends at 100"),
        ({"stock_count": 2}, "cannot have 2"),
        ({"stock_count": 5, "pile": "KS"}, "makes it 31"),
        ({"history": "knock 9H"}, "is not"),
        ({"history": "discard 9H"}, "each turn is"),
        ({"history": "draw"}, "11 cards"),
        ({"history": "pass, pass"}, "not allowed now"),
        ({"history": "draw, discard 9H", "rules": "eaai"}, "on offer"),
        ({"history": "take 9H, discard 9H"}, "just taken"),
        ({"history": "draw, discard 9H, take 8H, discard 5S"}, "not on top"),
        ({"history": "take 9H, discard 8H, draw, discard 5S"}, "You took 9H"),
        ({"history": "draw, discard 9H", "pile": "KS 8H"}, "pile is given as"),
        ({"hand": f"{TEN} 9H", "discarding": "AS"}, "does not allow a knock"),
        ({"scores": 5}, "Give two scores"),
        ({"stock_count": "5"}, "whole number, not '5'"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(given, cause):
    with pytest.raises(ImpossiblePosition, match=cause):
        position(**{"hand": TEN, **given})


def test_a_test_runs_though_its_match_went_on_past_the_target():
    hand = Game("classic", "a").hand
    code = as_test(hand.view(hand.to_move, (140, 20)), [next_move("simple", hand)], "it")
    exec(code.replace("from mine import MyBot", ""), names := {"MyBot": Simple})
    names["test_it"]()
    assert "scores=(99, 20)" in code


@pytest.mark.parametrize("rules", [*PRESETS.values(), PRESETS["modern"]._replace(gin_bonus=7)])
def test_every_step_of_a_real_hand_comes_back_from_its_test(rules):
    game, seen = Game(rules, "steps"), []
    while not game.hand.over:
        view, move = game.view(game.hand.to_move), next_move("simple", game.hand)
        code = as_test(view, [move], "it").replace("from mine import MyBot", "MyBot = None")
        exec(code, names := {})
        names["ask"] = lambda kind, found, move=move: seen.append(found) or move
        names["test_it"]()
        assert seen[-1][:-1] == view[:-1]
        game.play(move)
    assert len(seen) == len(game.hand.log) >= 6


def test_a_view_is_shown_without_the_hidden_cards_and_a_hand_with_them():
    game = Game(seed="drawn")
    assert (game.view(0)._repr_html_().count("<span"), game.hand._repr_html_().count("<span")) == (11, 21)
