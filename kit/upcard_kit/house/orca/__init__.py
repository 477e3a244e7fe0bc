"""The strongest house bot. It plays for the chance of winning the game, under whatever rules it is given."""

from upcard_kit import Bot, Card, View
from upcard_kit.house.orca.features import worth_a_look
from upcard_kit.house.orca.options import Turn


class Orca(Bot):
    def take_discard(self, view: View) -> bool:
        card = view.top_discard
        if card is None or not (view.phase == "offer" or worth_a_look(view.hand_mask, card.index)):
            return False
        turn = Turn(view)
        return turn.after(card, taken=True)[0].worth > turn.declining().worth

    def discard(self, view: View) -> Card:
        got = view.taken or view.drawn
        assert got
        self.move = Turn(view).after(got, taken=view.taken is not None)[0].move
        assert self.move.card
        return self.move.card

    def knock(self, view: View) -> bool:
        return self.move.do == "knock"
