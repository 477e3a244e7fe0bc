"""All that a Python bot needs. The manual's page on bots is the tutorial."""

from bots.kit.bot import Bot, HandResult, create
from bots.kit.melding import arrange, best_discard, best_discards, can_meld, deadwood, is_meld
from bots.kit.search import deal_unseen, play_out
from games.gin.cards import DECK, Card
from games.gin.hand import Hand, IllegalMove
from games.gin.moves import Move
from games.gin.rules import Rules
from games.gin.showdown import Spread
from games.gin.view import ME, OPPONENT, View

__all__ = [
    "DECK",
    "ME",
    "OPPONENT",
    "Bot",
    "Card",
    "Hand",
    "HandResult",
    "IllegalMove",
    "Move",
    "Rules",
    "Spread",
    "View",
    "arrange",
    "best_discard",
    "best_discards",
    "can_meld",
    "create",
    "deadwood",
    "deal_unseen",
    "is_meld",
    "play_out",
]
