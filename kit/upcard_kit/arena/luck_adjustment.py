"""Play a block and measure the luck of its cards, where measuring costs less than the games that it saves."""

import math
import os
from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from upcard_kit.arena import blocks
from upcard_kit.arena.blocks import PlayedBlock
from upcard_kit.arena.referee import Terms
from upcard_kit.arena.statistics import Luck
from upcard_kit.house import HOUSE_BOTS

When = Literal["auto", "always", "never"]

SECONDS_A_HAND = 0.004
"""Measuring a hand takes about a millisecond and saves up to half of the hands, so it pays well from here."""
SECONDS_TO_START = 1
FEWEST_GAMES = 20
"""In a smaller block, the time taken mostly reflects the start or a fault, and not how long a bot thinks."""
SECONDS_A_THOUGHTFUL_GAME = 10 * SECONDS_A_HAND


def play_block(
    terms: Terms,
    numbers: range,
    heartbeat: Callable[[], object] = lambda: None,
    *,
    seconds: float = math.inf,
    luck: When = "auto",
) -> PlayedBlock:
    began = _cpu_seconds()
    block = blocks.play_block(terms, numbers, heartbeat, seconds=seconds)
    if luck == "never" or (luck == "auto" and not _pays(terms, block, _cpu_seconds() - began)):
        return block

    from upcard_kit.luck.games import luck_of_pairs  # NumPy would slow the start of every duel.

    pairs, winners = [], (game.score(terms.rules).winner for game in block.games)
    for given in luck_of_pairs(block.games, terms.rules):
        heartbeat()
        both = next(winners), next(winners)
        pairs.append((both.count(0) - both.count(1), 2 * given))
    return replace(block, tally=replace(block.tally, luck=Luck.of(pairs)))


def _pays(terms: Terms, block: PlayedBlock, seconds: float) -> bool:
    """Whether to measure the luck. House bots go by their listed pace, so their duels are the same everywhere."""
    house = [HOUSE_BOTS[each.source] for each in terms.contestants if isinstance(each.source, str)]
    if any(bot.seconds_a_game > SECONDS_A_THOUGHTFUL_GAME for bot in house):
        return True
    if len(house) == 2 or block.tally.games < FEWEST_GAMES:
        return False
    return seconds > SECONDS_TO_START + SECONDS_A_HAND * block.tally.hands


def _cpu_seconds() -> float:
    """Return the CPU time of this process and of the bots that have ended."""
    return sum(os.times()[:4])
