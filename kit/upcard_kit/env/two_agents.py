"""The PettingZoo environment."""

from typing import Any

from gymnasium import spaces
from pettingzoo import AECEnv

from upcard_kit.env import episodes
from upcard_kit.env.episodes import RENDER_MODES, Episodes, Length, Observation, RenderMode
from upcard_kit.gin.rules import Rules
from upcard_kit.policy import OBSERVATION_VERSION

AGENTS = ("player_0", "player_1")


class GinRummy(AECEnv[str, Observation, Any]):
    """The names with a leading underscore are those that PettingZoo's guide to writing an environment prescribes."""

    metadata = {
        "name": f"upcard_gin_rummy_v{OBSERVATION_VERSION}",
        "render_modes": RENDER_MODES,
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules | str, episode: Length, render_mode: RenderMode) -> None:
        self.episodes, self.render_mode = Episodes(rules, episode, render_mode), render_mode
        self._choices = ("draw", "discard") if self.episodes.rules.big_gin_bonus is None else ("draw",)
        """The phases in which no move is ever forced."""
        self.possible_agents = list(AGENTS)
        self.observation_spaces = {agent: episodes.observation_space() for agent in AGENTS}
        self.action_spaces = {agent: episodes.action_space() for agent in AGENTS}
        self.reset()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self.episodes.begin(seed)
        self.agents = list(AGENTS)
        self.rewards, self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0), dict.fromkeys(AGENTS, 0.0)
        self.terminations, self.truncations = dict.fromkeys(AGENTS, False), dict.fromkeys(AGENTS, False)
        self.infos = {agent: {} for agent in AGENTS}
        self.agent_selection = AGENTS[self.episodes.game.hand.to_move]

    def observe(self, agent: str) -> Observation:
        return self.episodes.observe(AGENTS.index(agent))

    def step(self, action: Any) -> None:
        if self.terminations[self.agent_selection]:
            return self._was_dead_step(action)
        episode, game = self.episodes, self.episodes.game
        episode.act(action)
        hand = game.hand
        if hand.phase in self._choices and not episode.forfeit:  # Nearly every step ends here.
            self.agent_selection = AGENTS[hand.to_move]
            return None
        while not episode.over:
            if game.hand.phase == "over":
                game.deal()
            elif move := episode.forced_move():
                episode.play(move)
            else:
                self.agent_selection = AGENTS[game.hand.to_move]
                return None
        for seat, agent in enumerate(AGENTS):
            self.rewards[agent], self.terminations[agent], self.infos[agent] = (
                episode.reward(seat),
                True,
                episode.info(),
            )
        return self._accumulate_rewards()

    def render(self) -> str | None:
        return self.episodes.render()

    def close(self) -> None:
        """Do nothing, as there is nothing to release."""


def env(rules: Rules | str = "classic", episode: Length = "hand", render_mode: RenderMode = None) -> GinRummy:
    """Make an environment for two agents. An illegal action forfeits the episode, as it would a game."""
    return GinRummy(rules, episode, render_mode)
