"""A short trial against a house bot, to find out whether an upload can play at all."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant, ProgramPlayer
from upcard_kit.arena.referee import GameRecord, Terms
from upcard_kit.arena.tables import MultiTableReferee
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

GAMES = 4
FEWEST_HANDS = 3
ENOUGH_SECONDS = 2
"""A slow bot's trial ends when it has thought for this long, and has played the fewest hands."""
LONGEST_SECONDS = 30
"""No hand begins after this many seconds by the wall clock."""
HANDS_A_GAME = 9


@dataclass(frozen=True)
class Trial:
    hands: int
    problem: str
    log: str
    seconds_a_game: float
    sleep_a_game: float = 0


def longest(limits: Limits) -> float:
    """Return the most time that a trial can take, once the bot is installed."""
    return LONGEST_SECONDS + max(limits.longest_game, limits.longest_sitting)


def try_out(bot: Contestant, rules: Rules, limits: Limits, heartbeat: Callable[[], object]) -> Trial:
    games: list[GameRecord] = []
    spent: list[float] = []  # The bot's CPU time after each hand.
    slept: list[float] = []
    until = time.monotonic() + LONGEST_SECONDS

    def enough(game: GameRecord | None = None) -> bool:
        player = referee.players[0]
        spent.append(player.cpu_used())
        slept.append(player.process.slept() if isinstance(player, ProgramPlayer) else 0)
        return time.monotonic() > until or (len(spent) >= FEWEST_HANDS and spent[-1] - spent[0] >= ENOUGH_SECONDS)

    with MultiTableReferee(Terms((bot, Contestant("simple")), rules, Seed.fresh(), limits), heartbeat) as referee:
        for number in range(1, GAMES + 1):
            games.append(game := referee.play_game(number, enough))
            if game.forfeit or game.stopped or enough():
                break
        hands = sum(len(game.hands) for game in games)
        # A bot that keeps a game's state outside its instance goes wrong only at several tables.
        if not (game.forfeit or game.stopped or spent[-1] > ENOUGH_SECONDS) and referee.capacity(math.inf) > 1:
            games += referee.play_games([GAMES + 1, GAMES + 3])
    cpu, sleep = ((each[-1] - each[0]) / (hands - 1) if each and hands > 1 else 0 for each in (spent, slept))
    log = "".join(text for game in games for _, _, text in game.logs[0])
    problem = next((game.forfeit.reason for game in games if game.forfeit), "")
    if problem and len(games) > number:
        problem += " It was playing two games at once, as its `tables` allows."
    return Trial(hands, problem, log, cpu * HANDS_A_GAME, sleep * HANDS_A_GAME)
