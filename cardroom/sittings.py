"""A visitor's game against a house bot. It is kept in their session, on the server, hidden cards and all."""

from dataclasses import dataclass, field
from typing import Any, Self

from upcard_kit.arena.referee import MAX_CANCELLED_IN_A_ROW
from upcard_kit.gin.hand import Hand
from upcard_kit.gin.moves import DRAW, Move
from upcard_kit.gin.notation import read_facts, write_facts
from upcard_kit.gin.packing import pack, replay
from upcard_kit.gin.rules import PRESETS
from upcard_kit.gin.scoring import GameScore, score_game
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import next_move

YOU, BOT = 0, 1
FORMAT = 1


@dataclass
class Sitting:
    bot: str
    preset: str
    seed: str = field(default_factory=lambda: Seed.fresh().text)
    finished: list[dict[str, Any]] = field(default_factory=list)
    """The facts of each hand before the one on the table."""
    moves: str = ""
    """The hand on the table, packed."""

    def __post_init__(self) -> None:
        self.rules = PRESETS[self.preset]
        if self.moves:
            self.hand = replay(bytes.fromhex(self.moves), self.rules)
        else:
            self._deal(BOT)

    @classmethod
    def load(cls, stored: dict[str, Any] | None) -> Self | None:
        return cls(*stored["fields"]) if stored and stored["format"] == FORMAT else None

    def dump(self) -> dict[str, Any]:
        return {"format": FORMAT, "fields": [self.bot, self.preset, self.seed, self.finished, pack(self.hand).hex()]}

    @property
    def moment(self) -> str:
        """Changes with every move, so that a button pressed twice is pressed once."""
        return f"{len(self.finished)}.{len(self.hand.log)}"

    @property
    def game(self) -> GameScore:
        hands = [*map(read_facts, self.finished), *([self.hand.facts] if self.hand.over else [])]
        last = hands[-MAX_CANCELLED_IN_A_ROW:]
        stalled = [facts.knocker for facts in last] == [None] * MAX_CANCELLED_IN_A_ROW
        return score_game(hands, self.rules, first_dealer=BOT, stopped=stalled)

    def play(self, move: Move) -> None:
        """Your move, and then the bot's. Raises `IllegalMove`."""
        self.hand.play(move)
        self._let_bot_move()

    def next_hand(self) -> None:
        if self.hand.over and (dealer := self.game.next_dealer) is not None:
            self.finished.append(write_facts(self.hand.facts))
            self._deal(dealer)

    def _deal(self, dealer: int) -> None:
        self.hand = Hand(Seed.from_text(self.seed).deal(1, dealer, len(self.finished)), self.rules, dealer)
        self._let_bot_move()

    def _let_bot_move(self) -> None:
        hand, scores = self.hand, self.game.hand_points
        while not hand.over and (hand.to_move == BOT or hand.phase == "stock"):
            seed = Seed.from_text(self.seed).for_bot(1 + len(self.finished), BOT)
            hand.play(DRAW if hand.phase == "stock" else next_move(self.bot, hand, scores, seed))
