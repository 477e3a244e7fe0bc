"""Play a block of games. With duplicate deals, its first legs come first, and its second legs get fresh processes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import monotonic

from upcard_kit.arena.cores import one_core
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.referee import Forfeit, GameRecord, Terms
from upcard_kit.arena.statistics import Leg, Tally
from upcard_kit.arena.tables import MultiTableReferee
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed

BLOCK_GAMES = 100
FAULTS_IN_A_ROW = 3
GAVE_UP = f"Your bot faulted in {FAULTS_IN_A_ROW} games in a row, which forfeits the rest of the match."


@dataclass(frozen=True)
class PlayedBlock:
    games: list[GameRecord]
    """In order of number, so that each is beside its other leg."""
    tally: Tally
    gave_up: int | None = None
    """The seat of a bot that forfeits every later block."""


def split(games: int, block_games: int = BLOCK_GAMES) -> Iterator[range]:
    """The numbers of the games in each block of a match."""
    return (range(first, min(first + block_games, games + 1)) for first in range(1, games + 1, block_games))


def play_block(
    terms: Terms, numbers: range, heartbeat: Callable[[], object] = lambda: None, *, seconds: float = math.inf
) -> PlayedBlock:
    """Play these games, or as many whole pairs from their start as fit in about `seconds` of the wall clock.

    With duplicate deals, first legs are started for half of that time. Second legs may take twice as long, because
    a first leg that is left without its second is dropped and played again in the next block. Independent deals
    leave nothing to remember, so one process plays them all, in order.
    """
    played: dict[int, GameRecord] = {}
    offenders: list[int | None] = []
    allowances = (seconds,) if terms.seed.independent else (seconds / 2, seconds)
    step, end = len(allowances), len(numbers) // 2 * 2
    with one_core():
        for leg, allowance in enumerate(allowances):
            until = monotonic() + allowance
            with MultiTableReferee(terms, heartbeat) as referee:
                count = 0
                while left := numbers[leg:end:step][count:]:
                    games = referee.play_games(left[: referee.capacity(until - monotonic())])
                    played |= {game.number: game for game in games}
                    count += len(games)
                    # However many games a fault forfeits, it is one fault.
                    forfeit = games[-1].forfeit
                    offenders += [None for game in games if not game.forfeit] + ([forfeit.seat] if forfeit else [])
                    if forfeit and offenders[-FAULTS_IN_A_ROW:] == [forfeit.seat] * FAULTS_IN_A_ROW:
                        return forfeit_block(terms.rules, terms.seed, numbers, forfeit.seat, played)
                    # Play on after an early fault, or a short block could never reach three in a row.
                    if monotonic() > until and (count * step >= FAULTS_IN_A_ROW or not forfeit):
                        end = 2 * math.ceil(count * step / 2)
    games = [played[number] for number in numbers[:end]]
    return PlayedBlock(games, _tally(games, terms.rules))


def longest(limits: Limits, seconds: float) -> float:
    """Return the most time that a block given `seconds` can take. Each leg can overrun by two games or a sitting."""
    return 1.5 * seconds + 2 * max(2 * limits.longest_game, limits.longest_sitting)


def forfeit_block(
    rules: Rules, seed: Seed, numbers: range, seat: int, played: dict[int, GameRecord] | None = None
) -> PlayedBlock:
    """Return a block in which `seat` forfeits every game that is not in `played`."""
    games = [
        (played or {}).get(number) or GameRecord(number, seed.first_dealer(number), forfeit=Forfeit(seat, GAVE_UP))
        for number in numbers
    ]
    return PlayedBlock(games, _tally(games, rules), gave_up=seat)


def forfeit_rest(block: PlayedBlock, rules: Rules, seed: Seed, games: int, block_games: int) -> Iterator[PlayedBlock]:
    """If a bot gave up in this block, yield the match's remaining blocks as forfeits."""
    if block.gave_up is not None:
        for first in range(block.games[-1].number + 1, games + 1, block_games):
            yield forfeit_block(rules, seed, range(first, min(first + block_games, games + 1)), block.gave_up)


def _tally(games: list[GameRecord], rules: Rules) -> Tally:
    scores = [game.score(rules) for game in games]
    legs = [Leg(s.winner, s.hand_points[0] - s.hand_points[1], len(s.lines)) for s in scores]
    return Tally.of(zip(legs[::2], legs[1::2], strict=True))
