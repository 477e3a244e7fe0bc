"""A short trial against a house bot, to find out whether an upload can play at all."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.arena.referee import GameRecord, Referee, Terms
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

GAMES = 4
FEWEST_HANDS = 3
ENOUGH_SECONDS = 2
"""A slow bot's trial ends when it has thought for this long, and has played the fewest hands."""
LONGEST_SECONDS = 30
"""By the wall clock. No hand begins later."""
HANDS_A_GAME = 9


@dataclass(frozen=True)
class Trial:
    hands: int
    problem: str
    log: str
    seconds_a_game: float


def longest(limits: Limits) -> float:
    """The ceiling of a trial, once the bot is installed."""
    return LONGEST_SECONDS + limits.longest_game


def try_out(bot: Contestant, rules: Rules, limits: Limits, heartbeat: Callable[[], object]) -> Trial:
    games: list[GameRecord] = []
    spent: list[float] = []  # The bot's CPU time after each hand.
    until = time.monotonic() + LONGEST_SECONDS

    def enough(game: GameRecord | None = None) -> bool:
        spent.append(referee.players[0].cpu_used())
        return time.monotonic() > until or (len(spent) >= FEWEST_HANDS and spent[-1] - spent[0] >= ENOUGH_SECONDS)

    with Referee(Terms((bot, Contestant("simple")), rules, Seed.fresh(), limits), heartbeat) as referee:
        for number in range(1, GAMES + 1):
            games.append(game := referee.play_game(number, enough))
            if game.forfeit or game.stopped or enough():
                break
    hands = sum(len(game.hands) for game in games)
    a_hand = (spent[-1] - spent[0]) / (hands - 1) if spent and hands > 1 else 0
    log = "".join(text for game in games for _, _, text in game.logs[0])
    return Trial(hands, game.forfeit.reason if game.forfeit else "", log, a_hand * HANDS_A_GAME)
