from itertools import pairwise

from upcard_kit import DECK, ME, Bot, Card, View
from upcard_kit.gin.cards import cards_in
from upcard_kit.gin.melds import best_discards, can_meld


class Simple(Bot):
    """Takes a card that melds, discards for the least deadwood, and knocks as soon as it may."""

    def take_discard(self, view: View) -> bool:
        return view.top_discard is not None and can_meld(view.top_discard, view.hand_mask)

    def discard(self, view: View) -> Card:
        keep = view.taken.bit | self._discarded_for(view.taken, view) if view.taken else 0
        best = best_discards(view.hand_mask, keep)[1]
        return self.random.choice(cards_in(best)) if best & best - 1 else DECK[best.bit_length() - 1]

    @staticmethod
    def _discarded_for(taken: Card, view: View) -> int:
        """The cards given up when this one was taken before. Repeating such a pair could go on for ever."""
        if view.log.count(view.log[-1]) == 1:
            return 0
        before = 0
        for take, discard in pairwise(view.history):
            if take == (ME, "take", taken) and discard.card:
                before |= discard.card.bit
        return before if view.hand_mask & ~before != taken.bit else 0
