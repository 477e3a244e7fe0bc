"""Search helpers: deal out the cards that you cannot see, then play the hand on with the real engine."""

from __future__ import annotations

from random import Random

from upcard_kit.bot import Bot, choose_move
from upcard_kit.gin.cards import CardError, parse_cards
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.scoring import HandScore
from upcard_kit.gin.view import View
from upcard_kit.melding import Cards


def deal_unseen(view: View, random: Random, opponent: Cards = ()) -> Hand:
    """A hand that agrees with all you know, with the unseen cards shuffled. You are seat 0.

    `opponent` names cards that you suppose the opponent to hold. Given the view of `knock`, the hand
    stands just before your discard, so that you can try both knocking and playing on.
    """
    known, unseen = view.opponent_holds, view.unseen
    for card in parse_cards(opponent):
        if card in unseen:
            unseen.remove(card)
            known.append(card)
        elif card not in known:
            raise CardError(f"Your opponent cannot hold {card}: it is in your hand or the discard pile.")
    if len(unseen) < view.stock_count:
        raise CardError(f"Your opponent cannot hold {len(known)} cards.")
    random.shuffle(unseen)
    return Hand.from_position(view, known + unseen[view.stock_count :], unseen[: view.stock_count][::-1])


def play_out(hand: Hand, me: Bot, opponent: Bot, scores: tuple[int, int] = (0, 0)) -> HandScore:
    """Play a hand to its end, with `me` in seat 0. The bots' `start_hand` and `end_hand` are not called."""
    bots, their_scores = (me, opponent), (scores, (scores[1], scores[0]))
    while hand.phase != "over":
        seat = hand.to_move
        hand.play(choose_move(bots[seat], hand.view(seat, their_scores[seat])))
    return hand.score
