"""A house bot that infers the opponent's hand, then weighs each choice by its effect on the game."""

from typing import NamedTuple

from upcard_kit import Bot, Card, View, can_meld
from upcard_kit.gin.cards import cards_in
from upcard_kit.gin.melds import least_deadwood
from upcard_kit.house.shark.beliefs import read
from upcard_kit.house.shark.judgement import DRAW, KNOCK, PLAY_ON, tuned
from upcard_kit.house.shark.prospects import Prospects

DISCARDS_WEIGHED = 7
GIN = 100.0
"""The worth of going gin, which is more than the network gives any other move."""


class Choice(NamedTuple):
    worth: float
    knock: bool
    card: Card
    features: list[float]


class Shark(Bot):
    def __init__(self) -> None:
        self.judgement = tuned()

    def take_discard(self, view: View) -> bool:
        card = view.top_discard
        if card is None or (card.value > 4 and not can_meld(card, view.hand)):
            return False
        prospects = self.prospects(view)
        taking = max(self.choices(prospects, view.hand_mask | card.bit, card))
        return bool(taking.worth > self.judgement.worth([prospects.of(view.hand_mask, None)])[0, DRAW])

    def discard(self, view: View) -> Card:
        self.chosen = max(self.choices(self.prospects(view), view.hand_mask, view.taken))
        return self.chosen.card

    def knock(self, view: View) -> bool:
        return self.chosen.knock

    def prospects(self, view: View) -> Prospects:
        return Prospects(view, read(view, self.judgement.holds, self.judgement.wants))

    def choices(self, prospects: Prospects, hand: int, keep: Card | None) -> list[Choice]:
        left = sorted((least_deadwood(hand ^ card.bit), card) for card in cards_in(hand) if card is not keep)
        left = [(deadwood, card) for deadwood, card in left[:DISCARDS_WEIGHED] if deadwood < left[0][0] + 15]
        rows = [prospects.of(hand ^ card.bit, card) for _, card in left]
        choices = []
        for (deadwood, card), row, worth in zip(left, rows, self.judgement.worth(rows).tolist(), strict=True):
            choices.append(Choice(worth[PLAY_ON], False, card, row))
            if deadwood <= prospects.limit:
                choices.append(Choice(worth[KNOCK] if deadwood else GIN, True, card, row))
        return choices
