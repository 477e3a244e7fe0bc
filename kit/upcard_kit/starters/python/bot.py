"""A Gin Rummy bot to make your own. Change one thing, then see whether it helped:

    upcard duel bot.py house:simple --games 1000

`view` holds all that a player at the table knows: hand, top_discard, discard_pile, unseen,
opponent_took, opponent_passed, stock_count, scores and rules. print() goes to your bot's log.
"""

from upcard_kit import Bot, Card, View, arrange, deadwood


class MyBot(Bot):
    # Play up to 25 games at once, which is faster. Each has its own MyBot, so keep what you remember on self.
    tables = 25
    # Try another value with `upcard duel bot.py,caution=3 bot.py`, or search with `upcard tune bot.py caution=0..8`.
    caution = 0

    def take_discard(self, view: View) -> bool:
        """Take the face-up card? If not, draw from the stock (or pass the opening offer)."""
        # Idea: an ace or a two that does not meld is still worth taking if it lets you knock.
        card = view.top_discard
        return card is not None and card not in arrange([*view.hand, card]).deadwood_cards

    def discard(self, view: View) -> Card:
        """Which of your 11 cards to give up: any but the one that you just took."""
        hand = view.hand
        loose = arrange(hand).deadwood_cards

        def cost(card: Card) -> int:
            # Idea: a pair is no use if the cards that would complete it are in view.discard_pile.
            # Idea: a card next to one of view.opponent_took will probably help your opponent.
            kept = [other for other in hand if other != card]
            partners = [other for other in loose if go_together(card, other)]
            return deadwood(kept) + 3 * len(partners)

        return min((card for card in hand if card != view.taken), key=cost)

    def knock(self, view: View) -> bool:
        """Asked only when the ten cards left, view.hand, allow a knock."""
        # Idea: gin and undercuts earn a bonus, so it can pay to wait. When?
        return deadwood(view.hand) <= max(view.knock_limit - self.caution, 0)


def go_together(card: Card, other: Card) -> bool:
    """Could one more card make a meld of these two?"""
    if card.suit == other.suit:
        return abs(card.rank - other.rank) in (1, 2)
    return card.rank == other.rank
