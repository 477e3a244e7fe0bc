import random
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from upcard_kit.gin import notation, packing
from upcard_kit.gin.cards import DECK, Card, CardError, cards_in, mask_of
from upcard_kit.gin.deal import DEALS, Deal
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.judging import INPUT_ERRORS, judge
from upcard_kit.gin.melds import best_discards, least_deadwood
from upcard_kit.gin.moves import LOG_PASS
from upcard_kit.gin.rules import PRESETS
from upcard_kit.house import next_move

seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["AS", "2S", "draw", "knock", ""]),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from(["cards", "hands", "do", "card", "melds", "knocker", "upcard", "winner"]), inner
        )
    ),
    max_leaves=12,
)


def positions(rules, rng):
    """A hand played half at random and half with sense, so that it reaches knocks."""
    hand = Hand(Deal.from_number(rng.randrange(DEALS)), rules, rng.randrange(2))
    yield hand
    while not hand.over:
        hand.play(rng.choice(hand.legal_moves()) if rng.random() < 0.2 else next_move("simple", hand))
        yield hand


@pytest.mark.parametrize("name", PRESETS)
def test_cards_are_conserved_views_hide_them_and_hands_replay(name):
    rng, rules = random.Random(name), PRESETS[name]
    knocks = 0
    for _ in range(40):
        for hand in positions(rules, rng):
            assert sorted([*hand.cards(0), *hand.cards(1), *hand.stock, *hand.pile]) == sorted(DECK)
            assert packing.replay(packing.pack(hand), rules).held == hand.held
            public = {hand.upcard, *(play.card for play in hand.history)}
            for seat in (0, 1) if not hand.over else ():
                view = hand.view(seat)
                shown = list(view)
                shown += [*view.hand, *view.discard_pile, *view.opponent_holds, *view.opponent_passed]
                hidden = {*hand.cards(1 - seat), *hand.stock} - public
                assert not hidden & {card for card in shown if isinstance(card, Card)}
                assert set(view.unseen) == hidden
        assert packing.replay(packing.pack(hand), rules).score == hand.score
        assert judge(notation.write_hand(hand), rules)["points"] == hand.score.points
        knocks += hand.showdown is not None
    assert knocks >= 3


def test_the_best_discards_are_those_that_trying_each_would_find():
    rng = random.Random(5)
    for _ in range(6000):
        low, width = rng.randrange(9), rng.choice([4, 5, 13])
        cards = rng.sample([card for card in DECK if width == 13 or low < card.rank <= low + width], 11)
        hand, keep = mask_of(cards), rng.choice([0, cards[0].bit])
        left = {card: least_deadwood(hand ^ card.bit) for card in cards_in(hand & ~keep)}
        least = min(left.values())
        assert best_discards(hand, keep) == (least, mask_of(card for card in left if left[card] == least))


def test_moves_stored_in_format_1_still_replay():
    hand = packing.replay(bytes.fromhex("01" + "00" * 28 + "01" + "49"), PRESETS["classic"])
    assert (hand.score.outcome, hand.score.points, hand.to_move) == ("gin", 25, 0)


@seeded
@given(st.binary(max_size=20), st.integers(0, 60))
@example(b"", 40)
def test_damaged_moves_are_refused_as_such(noise, keep):
    *_, hand = positions(PRESETS["modern"], random.Random(keep))
    with suppress(packing.DamagedMoves):
        assert packing.replay(packing.pack(hand)[:keep] + noise, PRESETS["modern"]).deal.number < DEALS


@seeded
@given(st.text(max_size=6))
@example("10♦\ufe0f")
def test_any_text_is_a_card_or_is_refused_as_not_one(text):
    with suppress(CardError):
        assert Card.parse(text) in DECK


@seeded
@given(JSON)
@example({"cards": ["AS", "2S"]})
def test_any_json_is_judged_or_refused(question):
    with suppress(*INPUT_ERRORS):
        assert isinstance(judge(question, PRESETS["oklahoma"]), dict)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda moves: moves[:10], "do not begin with a deal"),
        (lambda moves: b"\2" + moves[1:], "in format 2"),
        (lambda moves: moves[:30] + b"\xff", "not a move"),
        (lambda moves: moves[:30] + bytes([LOG_PASS]), "breaks the rules"),
    ],
)
def test_each_kind_of_damage_to_stored_moves_is_named(damage, cause):
    moves = packing.pack(Hand(Deal.from_number(0), PRESETS["classic"]))
    with pytest.raises(packing.DamagedMoves, match=cause):
        packing.replay(damage(moves), PRESETS["classic"])
