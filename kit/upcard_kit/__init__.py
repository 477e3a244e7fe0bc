"""All that a Python bot needs. The manual's page on bots is the tutorial."""

from upcard_kit.bot import Bot, HandResult, create
from upcard_kit.gin.cards import DECK, Card
from upcard_kit.gin.hand import Hand, IllegalMove
from upcard_kit.gin.moves import Move
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.showdown import Spread
from upcard_kit.gin.view import ME, OPPONENT, View
from upcard_kit.melding import arrange, best_discard, best_discards, can_meld, deadwood, is_meld
from upcard_kit.search import deal_unseen, play_out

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
