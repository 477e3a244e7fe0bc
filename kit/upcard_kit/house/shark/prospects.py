"""Encode a hand of ten cards as the network's input: its deadwood now, and how one more card could improve it."""

from upcard_kit import Card, View
from upcard_kit.gin.cards import cards_in
from upcard_kit.gin.melds import best_arrangements, best_discards, melding_with, points
from upcard_kit.house.shapes import near
from upcard_kit.house.shark.beliefs import VALUES, Reading

FEATURES = 32


class Prospects:
    """Holds what all the options of one decision share. `of` encodes the hand that one of them leaves."""

    def __init__(self, view: View, reading: Reading) -> None:
        self.limit = view.knock_limit
        self.wants: list[float] = reading.wants.tolist()
        self.draws: list[float] = reading.draws.tolist()
        self.holds: list[float] = reading.holds.tolist()
        self.unseen = sum(1 << index for index, chance in enumerate(self.draws) if chance)
        # By how much a card of each value exceeds, on average, the next card drawn.
        self.savings: list[float] = [float((value - VALUES).clip(0) @ reading.draws) for value in range(11)]
        mine, theirs = (min(view.rules.target - score, 100) / 100 for score in view.scores)
        lateness = [view.stock_count / 31, min(view.turn, 12) / 12, max(0, 9 - view.stock_count) / 6]
        self.setting = [*reading.signs, *lateness, mine, theirs, min(mine * 4, 1), min(theirs * 4, 1)]

    def of(self, hand: int, discard: Card | None) -> list[float]:
        melds = best_arrangements(hand)[0]
        loose = cards_in(hand - sum(melds))
        deadwood = points(hand - sum(melds))
        values = sorted((card.value for card in loose), reverse=True)
        highest, second, *_ = (*values, 0, 0)

        hit = big_hit = gain = gin = knock = near_gin = wished_gin = 0.0
        melding = melding_with(hand) & self.unseen
        for card in cards_in(melding):
            chance = self.draws[card.index]
            after = best_discards(hand | card.bit)[0]
            if (better := deadwood - after) >= highest:
                hit += chance
                gain += chance * better
                big_hit += chance * (better > highest + second)
            knock += chance * (after <= self.limit)
            near_gin += chance * (after <= 3)
            if not after:
                gin += chance
                wished_gin += 1 - self.wants[card.index]

        further = near(hand - sum(melds)) & self.unseen & ~melding
        their_lay_offs = sum(self.holds[card.index] * card.value for card in cards_in(melding_with(sum(melds))))
        danger = self.wants[discard.index] if discard else 0
        return [
            *(deadwood / 40, min(deadwood, 12) / 12, deadwood <= self.limit, len(loose) / 8, min(len(loose), 4) / 4),
            *(len(melds) / 3, highest / 10, second / 10, self.savings[highest] / 4),
            *(hit * 4, big_hit * 4, gain / 4, gin * 8, wished_gin / 4, knock * 4, near_gin * 4),
            2 * sum(self.draws[card.index] for card in cards_in(further)),
            sum(self.wants[card.index] * card.value for card in loose) / 8,
            their_lay_offs / 8,
            *(danger * 2, danger * discard.value / 5 if discard else 0),
            *self.setting,
        ]
