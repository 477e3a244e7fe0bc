"""Gin Rummy for reinforcement learning, on the real engine. It needs the kit's extra `env`."""

try:
    from upcard_kit.env.one_agent import gym_env
    from upcard_kit.env.two_agents import env
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(
        f"upcard_kit.env needs {missing.name}. It is in the kit's extra `env`: pip install gymnasium pettingzoo"
    ) from None

__all__ = ["env", "gym_env"]
