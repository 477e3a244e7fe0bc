"""Gin Rummy for reinforcement learning, on the real engine. It needs the kit's extra `env`."""

from upcard_kit.policy import OBSERVATION_VERSION

try:
    import gymnasium

    from upcard_kit.env.one_agent import gym_env
    from upcard_kit.env.two_agents import env
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        f"upcard_kit.env needs {missing.name}. It is in the kit's extra `env`: pip install gymnasium pettingzoo"
    ) from None

__all__ = ["ENV_ID", "env", "gym_env"]

ENV_ID = f"upcard/GinRummy-v{OBSERVATION_VERSION}"

gymnasium.register(ENV_ID, "upcard_kit.env:gym_env")
