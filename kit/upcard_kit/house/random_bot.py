from upcard_kit import Bot, Card, View


class Random(Bot):
    """Takes and discards at random, and knocks if it ever can."""

    def take_discard(self, view: View) -> bool:
        return self.random.random() < 0.5

    def discard(self, view: View) -> Card:
        return self.random.choice([card for card in view.hand if card is not view.taken])
