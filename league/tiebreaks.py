"""Points, tiebreaks and ranks, with the reason for each rank. It uses no models: players are ids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from itertools import groupby
from math import inf
from operator import add, attrgetter
from typing import Any, NamedTuple, TypeVar


class Tiebreak(StrEnum):
    HEAD_TO_HEAD = "head_to_head"
    BUCHHOLZ = "buchholz"
    SONNEBORN_BERGER = "sonneborn_berger"
    POINT_DIFFERENCE = "point_difference"
    POINTS_FOR = "points_for"

    @property
    def label(self) -> str:
        return _WORDS[self][0]

    @property
    def meaning(self) -> str:
        return _WORDS[self][1]


_WORDS = {
    Tiebreak.HEAD_TO_HEAD: (
        "head to head",
        "Wins less losses in matches among the tied players. Used only when all of them have met.",
    ),
    Tiebreak.BUCHHOLZ: (
        "Buchholz",
        "The points of every opponent played, their byes included, added up. A player's own bye adds nothing.",
    ),
    Tiebreak.SONNEBORN_BERGER: (
        "Sonneborn-Berger",
        "The points of every opponent beaten, plus half those of every opponent drawn. A bye adds nothing.",
    ),
    Tiebreak.POINT_DIFFERENCE: ("point difference", "Game points scored, less those conceded."),
    Tiebreak.POINTS_FOR: ("points for", "Game points scored."),
}
DEFAULT_TIEBREAKS = (Tiebreak.HEAD_TO_HEAD, Tiebreak.POINT_DIFFERENCE, Tiebreak.POINTS_FOR)
#: These look at all of a player's matches, not only at those among the tied.
BY_OPPONENTS = frozenset({Tiebreak.BUCHHOLZ, Tiebreak.SONNEBORN_BERGER})
#: These read one figure of a player's `Record`.
BY_GAME_POINTS = {Tiebreak.POINT_DIFFERENCE: attrgetter("difference"), Tiebreak.POINTS_FOR: attrgetter("points_for")}


class Record(NamedTuple):
    won: int = 0
    drawn: int = 0
    lost: int = 0
    byes: int = 0
    points_for: int = 0
    points_against: int = 0

    @property
    def played(self) -> int:
        return self.won + self.drawn + self.lost

    @property
    def difference(self) -> int:
        return self.points_for - self.points_against

    def plus(self, other: "Record") -> "Record":
        return Record(*map(add, self, other))


class Points(NamedTuple):
    win: Decimal
    draw: Decimal
    bye: Decimal
    #: Game points scored less those conceded stand in for all three.
    net: bool = False

    def earned(self, record: Record) -> Decimal:
        if self.net:
            return Decimal(record.difference)
        return self.win * record.won + self.draw * record.drawn + self.bye * record.byes

    def earned_by(self, records: Mapping[int, Record]) -> dict[int, Decimal]:
        """Players with the same results share one Decimal, since a new one is slow to make and to hash."""
        if self.net:
            return {player: self.earned(record) for player, record in records.items()}
        alike = {record[:4]: record for record in records.values()}
        earned = {results: self.earned(record) for results, record in alike.items()}
        return {player: earned[record[:4]] for player, record in records.items()}


class Meeting(NamedTuple):
    """A finished match. `winner` is a seat: 0 for home, 1 for away, None for a draw."""

    home: int
    away: int
    winner: int | None


@dataclass(frozen=True)
class RankedPlayer:
    player: int
    rank: int
    shared: bool = False
    #: The tiebreak that decided this place, and the player's figure in it.
    decided_by: Tiebreak | None = None
    figure: Decimal | int = 0

    @property
    def reason(self) -> str:
        if self.decided_by is None:
            return "level on every tiebreak" if self.shared else ""
        signed = self.figure and self.decided_by in (Tiebreak.HEAD_TO_HEAD, Tiebreak.POINT_DIFFERENCE)
        figure = f"{Decimal(self.figure).normalize():{'+' if signed else ''}f}".replace("-", "−")
        return f"{self.decided_by.label} {figure}"


class Tiebreaker:
    """Orders players who are level. `meetings` must hold whichever of their matches the tiebreaks read."""

    def __init__(
        self,
        order: Sequence[Tiebreak],
        points: Mapping[int, Decimal],
        records: Mapping[int, Record],
        meetings: Iterable[Meeting],
    ) -> None:
        self.order, self.points, self.records = order, points, records
        # For each player: (opponent, 1 for a win, 0 for a draw or -1 for a loss).
        self.results: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for home, away, winner in meetings:
            result = 0 if winner is None else 1 - 2 * winner
            self.results[home].append((away, result))
            self.results[away].append((home, -result))

    def places(self, group: list[int], rank: int) -> Iterator[RankedPlayer]:
        """Rank a tied group from `rank` down. Players whom a tiebreak leaves tied start again from the first one."""
        for tiebreak in self.order if len(group) > 1 else ():
            figures = self._figures(tiebreak, group)
            if len(set(figures.values())) > 1:
                break
        else:
            yield from (RankedPlayer(player, rank, shared=len(group) > 1) for player in group)
            return
        for figure, members in groupby(sorted(group, key=lambda p: -figures[p]), key=figures.__getitem__):
            level = list(members)
            if len(level) == 1:
                yield RankedPlayer(level[0], rank, decided_by=tiebreak, figure=figure)
            else:
                yield from self.places(level, rank)
            rank += len(level)

    def _figures(self, tiebreak: Tiebreak, group: list[int]) -> Mapping[int, Decimal | int]:
        if tiebreak is Tiebreak.HEAD_TO_HEAD:
            return self._head_to_head(group)
        if figure := BY_GAME_POINTS.get(tiebreak):
            return {player: figure(self.records[player]) for player in group}
        measures: dict[Tiebreak, Callable[[int], Decimal | int]] = {
            Tiebreak.BUCHHOLZ: lambda p: sum(self.points.get(o, 0) for o, _ in self.results[p]),
            Tiebreak.SONNEBORN_BERGER: lambda p: sum(
                self.points.get(o, Decimal()) * (result + 1) / 2 for o, result in self.results[p]
            ),
        }
        return {player: measures[tiebreak](player) for player in group}

    def _head_to_head(self, group: list[int]) -> dict[int, int]:
        tied = set(group)
        figures = {}
        for player in group:
            among = [(opponent, result) for opponent, result in self.results[player] if opponent in tied]
            if len({opponent for opponent, _ in among}) < len(tied) - 1:
                return {}
            figures[player] = sum(result for _, result in among)
        return figures


Value = TypeVar("Value")


@dataclass(frozen=True)
class Arrangement:
    """What orders a table besides points: sections or divisions, and places in a bracket or on a ladder."""

    #: The sections or divisions, each of which is ranked from 1.
    names: Sequence[str] = ()
    #: Which of them each player is in, from 1. Anyone left out is in the last.
    parts: Mapping[int, int] = field(default_factory=dict)
    #: In place of points, such as how far each has got in a bracket. The least is first, and anyone left out last.
    places: Mapping[int, tuple[int, ...]] | None = None
    #: Why a player is listed but not ranked.
    unranked: Mapping[int, str] = field(default_factory=dict)

    def part_of(self, player: int) -> int:
        return min(self.parts.get(player, len(self.names)), len(self.names))

    def name_of_part(self, player: int) -> str:
        return self.names[self.part_of(player) - 1] if self.names else ""

    def shared_out(self, pair_of: Mapping[int, int]) -> "Arrangement":
        """Turn an arrangement of pairs into one of individuals, each of whom stands where their pair does."""

        def theirs(values: Mapping[int, Value]) -> dict[int, Value]:
            return {person: values[pair] for person, pair in pair_of.items() if pair in values}

        places = None if self.places is None else theirs(self.places)
        return Arrangement(self.names, theirs(self.parts), places, theirs(self.unranked))

    def level_groups(self, points: Mapping[int, Decimal]) -> list[list[int]]:
        """Players from first to last, those who are level grouped together."""
        level: defaultdict[tuple[int, Any], list[int]] = defaultdict(list)
        for player, own in points.items():
            place = own if self.places is None else self.places.get(player, (inf,))
            level[self.part_of(player) if self.names else 0, place].append(player)
        order = sorted(level, key=lambda each: (each[0], -each[1])) if self.places is None else sorted(level)
        return [level[each] for each in order]
