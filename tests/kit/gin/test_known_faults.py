"""Mistakes that other engines have made."""

import pytest

from upcard_kit import deadwood
from upcard_kit.gin.cards import DECK, mask_of, parse_cards, spell
from upcard_kit.gin.deal import Deal
from upcard_kit.gin.hand import MAX_TURNS, Hand
from upcard_kit.gin.moves import DRAW, TAKE, Move
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.scoring import HandFacts, score_hand
from upcard_kit.gin.showdown import settle


def mask(text):
    return mask_of(parse_cards(text))


def dealt(first_hand, upcard, rules=None):
    mine = parse_cards(first_hand)
    rest = [card for card in DECK if card not in parse_cards(f"{first_hand} {upcard}")]
    return Hand(Deal.from_cards([*mine, *rest[:10], upcard, *rest[10:]]), rules or Rules())


def test_a_run_grows_with_each_lay_off():
    shown = settle(mask("5H 6H 7H 9S 9C 9D JC QC KC 2D"), mask("3H 4H AS 2S 3S KD KH KS 6C 8D"))
    assert (shown.defender_deadwood, shown.defender_deadwood - shown.knocker_deadwood) == (14, 12)


def test_a_card_that_fits_a_set_does_not_block_a_run():
    assert settle(mask("5H 6H 7H 8S 8C 8D JC QC KC 2D"), mask("8H 9H AS 2S 3S KD KH KS 6C 4D")).defender_deadwood == 10


@pytest.mark.parametrize(
    ("cards", "least"),
    [
        ("2S 3S 4S 5S 6S 8H 8D 8C QH AD", 11),
        ("3D 4D 5D 6D 6S 6C 6H TS JS QS", 0),
        ("QS KS AS KH KD 2C 3C 4C 7D 9H", 27),
    ],
)
def test_long_runs_shared_ranks_and_the_low_ace(cards, least):
    assert deadwood(cards) == least


def test_the_legal_knocks_are_exactly_those_within_the_limit():
    hand = dealt("AS 2S 3S 7H 7D 7C JD QD 4C 9H", "KD")
    hand.play(TAKE)
    assert spell(mask_of(hand.knock_cards())) == "4C 9H"


def test_the_best_discard_need_not_come_from_the_best_eleven():
    hand = dealt("6S 3C 5C 2D 4D 5D 6D 3H 4H 5H", "6H")
    hand.play(TAKE)
    assert any(move.do == "knock" for move in hand.legal_moves())


def test_equal_arrangements_are_not_chosen_by_chance():
    shown = settle(mask("4S 6S 7S 8S AH 3H 4H 5H AD 4D"), mask("2S 3S JH JD 2C 4C 7C 8C 9C JC"))
    assert mask("4S 4H 4D") in shown.knocker_melds
    assert score_hand(HandFacts(0, shown.knocker_deadwood, shown.defender_deadwood), Rules())[1:3] == (1, 28)


def test_two_players_who_always_take_the_discard_get_a_cancelled_hand():
    hand = Hand(Deal.from_number(12345), Rules())
    while not hand.over:
        hand.play(TAKE)
        hand.play(hand.legal_moves()[0])
    assert (hand.turns, hand.score.outcome) == (MAX_TURNS, "cancelled")


def test_a_setting_holds_for_a_new_deal():
    rules = Rules().changed({"gin_bonus": 20})
    hand = Hand(Deal.from_number(0), Rules.from_dict(rules.to_dict()))
    hand.play(DRAW)
    hand.play(Move("knock", hand.drawn))
    assert hand.score.terms[0] == 20
