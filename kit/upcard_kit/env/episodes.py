"""What both environments share: the spaces, and an episode that is a hand or a game."""

from operator import index
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from upcard_kit.gin.game import Game
from upcard_kit.gin.hand import IllegalMove
from upcard_kit.gin.moves import BIG_GIN, DRAW, Move
from upcard_kit.gin.rules import Rules, rules_of
from upcard_kit.gin.seeds import Seed
from upcard_kit.policy import ACTIONS, OBSERVATION_SIZE, encode

Length = Literal["hand", "game"]
RenderMode = Literal["ansi", "human"] | None
RENDER_MODES = ["ansi", "human"]
Observation = dict[str, Any]
_COLOURS = np.array([(20, 80, 50), (250, 250, 245), (190, 50, 40), (130, 130, 130), (240, 200, 60)], np.uint8)
"""The stock's, seat 0's, seat 1's, the pile's and its top card's."""


def observation_space() -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (OBSERVATION_SIZE,), np.float32),
        action_mask=spaces.Box(0, 1, (len(ACTIONS),), np.int8),
    )


def action_space() -> "spaces.Discrete[np.int64]":
    return spaces.Discrete(len(ACTIONS))


class Episodes:
    """A series of episodes that are dealt from one seed, and the state of the current one."""

    def __init__(self, rules: Rules | str, length: Length, render_mode: RenderMode) -> None:
        if length not in ("hand", "game"):
            raise ValueError(f'An episode is a "hand" or a "game", not {length!r}.')
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f'The render modes are "ansi" and "human", not {render_mode!r}.')
        self.rules, self.length, self.render_mode = rules_of(rules), length, render_mode
        self.seed, self.number = Seed.fresh(), -1
        self.begin(None)

    def begin(self, seed: int | None) -> None:
        if seed is not None:
            self.seed, self.number = Seed.from_text(str(seed)), -1
        self.number += 2  # An even game would be the second leg of the one before, with the same deals.
        self.game = Game(self.rules, self.seed, self.number)
        self.forfeit: tuple[int, str] | None = None
        """The seat that made an illegal move, and the reason."""

    @property
    def over(self) -> bool:
        game = self.game
        return self.forfeit is not None or (game.hand.phase == "over" and (self.length == "hand" or game.over))

    def forced_move(self) -> Move | None:
        """A move that a bot is not asked for, so that a policy is not trained on it either."""
        hand = self.game.hand
        return DRAW if hand.phase == "stock" else BIG_GIN if hand.has_big_gin() else None

    def play(self, move: Move) -> None:
        try:
            self.game.play(move)
        except IllegalMove as error:
            self.forfeit = self.game.hand.to_move, str(error)

    def act(self, action: Any) -> None:
        if not 0 <= index(action) < len(ACTIONS):
            raise ValueError(f"An action is a whole number from 0 to {len(ACTIONS) - 1}, not {action}.")
        self.play(ACTIONS[action])

    def observe(self, seat: int) -> Observation:
        hand, points = self.game.hand, self.game.points
        observation, mask = encode(hand.view(seat, points[::-1] if seat else points))
        if seat != hand.to_move or self.forfeit:
            mask[:] = 0
        return {"observation": observation, "action_mask": mask}

    def reward(self, seat: int) -> float:
        """Return the final reward: a hand's points as a share of the target, or 1 for a game. A loss is negative."""
        if self.forfeit:
            return -1.0 if seat == self.forfeit[0] else 1.0
        if self.length == "hand":
            winner, size = self.game.hand.score.winner, self.game.hand.score.points / self.rules.target
        else:
            winner, size = self.game.score.winner, 1.0
        return 0.0 if winner is None else size if seat == winner else -size

    def info(self) -> dict[str, Any]:
        return {"illegal": self.forfeit[1]} if self.forfeit else {}

    def picture(self) -> NDArray[np.uint8]:
        """Draw the deck as four rows of 13 tiles, each coloured by where its card is."""
        hand, places = self.game.hand, np.zeros(52, int)
        for place, cards in enumerate([hand.cards(0), hand.cards(1), hand.pile, hand.pile[-1:]], start=1):
            places[[card.index for card in cards]] = place
        tile = np.pad(np.ones((30, 22, 1), np.uint8), ((1, 1), (1, 1), (0, 0)))
        return np.kron(_COLOURS[places.reshape(4, 13)], tile).astype(np.uint8)

    def render(self) -> str | None:
        """The mode "ansi" returns the table as text, and "human" prints it."""
        hand = self.game.hand
        seats = [f"Seat {seat}, {self.game.points[seat]} points: {hand.cards(seat)}" for seat in (0, 1)]
        text = "\n".join([*seats, f"Pile: {hand.pile}, stock: {len(hand.stock)}, phase: {hand.phase}"])
        if self.render_mode == "human":
            print(text)
        return text if self.render_mode == "ansi" else None
