"""A seeded bracket. A round is a list of slots, and slots 2n and 2n + 1 feed slot n of the next."""

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from league.draw.algorithms.pairing import Pairing

Slot = Pairing | None
"""A table of the bracket; None when withdrawals have left nobody to play at it."""


class Spot(NamedTuple):
    """A place in a bracket, both counted from 1."""

    round: int
    table: int


class Feed(NamedTuple):
    """The winner of an earlier table, or its loser."""

    spot: Spot
    loser: bool = False


class Side(StrEnum):
    MAIN = "Winners' side"
    LOSERS = "Losers' side"
    THIRD_PLACE = "Third place"


class PlannedTable(NamedTuple):
    """One match in a bracket's plan."""

    stage: str
    #: Where its two players come from. The first round has none: it is seeded.
    feeds: tuple[Feed, ...]
    side: Side = Side.MAIN
    #: It is played only if the first player of the table before it lost there.
    replay: bool = False


Plan = dict[Spot, PlannedTable]
"""Every table of a bracket, in order of play. The last one's winner is the champion. It is shared, so only read."""

_LAST_STAGES = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}


def round_count(players: int) -> int:
    return max(players - 1, 0).bit_length()


@lru_cache(maxsize=32)
def plan(players: int, *, third_place: bool = False) -> Plan:
    """Lay out a single-elimination bracket."""
    tables, depth = {}, round_count(players)
    for round in range(1, depth + 1):
        width = 1 << (depth - round)
        if third_place and width == 1 and players >= 4:
            losers = tuple(Feed(Spot(round - 1, table), loser=True) for table in (1, 2))
            tables[Spot(round, 2)] = PlannedTable("Third place", losers, Side.THIRD_PLACE)
        for table in range(1, width + 1):
            feeds = (Feed(Spot(round - 1, 2 * table - 1)), Feed(Spot(round - 1, 2 * table))) if round > 1 else ()
            tables[Spot(round, table)] = PlannedTable(_LAST_STAGES.get(width, f"Round {round}"), feeds)
    return tables


@lru_cache(maxsize=32)
def double_plan(players: int, *, replay: bool = True) -> Plan:
    """Lay out a double-elimination bracket.

    Rounds on the losers' side alternate: its players meet each other, and then those who have just lost.
    """
    if not (depth := round_count(players)):
        return {}
    tables = {
        spot: PlannedTable("Winners' final" if spot.round == depth else f"Round {spot.round}", table.feeds)
        for spot, table in plan(players).items()
    }

    def beaten_in(round: int) -> list[Feed]:
        return [Feed(Spot(round, table + 1), loser=True) for table in range(1 << (depth - round))]

    def meet(round: int, firsts: list[Feed], seconds: list[Feed]) -> list[Feed]:
        taken = 1 << (depth - round) if round <= depth else 0
        spots = [Spot(round, taken + table + 1) for table in range(len(firsts))]
        stage = "Losers' final" if round == 2 * depth - 1 else f"Round {round}"
        for spot, *feeds in zip(spots, firsts, seconds, strict=True):
            tables[spot] = PlannedTable(stage, tuple(feeds), Side.LOSERS)
        return list(map(Feed, spots))

    alive = beaten_in(1)
    for round in range(2, depth + 1):
        alive = meet(2 * round - 2, alive[::2], alive[1::2])
        # The beaten cross over, each time in another order, which puts off a second meeting.
        dropping = beaten_in(round)[:: 1 if round % 2 else -1]
        alive = meet(2 * round - 1, alive, dropping)
    final = Spot(2 * depth, 1)
    tables[final] = PlannedTable("Final", (Feed(Spot(depth, 1)), *alive))
    if replay:
        tables[Spot(final.round + 1, 1)] = PlannedTable("Replay", (Feed(final, loser=True), Feed(final)), replay=True)
    return dict(sorted(tables.items()))


def lines(players: int) -> list[int]:
    """List the seeds, counted from 0, from the top of the bracket to the bottom. Those beyond `players` are byes."""
    seeds = [0]
    for _ in range(round_count(players)):
        seeds = [each for seed in seeds for each in (seed, 2 * len(seeds) - 1 - seed)]
    return seeds


def first_round(seeds: Sequence[int]) -> list[Slot]:
    """Pair the first round: seed 1 meets the last seed, the top two can meet only in the final, and get any byes."""
    return next_round([seeds[line] if line < len(seeds) else None for line in lines(len(seeds))])


def next_round(advancing: Sequence[int | None]) -> list[Slot]:
    """Pair the players who come out of each slot of a round. A player next to an empty slot has a bye."""
    slots: list[Slot] = []
    for line in range(0, len(advancing) - 1, 2):
        players = [player for player in advancing[line : line + 2] if player is not None]
        slots.append(Pairing(*players) if players else None)
    return slots
