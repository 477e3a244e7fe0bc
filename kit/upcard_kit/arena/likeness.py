"""Measure how alike two bots play. Each plays the same hands against one opponent, and the moves are compared."""

import math
import time
from collections.abc import Callable, Sequence
from functools import cache

from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import Referee, Terms
from upcard_kit.gin.moves import Play
from upcard_kit.gin.packing import replay
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

HANDS = 40
NEARLY_IDENTICAL = 0.97
LEAST_COMPARED = 100

Fingerprint = Sequence[bytes]
"""The first hand of each of `HANDS` games, packed; empty where the bot faulted."""


def fingerprint(
    bot: Contestant,
    rules: Rules,
    seed: Seed,
    limits: Limits,
    heartbeat: Callable[[], object] = lambda: None,
    seconds: float = math.inf,
) -> Fingerprint:
    """Record the bot's hands against `patient`, which waits for gin, so that they are long and the bot ends them."""
    hands: list[bytes] = []
    until = time.monotonic() + seconds
    with Referee(Terms((bot, Contestant("patient")), rules, seed.derived("likeness"), limits), heartbeat) as referee:
        while len(hands) < HANDS and hands.count(b"") < 3 and time.monotonic() < until:
            game = referee.play_game(2 * len(hands) + 1, enough=lambda game: True)
            hands.append(game.moves[0] if game.moves else b"")
    return hands


@cache
def house_fingerprint(name: str, rules: Rules, seed: Seed) -> Fingerprint:
    return fingerprint(Contestant(name), rules, seed, Limits())


def turns_of(hands: Fingerprint, rules: Rules) -> list[list[tuple[Play, Play]]]:
    """Return the bot's turns in each hand, each as its draw or take and then its discard or knock."""
    turns = []
    for moves in hands:
        own = [play for play in replay(moves, rules).history if play.seat == 0 and play.do != "pass"] if moves else []
        turns.append([*zip(own[::2], own[1::2], strict=False)])
    return turns


def agreement(first: Sequence[Sequence[object]], second: Sequence[Sequence[object]]) -> float:
    """The share of turns played alike, from two bots' `turns_of`. A hand counts up to the first difference."""
    alike = compared = 0
    for mine, theirs in zip(first, second, strict=False):
        for one, other in zip(mine, theirs, strict=False):
            compared += 1
            if one != other:
                break
            alike += 1
    return alike / max(compared, LEAST_COMPARED)
