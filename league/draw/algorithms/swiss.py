"""Swiss pairing by maximum-weight matching.

Each aim outweighs all the later ones together:

1. Nobody has a second bye before everyone has had one. With partners, byes are counted by person.
2. Players who are to be kept apart do not meet.
3. No rematch. Where that cannot be, as few as possible, and of those who have met least.
4. The bye does not go to someone who missed a round, for whom it would be free points.
5. A rematch repeats a meeting as long ago as possible.
6. Opponents are level on points, and the bye goes to the fewest points.
7. Opponents are close in the standings, and the bye goes to the lowest place.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from league.draw.algorithms.pairing import Attendance, History, Pairing, pairings_in

NEIGHBOURS = 12
"""How many opponents below each player the first attempt considers."""

Apart = Container[frozenset[int]]
"""The pairs of players who are not to meet."""


class Cost(NamedTuple):
    """How far one table falls short of aims 2 to 7."""

    not_apart: int = 0
    meetings: int = 0
    free_bye: int = 0
    last_met: int = 0
    points_apart: int = 0
    places_apart: int = 0

    @property
    def is_compromise(self) -> bool:
        return bool(self.not_apart or self.meetings or self.free_bye)


def draw(order: Sequence[int], apart: Apart = ()) -> list[Pairing]:
    """Pair the first round. The top half meets the bottom half, so that seeds do not meet, and the last has the bye."""
    half = len(order) // 2
    top, bottom = order[:half], list(order[half:])

    def clash(table: int, seat: int) -> bool:
        return table < half and frozenset((top[table], bottom[seat])) in apart

    for table in range(half):
        if clash(table, table):
            free = (other for other in range(len(bottom)) if not clash(table, other) and not clash(other, table))
            nearest = min(free, key=lambda other: abs(other - table), default=None)
            if nearest is None:
                return pair(dict.fromkeys(order, 0), apart=apart)
            bottom[table], bottom[nearest] = bottom[nearest], bottom[table]
    return [*map(Pairing, top, bottom), *map(Pairing, bottom[half:])]


def pair(
    standings: Mapping[int, float],
    history: History = (),
    apart: Apart = (),
    attendance: Mapping[int, Attendance] | None = None,
) -> list[Pairing]:
    """Pair the next round. `standings` maps each player to their points, leader first.

    `attendance` decides the bye. By default it is read from the history, which knows nothing of partners.

    Matching is cubic in the number of players, so it first looks only among neighbours in the
    standings, and looks further each time that the best it finds there is a compromise.
    """
    field = _Field(standings, history, apart, attendance or _attendance(standings, history))
    reach = NEIGHBOURS
    while True:
        costs = dict(field.candidates(reach))
        tables = _cheapest(costs)
        complete = len(tables) == (len(standings) + 1) // 2
        if reach >= len(standings) or (complete and not any(costs[table].is_compromise for table in tables)):
            return sorted(tables, key=lambda table: (table.is_bye, field.place[table.first]))
        reach *= 4


def _attendance(players: Iterable[int], history: History) -> dict[int, Attendance]:
    came = Counter(player for table in pairings_in(history) for player in table.players)
    byes = Counter(table.first for table in pairings_in(history) if table.is_bye)
    return {player: Attendance((byes[player],), came[player] < len(history)) for player in players}


class _Field:
    """The players to pair, with what they have done so far."""

    def __init__(
        self, standings: Mapping[int, float], history: History, apart: Apart, attendance: Mapping[int, Attendance]
    ) -> None:
        self.players, self.apart, self.attendance = list(standings), apart, attendance
        self.place = {player: place for place, player in enumerate(standings)}
        self.hundredths = {player: round(points * 100) for player, points in standings.items()}
        self.met_in: dict[frozenset[int], list[int]] = defaultdict(list)
        for number, pairings in enumerate(history, start=1):
            for table in pairings:
                self.met_in[table.players].append(number)

    def meetings(self, *players: int) -> list[int]:
        """The rounds in which two players met."""
        return self.met_in.get(frozenset(players), [])

    def candidates(self, reach: int) -> Iterator[tuple[Pairing, Cost]]:
        for place, player in enumerate(self.players):
            below = self.players[place + 1 :]
            strangers = (other for other in below if not self.meetings(player, other))
            for other in below if reach >= len(self.players) else islice(strangers, reach):
                yield Pairing(player, other), self.table_cost(player, other)
        if len(self.players) % 2:
            yield from self.bye_candidates()

    def table_cost(self, higher: int, lower: int) -> Cost:
        rounds = self.meetings(higher, lower)
        return Cost(
            not_apart=frozenset((higher, lower)) in self.apart,
            # Any rematch counts for more than all the differences between rematches.
            meetings=(len(self.players) * 100 + len(rounds) ** 2) if rounds else 0,
            last_met=max(rounds, default=0),
            points_apart=(self.hundredths[higher] - self.hundredths[lower]) ** 2,
            places_apart=self.place[lower] - self.place[higher],
        )

    def bye_candidates(self) -> Iterator[tuple[Pairing, Cost]]:
        fewest = min(self.attendance[player].byes for player in self.players)
        due = [player for player in self.players if self.attendance[player].byes == fewest]
        excusable = all(self.attendance[player].missed_a_round for player in due)
        bottom = min(self.hundredths.values())
        for player in due:
            cost = Cost(
                free_bye=self.attendance[player].missed_a_round and not excusable,
                points_apart=(self.hundredths[player] - bottom) ** 2,
                places_apart=2 * (len(self.players) - self.place[player]),
            )
            yield Pairing(player), cost


def _cheapest(costs: Mapping[Pairing, Cost]) -> list[Pairing]:
    """Seat as many as can be seated at the least total cost, comparing costs field by field."""
    import networkx as nx  # It takes a quarter of a second, which most processes need never pay.

    # Python's integers are exact at any size, so each field can be one digit of a very large base.
    base = sum(map(sum, costs.values())) + 1
    graph = nx.Graph()
    for table, cost in costs.items():
        total = sum(field * base**digit for digit, field in enumerate(reversed(cost)))
        opponent = "bye" if table.is_bye else table.second
        graph.add_edge(table.first, opponent, weight=base ** len(cost) - total, table=table)
    return [graph.edges[edge]["table"] for edge in nx.max_weight_matching(graph, maxcardinality=True)]
