"""The public interface for Python bots and their authors. The manual's page on bots is the tutorial."""

from importlib import import_module

from upcard_kit.bot import Bot, HandResult, choose_move, create
from upcard_kit.gin.cards import DECK, Card
from upcard_kit.gin.hand import Hand, IllegalMove
from upcard_kit.gin.moves import Move
from upcard_kit.gin.rules import PRESETS, Rules
from upcard_kit.gin.showdown import Spread
from upcard_kit.gin.view import ME, OPPONENT, View
from upcard_kit.melding import arrange, best_discard, best_discards, can_meld, deadwood, is_meld
from upcard_kit.search import deal_unseen, play_out

TYPE_CHECKING = False
if TYPE_CHECKING:
    from upcard_kit.gin.game import Game
    from upcard_kit.policy import PolicyBot
    from upcard_kit.workbench.data import read_decisions, read_hands
    from upcard_kit.workbench.duels import duel, load_bot
    from upcard_kit.workbench.positions import ImpossiblePosition, ask, position

__all__ = [
    "DECK", "ME", "OPPONENT", "PRESETS", "Bot", "Card", "Game", "Hand", "HandResult", "IllegalMove",
    "ImpossiblePosition", "Move", "PolicyBot", "Rules", "Spread", "View", "arrange", "ask", "best_discard",
    "best_discards", "can_meld", "choose_move", "create", "deadwood", "deal_unseen", "duel", "is_meld", "load_bot",
    "play_out", "position", "read_decisions", "read_hands",
]  # fmt: skip

# Every bot's process imports this package as it starts, so names that few bots need are imported lazily.
_LAZY = {
    "Game": "gin.game",
    "PolicyBot": "policy",
    **dict.fromkeys(["duel", "load_bot"], "workbench.duels"),
    **dict.fromkeys(["read_decisions", "read_hands"], "workbench.data"),
    **dict.fromkeys(["ImpossiblePosition", "ask", "position"], "workbench.positions"),
}

if not TYPE_CHECKING:

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
