"""Looking ahead: deal out the cards that you cannot see, then play the hand on with the real engine."""

from __future__ import annotations

from random import Random

from upcard_kit.bot import Bot, choose_move
from upcard_kit.gin.cards import CardError, mask_of, parse_cards
from upcard_kit.gin.deal import Deal
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.scoring import HandScore
from upcard_kit.gin.view import ME, OPPONENT, View
from upcard_kit.melding import Cards

_ANY_DEAL = Deal.from_number(0)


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

    hand = Hand(_ANY_DEAL, view.rules, dealer=ME if view.is_dealer else OPPONENT)
    hand.upcard, hand.knock_limit = view.upcard, view.knock_limit
    hand.held = [view.hand_mask, mask_of(known + unseen[view.stock_count :])]
    hand.stock, hand.pile = unseen[: view.stock_count], view.discard_pile
    hand.log, hand.turns = view.log, view.turn - 1
    hand.phase, hand.taken, hand.drawn = view.phase, view.taken, view.drawn
    if view.log:
        last = view.history[-1]
        hand.to_move = 1 - last.seat if last.do in ("discard", "pass") else last.seat
    if view.phase == "knock":
        hand.held[ME] |= hand.pile.pop().bit
        hand.phase = "discard"
    return hand


def play_out(hand: Hand, me: Bot, opponent: Bot, scores: tuple[int, int] = (0, 0)) -> HandScore:
    """Play a hand to its end, with `me` in seat 0. The bots' `start_hand` and `end_hand` are not called."""
    bots, their_scores = (me, opponent), (scores, (scores[1], scores[0]))
    while hand.phase != "over":
        seat = hand.to_move
        hand.play(choose_move(bots[seat], hand.view(seat, their_scores[seat])))
    return hand.score
