"""What the cards gave: the worth of those that came, less the mean of those that could have.

That averages zero whatever the evaluator gets wrong. Every figure is a chance of winning the game.
"""

from random import Random
from statistics import fmean

from upcard_kit.gin.cards import DECK, mask_of
from upcard_kit.gin.hand import Hand
from upcard_kit.house.orca.options import Turn

OTHER_DEALS = 16


def of_draw(hand: Hand, scores: tuple[int, int]) -> float:
    """For the player who is about to draw, whose score comes first."""
    turn = Turn(hand.view(hand.to_move, scores))
    worths = turn.of_draws(hand.stock)
    return (worths[-1] - fmean(worths)) * turn.stakes.unit


def of_deal(hand: Hand, seat: int, scores: tuple[int, int]) -> float:
    """Against other hands that the same upcard could have come with."""
    view, luck = hand.view(seat, scores), Random(hand.held[seat])
    deck = [card for card in DECK if card is not hand.upcard]
    turns = [Turn(view), *(Turn(view._replace(hand_mask=mask_of(luck.sample(deck, 10)))) for _ in range(OTHER_DEALS))]
    dealt, *others = (turn.declining().worth for turn in turns)
    return (dealt - fmean(others)) * turns[0].stakes.unit
