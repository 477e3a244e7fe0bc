import random

import pytest

from upcard_kit import DECK, Hand, create, deal_unseen, play_out
from upcard_kit.gin.cards import CardError
from upcard_kit.gin.deal import Deal
from upcard_kit.gin.packing import pack, replay
from upcard_kit.gin.rules import PRESETS
from upcard_kit.house import next_move
from upcard_kit.house.simple import Simple


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("player", ["simple", "random"])
def test_dealing_out_the_unseen_cards_agrees_with_the_view_and_plays_on_to_a_hand_that_replays(preset, player):
    rules, rng = PRESETS[preset], random.Random(1)
    hand = Hand(Deal.from_number(10**60), rules)
    while not hand.over:
        for seat in (0, 1):
            view = hand.view(seat)
            guess = deal_unseen(view, rng)
            assert guess.view(0) == view == replay(pack(guess), rules).view(0)
            assert sorted([*guess.cards(0), *guess.cards(1), *guess.stock, *guess.pile]) == sorted(DECK)
            assert set(view.opponent_holds) <= set(guess.cards(1))
        score = play_out(guess := deal_unseen(view, rng), create(Simple), create(Simple))
        again = replay(pack(guess), rules)
        assert (again.score, again.held, again.log) == (score, guess.held, guess.log)
        hand.play(next_move(player, hand))


def test_a_position_whose_hidden_cards_are_not_the_unseen_ones_is_refused():
    hand = Hand(Deal.from_number(10**60), PRESETS["classic"])
    assert Hand.from_position(hand.view(0), hand.cards(1), hand.deal.stock).deal.stock == hand.deal.stock
    with pytest.raises(CardError, match="not the cards"):
        Hand.from_position(hand.view(0), hand.cards(0), hand.deal.stock)
