from random import Random
from statistics import median

from upcard_kit import Game, Move, deal_unseen
from upcard_kit.arena.match_files import PlayedHand
from upcard_kit.gin.packing import pack
from upcard_kit.house import next_move
from upcard_kit.house.shapes import loose_cards
from upcard_kit.review.decisions import MISTAKE, judge
from upcard_kit.review.hands import review_hand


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
    guess = deal_unseen(hand.view(0), Random(1))
    assert guess.held[1] != hand.held[1]
    view, same = hand.view(0), guess.view(0)
    assert view == same
    ours, theirs = ([step for step in reviewed(each).steps if step.seat == 0] for each in (hand, guess))
    alike = [(a.decision, b.decision) for a, b in zip(ours, theirs, strict=True) if a.view == b.view]
    assert len(alike) >= 2
    assert all(a == b for a, b in alike)
