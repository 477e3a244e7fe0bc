"""The Gymnasium environment: one agent, in seat 0, against a bot."""

from contextlib import ExitStack
from typing import Any

import gymnasium

from upcard_kit.arena.limits import Limits
from upcard_kit.env import episodes
from upcard_kit.env.episodes import RENDER_MODES, Episodes, Length, Observation, RenderMode
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.view import ME, OPPONENT
from upcard_kit.workbench.duels import Named, seated


class AgainstABot(gymnasium.Env[Observation, int]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}

    def __init__(self, opponent: Named, rules: Rules | str, episode: Length, render_mode: RenderMode) -> None:
        self.episodes, self.render_mode = Episodes(rules, episode, render_mode), render_mode
        self.observation_space, self.action_space = episodes.observation_space(), episodes.action_space()  # type: ignore[assignment]
        self._held = ExitStack()
        self._opponent = self._held.enter_context(seated(opponent)).start(self.episodes.rules, Limits(), bool)
        self._held.callback(self._opponent.close)
        self._begun = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        episode = self.episodes
        episode.begin(seed)
        while not self._start():  # A hand that the bot ends before the agent has moved teaches nothing.
            episode.begin(None)
        self._begun = True
        return episode.observe(ME), {}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._begun:
            raise gymnasium.error.ResetNeeded("Call reset() before the first step().")
        episode = self.episodes
        if not episode.over:
            episode.act(action)
            self._until_my_turn()
        over = episode.over
        return episode.observe(ME), episode.reward(ME) if over else 0.0, over, False, episode.info()

    def action_masks(self) -> Any:
        """Return the legal actions in the form that Stable-Baselines3's MaskablePPO expects."""
        return self.episodes.observe(ME)["action_mask"].astype(bool)

    def render(self) -> Any:
        return self.episodes.render()

    def close(self) -> None:
        self._held.close()

    def _start(self) -> bool:
        game = self.episodes.game
        self._opponent.start_game(game.seed.for_bot(game.number, OPPONENT))
        self._opponent.start_hand(game.hand, OPPONENT, game.points_of(OPPONENT))
        self._until_my_turn()
        if forfeit := self.episodes.forfeit:
            raise RuntimeError(f"The opponent's first move was illegal. {forfeit[1]}")
        return not self.episodes.over

    def _until_my_turn(self) -> None:
        episode, game, opponent = self.episodes, self.episodes.game, self._opponent
        while not episode.forfeit:
            if game.hand.over:
                opponent.end_hand(game.hand, game.points_of(OPPONENT))
                opponent.take_log()
                if episode.over:
                    return
                opponent.start_hand(game.deal(), OPPONENT, game.points_of(OPPONENT))
            elif game.hand.to_move == OPPONENT:
                episode.play(opponent.move(game.hand))
            elif move := episode.forced_move():
                episode.play(move)
            else:
                return


def gym_env(
    opponent: Named = "house:simple",
    rules: Rules | str = "classic",
    episode: Length = "hand",
    render_mode: RenderMode = None,
) -> AgainstABot:
    """`opponent` is a bot's class, "house:NAME", or the path of a bot in any language."""
    return AgainstABot(opponent, rules, episode, render_mode)
