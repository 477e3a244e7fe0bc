import json
import subprocess
import sys
from random import Random
from statistics import median

import pytest

from upcard_kit import Card, Game, Move, deal_unseen, position
from upcard_kit.arena.match_files import PlayedHand
from upcard_kit.gin.packing import pack
from upcard_kit.house import next_move
from upcard_kit.house.shapes import loose_cards
from upcard_kit.review.decisions import MISTAKE, Decision, judge
from upcard_kit.review.hands import review_hand
from upcard_kit.review.reasons import ON_BALANCE, explain


def after(moves, seed, player="simple"):
    game = Game("eaai", seed)
    while len(game.hand.log) < moves and not game.hand.over:
        game.play(next_move(player, game.hand))
    return game.hand


def reviewed(hand):
    return review_hand(PlayedHand(1, 1, (0, 0), pack(hand)), hand.rules)


def test_breaking_a_meld_is_found_and_the_orcas_own_moves_cost_nothing():
    found = []
    for seed in "abcdefghijkl":
        hand = after(13, seed, "orca")
        while hand.phase not in ("discard", "over"):
            hand.play(next_move("orca", hand))
        view = hand.view(hand.to_move)
        melded = [card for card in view.hand if not loose_cards(view.hand_mask) & card.bit and card is not view.taken]
        if not hand.over and len(melded) in (3, 6):
            assert judge(view, next_move("orca", hand)).cost == 0
            found.append(judge(view, Move("discard", max(melded))).cost)
    assert len(found) >= 4
    assert min(found) > 0.005
    assert median(found) > MISTAKE


def test_other_hidden_cards_change_no_cost():
    hand = after(16, "hidden")
    twin = deal_unseen(hand.view(0), Random(1))
    assert twin.held[1] != hand.held[1]
    view, same = hand.view(0), twin.view(0)
    assert view == same
    ours, theirs = ([step for step in reviewed(each).steps if step.seat == 0] for each in (hand, twin))
    alike = [(a.decision, b.decision) for a, b in zip(ours, theirs, strict=True) if a.view == b.view]
    assert alike
    assert all(a == b for a, b in alike)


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


def test_no_draw_is_promised_when_the_stock_is_spent():
    view = position(f"{NINE} 2C 9H", stock_count=2)
    assert "Playing on" not in explained(view, "knock 9H", "discard 9H")


def test_a_card_is_not_said_to_fit_a_meld_that_the_player_blocks():
    view = position("AS 2S 3S 9D 9C 4H 6C 2D QC KS 9H", history="take 9S, discard KD")
    assert "fits" not in explained(view, "discard 9H", "discard KS")


def explained(view, *moves):
    played, best = (Move(do, *map(Card, card)) for do, *card in map(str.split, moves))
    return explain(view, Decision(played, best, MISTAKE, 0.5), "Bob")


def test_the_command_tells_a_poor_player_from_a_good_one(tmp_path):
    def upcard(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "upcard_kit", *arguments], cwd=tmp_path, capture_output=True
        ).stdout

    upcard("duel", "house:random", "house:orca", "--games=2", "--seed=1", "--save=match.jsonl")
    poor, good = json.loads(upcard("review", "match.jsonl", "--games=1", "--json"))["players"]
    assert (poor["loss_a_hand"] > 0.05, good["loss_a_hand"] < 0.002, good["costliest"]) == (True, True, [])
    costs = [each["cost"] for each in poor["costliest"]]
    assert costs == sorted(costs, reverse=True) != []
    assert "position(" in poor["costliest"][0]["test"]
