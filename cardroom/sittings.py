"""A visitor's game against a house bot. It is kept in their session, on the server, hidden cards and all."""

from dataclasses import dataclass
from typing import Any, Self

from upcard_kit.gin.game import Game
from upcard_kit.gin.moves import DRAW, Move
from upcard_kit.gin.rules import PRESETS
from upcard_kit.house import next_move

YOU, BOT = 0, 1
FORMAT = 2


@dataclass
class Sitting:
    bot: str
    preset: str
    game: Game

    @classmethod
    def begin(cls, bot: str, preset: str) -> Self:
        return cls(bot, preset, Game(PRESETS[preset], first_dealer=BOT))

    @classmethod
    def load(cls, stored: dict[str, Any] | None) -> Self | None:
        if not stored:
            return None
        if stored["format"] == 1:  # It counted deals in another way, so under its seed an old deal could come again.
            bot, preset, _, earlier, hand = stored["fields"]
            stored = cls.begin(bot, preset).dump()
            stored["game"] |= {"earlier": earlier, "hand": hand}
        return cls(stored["bot"], stored["preset"], Game.from_dict(stored["game"]))

    def dump(self) -> dict[str, Any]:
        return {"format": FORMAT, "bot": self.bot, "preset": self.preset, "game": self.game.to_dict()}

    @property
    def hand_number(self) -> int:
        return len(self.game.hands) + (not self.game.hand.over)

    @property
    def moment(self) -> str:
        """Changes with every move, so that a button pressed twice is pressed once."""
        return f"{self.hand_number - 1}.{len(self.game.hand.log)}"

    def play(self, move: Move) -> None:
        """Your move, and then the bot's. Raises `IllegalMove`."""
        self.game.play(move)
        self._let_bot_move()

    def next_hand(self) -> None:
        self.game.deal()
        self._let_bot_move()

    def _let_bot_move(self) -> None:
        game, hand = self.game, self.game.hand
        seed = game.seed.for_bot(self.hand_number, BOT)
        while not hand.over and (hand.to_move == BOT or hand.phase == "stock"):
            game.play(DRAW if hand.phase == "stock" else next_move(self.bot, hand, game.points, seed))
