from binascii import a2b_base64
from random import Random

import pytest

from upcard_kit import ME, PRESETS, Game, deal_unseen, packed_views
from upcard_kit.house import next_move

SCORES = (12_499, 7)


def positions(preset):
    """Yield a game's hand before each question."""
    game = Game(preset, "packed")
    while not game.over:
        hand = game.deal() if game.hand.over else game.hand
        if hand.phase != "stock":
            yield hand
        game.play(next_move("simple", hand, game.points))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_deal_and_its_questions_unpack_to_the_engines_views(preset):
    for hand in positions(preset):
        if not hand.log:
            lines = [packed_views.write_deal(0, hand, seat, SCORES, 30) for seat in (0, 1)]
            dealt = [packed_views.read_deal(a2b_base64(line), hand.rules) for line in lines]
            assert dealt == [hand.view(seat, SCORES, dealt[seat].deadline) for seat in (0, 1)]
        first, record = dealt[hand.to_move], a2b_base64(packed_views.write_question(0, hand))
        view = packed_views.read_question(record, packed_views.terms_of(first))
        assert view == hand.view(hand.to_move, SCORES, first.deadline)


def test_what_is_sent_does_not_depend_on_the_hidden_cards():
    for hand in positions("modern"):
        seat = hand.to_move
        other = deal_unseen(hand.view(seat), Random(0))
        assert other.stock != hand.stock
        assert packed_views.write_question(0, other) == packed_views.write_question(0, hand)
        assert packed_views.write_deal(0, other, ME, SCORES, 30) == packed_views.write_deal(0, hand, seat, SCORES, 30)
