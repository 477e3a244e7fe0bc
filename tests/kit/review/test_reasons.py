import pytest

from upcard_kit import Card, Move, position
from upcard_kit.review import reasons
from upcard_kit.review.decisions import MISTAKE, Decision, judge
from upcard_kit.review.reasons import ON_BALANCE, explain


@pytest.mark.parametrize(
    ("given", "move", "words"),
    [
        ({"hand": "AS 2S 3S 7H 7D 7C JD QD KD 4S 9H"}, "discard 9H", "with the 9♥ was gin"),
        ({"hand": "AS 2S 3S 7H 7D 7C JD QC KS 4C 9H"}, "discard 7H", "7♥ was part of a meld"),
        ({"hand": "AS 2S 3S 7H 7D 5C JD QD KS 4C", "pile": "KD"}, "draw", "K♦ melds, and cuts the deadwood"),
        ({"hand": "AS 2S 3S 7H 7D 5C JD QD 9S 4C", "pile": "KC"}, "take", "makes no meld and shows Bob"),
        (
            {
                "hand": "AS 2S 3S 4D 4C 4H 6C 2D QC KS 9H",
                "history": "take 8H, discard KD, draw, discard 7H, take 7H, discard QS",
            },
            "discard 9H",
            "9♥ fits the 7♥ and 8♥ that Bob took",
        ),
    ],
)
def test_a_mistake_is_explained_from_the_facts(given, move, words):
    view, (do, *card) = position(**given), move.split()
    decision = judge(view, Move(do, *(each for each in view.hand if each.text in card)))
    assert decision.cost > 0
    assert words in explain(view, decision, "Bob")


NINE = "AS 2S 3S 7H 7D 7C JD QD KD"


@pytest.mark.parametrize(
    ("given", "played", "best", "words"),
    [
        ({"hand": "9D TD JD QS QD QH AC 5D 2H 7H", "pile": "2C"}, "draw", "take", "15 to 10, which allows a knock"),
        ({"hand": f"{NINE} 9C", "pile": "4S"}, "draw", "take", "4♠ would have given gin"),
        ({"hand": f"{NINE} AC", "pile": "9S"}, "draw", "take", ON_BALANCE),
        ({"hand": f"{NINE} AC", "pile": "QC"}, "take", "draw", "makes no meld"),
        ({"hand": "AS 2S 3S 7H 7D 7C JD QD KD KS", "pile": "KC"}, "take", "draw", "can meld, but does not cut"),
        ({"hand": f"{NINE} 2C 9H"}, "knock 2C", "knock 9H", "A knock with the 9♥ leaves 2 deadwood, not 9"),
        ({"hand": f"{NINE} 2C 9H"}, "knock 9H", "discard 9H", "would give gin"),
    ],
)
def test_an_explanation_is_true_of_the_cards(given, played, best, words):
    assert words in explained(position(**given), played, best)


@pytest.mark.parametrize(
    ("theirs", "words"), [(9, "risked an undercut"), (10, "risked an undercut"), (16, "stood to win little")]
)
def test_only_an_opponent_with_no_more_deadwood_threatens_an_undercut(monkeypatch, theirs, words):
    monkeypatch.setattr(reasons, "_likely_deadwood", lambda view: theirs)
    view = position("AS 2S 3S 7H 7D 7C AD 2C 3H 4D KH")
    assert f"A knock on 10 {words}" in explained(view, "knock KH", "discard KH")


def test_a_large_cut_is_not_made_light_of():
    view = position("AS 2S 3S 7H 7D 5C JD QD KS 4C", pile="KD")
    assert "only cuts" not in explained(view, "take", "draw")


def test_no_draw_is_promised_when_the_stock_is_spent():
    view = position(f"{NINE} 2C 9H", stock_count=2)
    assert "Playing on" not in explained(view, "knock 9H", "discard 9H")


def test_a_card_is_not_said_to_fit_a_meld_that_the_player_blocks():
    view = position("AS 2S 3S 9D 9C 4H 6C 2D QC KS 9H", history="take 9S, discard KD")
    assert "fits" not in explained(view, "discard 9H", "discard KS")


def explained(view, *moves):
    played, best = (Move(do, *map(Card, card)) for do, *card in map(str.split, moves))
    return explain(view, Decision(played, best, MISTAKE, 0.5), "Bob")
