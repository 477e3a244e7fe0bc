"""The Gymnasium environment: one agent, in seat 0, against a bot."""

from contextlib import ExitStack, closing
from copy import deepcopy
from typing import Any, Literal, Self

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Player, ProgramPlayer
from upcard_kit.env import episodes
from upcard_kit.env.episodes import RENDER_MODES, Episodes, Length, RenderMode
from upcard_kit.gin.game import Game
from upcard_kit.gin.moves import PASS, Move
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import ME, OPPONENT
from upcard_kit.policy import ACTIONS
from upcard_kit.workbench.duels import Named, seated

_ONLY_PASS = np.array([move == PASS for move in ACTIONS], np.int8)
"""The mask once an episode is over. A vector environment asks the policy for one more action, which it ignores."""


class AgainstABot(gymnasium.Env[Any, int]):
    """A process cannot be copied, so a copy starts its own opponent and takes it through the episode so far."""

    # Stable-Baselines3 asks every environment that it makes by id for "rgb_array".
    metadata = {"render_modes": [*RENDER_MODES, "rgb_array"], "render_fps": 1}

    def __init__(
        self,
        opponent: Named,
        rules: Rules | str,
        episode: Length,
        render_mode: RenderMode | Literal["rgb_array"],
        flat: bool,
    ) -> None:
        self.episodes = Episodes(rules, episode, None if render_mode == "rgb_array" else render_mode)
        self.opponent, self.render_mode, self.flat = opponent, render_mode, flat
        both = episodes.observation_space()
        self.observation_space = both["observation"] if flat else both
        self.action_space = episodes.action_space()  # type: ignore[assignment]
        self._moves: list[Move] = []
        """Both players' moves in this episode."""
        self._begun = self._caught_up = False
        self._held = ExitStack()
        self._player: Player | None = None
        self._seat_opponent()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_held": ExitStack(), "_player": None, "_caught_up": False}

    def __copy__(self) -> Self:
        return deepcopy(self)  # Two opponents cannot share one game.

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        episode = self.episodes
        episode.begin(seed)
        while not self._start():  # A hand that the bot ends before the agent has moved teaches nothing.
            episode.begin(None)
        self._begun = self._caught_up = True
        return self._observe()

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._begun:
            raise ResetNeeded("Call reset() before the first step().")
        episode = self.episodes
        if not episode.over:
            if not self._caught_up:
                self._catch_up()
            episode.act(action)
            self._moves.append(ACTIONS[action])
            self._until_my_turn()
        over, (seen, info) = episode.over, self._observe()
        return seen, episode.reward(ME) if over else 0.0, over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return the legal actions in the form that Stable-Baselines3's MaskablePPO expects."""
        return (_ONLY_PASS if self.episodes.over else self.episodes.observe(ME)["action_mask"]).astype(bool)

    def render(self) -> Any:
        return self.episodes.picture() if self.render_mode == "rgb_array" else self.episodes.render()

    def close(self) -> None:
        self._held.close()
        self._player, self._caught_up = None, False

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        seen, info = self.episodes.observe(ME), self.episodes.info()
        if self.episodes.over:
            seen["action_mask"] = _ONLY_PASS.copy()
        return (seen["observation"], info | {"action_mask": seen["action_mask"]}) if self.flat else (seen, info)

    def _seat_opponent(self) -> Player:
        if self._player is None:
            contestant = self._held.enter_context(seated(self.opponent))
            self._player = self._held.enter_context(closing(contestant.start(self.episodes.rules, Limits(), bool)))
        return self._player

    def _start_opponent(self, game: Game) -> Player:
        opponent = self._seat_opponent()
        opponent.start_game(game.seed.for_bot(game.number, OPPONENT))
        opponent.start_hand(game.hand, OPPONENT, game.points_of(OPPONENT))
        return opponent

    def _start(self) -> bool:
        self._moves = []
        self._start_opponent(self.episodes.game)
        self._until_my_turn()
        if forfeit := self.episodes.forfeit:
            raise RuntimeError(f"The opponent's first move was illegal. {forfeit[1]}")
        return not self.episodes.over

    def _until_my_turn(self) -> None:
        episode, game, opponent = self.episodes, self.episodes.game, self._seat_opponent()
        while not episode.forfeit:
            if game.hand.over:
                opponent.end_hand(game.hand, game.points_of(OPPONENT))
                opponent.take_log()
                if episode.over:
                    return
                opponent.start_hand(game.deal(), OPPONENT, game.points_of(OPPONENT))
            elif move := opponent.move(game.hand) if game.hand.to_move == OPPONENT else episode.forced_move():
                episode.play(move)
                self._moves.append(move)
            else:
                return

    def _catch_up(self) -> None:
        """Replay the episode for a new opponent. A class is shown each position, but a program tracks its own cards."""
        game = Game(self.episodes.rules, self.episodes.seed, self.episodes.number)
        opponent = self._start_opponent(game)
        for move in self._moves:
            differs = game.hand.to_move == OPPONENT and opponent.move(game.hand) != move
            if differs and isinstance(opponent, ProgramPlayer):
                raise ResetNeeded("This copy's opponent chose other moves than the original's did. Call reset().")
            game.play(move)
            if game.hand.over:
                opponent.end_hand(game.hand, game.points_of(OPPONENT))
                opponent.start_hand(game.deal(), OPPONENT, game.points_of(OPPONENT))
        self._caught_up = True


def gym_env(
    opponent: Named = "house:simple",
    rules: Rules | str = "classic",
    episode: Length = "hand",
    render_mode: RenderMode | Literal["rgb_array"] = None,
    flat: bool = False,
) -> AgainstABot:
    """`opponent` is a bot's class, "house:NAME", "cmd:COMMAND", or the path of a bot in any language.

    With `flat`, an observation is only the array that a `PolicyBot` gets, and the mask is in `info`.
    """
    return AgainstABot(opponent, rules, episode, render_mode, flat)
