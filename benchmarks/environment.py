"""The training environment beside OpenSpiel's and RLCard's: random legal actions, each with its observation."""

import random
from collections.abc import Iterator

import rlcard

from benchmarks import peer
from benchmarks.engine import compared, rate
from benchmarks.rows import Row
from upcard_kit.env import env

STEPS = 6000
rng = random.Random(1)


def ours() -> int:
    table, steps = env(), 0
    while steps < STEPS:
        table.reset()
        while not (last := table.last())[2]:
            table.step(rng.choice(last[0]["action_mask"].nonzero()[0]))
            steps += 1
    return steps


def open_spiel() -> int:
    steps = 0
    while steps < STEPS:
        state, deck = peer.FRESH.clone(), rng.sample(range(52), 52)
        while not state.is_terminal():
            if state.is_chance_node():
                state.apply_action(deck.pop())
            else:
                state.observation_tensor()
                state.apply_action(rng.choice(state.legal_actions()))
                steps += 1
    return steps


def rl_card() -> int:
    table, steps = rlcard.make("gin-rummy"), 0
    while steps < STEPS // 5:
        state, _ = table.reset()
        while not table.is_over():
            state, _ = table.step(rng.choice(list(state["legal_actions"])))
            steps += 1
    return steps


def measure() -> Iterator[Row]:
    yield compared("steps, against OpenSpiel", lambda: (rate(ours), rate(open_spiel)))
    yield compared("steps, against RLCard", lambda: (rate(ours), rate(rl_card)))
