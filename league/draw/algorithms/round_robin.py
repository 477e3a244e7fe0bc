"""Everyone plays everyone, once or twice."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from league.draw.algorithms.pairing import History, Pairing, pairings_in

FEW_PAIRS = 100
"""Matching finds the best round, but is cubic. With more pairs than this still to meet, a good one is easily found."""

Owed = dict[int, dict[int, int]]
"""For each player, how many times they have still to meet each opponent."""


def schedule(
    players: Sequence[int], legs: int = 1, history: History = (), rested: Mapping[int, int] | None = None
) -> list[list[Pairing]]:
    """The rounds still to play so that every two players meet `legs` times.

    A history that left the plain schedule (a late entry, a withdrawal, a swap) is respected: the
    meetings still owed are packed into few rounds. Where that leaves a choice of who sits out, those who
    have `rested` most are seated first.
    """
    plain = (_swap_seats(pairings) if leg % 2 else pairings for leg in range(legs) for pairings in _circle(players))
    if all(_tables(a) == _tables(b) for a, b in zip(history, plain, strict=False)):
        return list(plain)  # What is left of it.
    return _level_byes(list(_owed_rounds(players, legs, history, Counter(rested))), players, history)


def _circle(players: Sequence[int]) -> Iterator[list[Pairing]]:
    """Yield rounds by the circle method: one seat is fixed and the others rotate. An empty fixed seat is the bye."""
    if len(players) < 2:
        return
    ring = list(players)
    still = None if len(ring) % 2 else ring.pop()
    for number in range(len(ring)):
        tables = [Pairing(ring[step], ring[-step]) for step in range(1, len(ring) // 2 + 1)]
        if still is None:
            yield [*tables, Pairing(ring[0])]
        else:
            yield [Pairing(still, ring[0]) if number % 2 else Pairing(ring[0], still), *tables]
        ring.append(ring.pop(0))


def _swap_seats(pairings: list[Pairing]) -> list[Pairing]:
    return [table if table.second is None else Pairing(table.second, table.first) for table in pairings]


def _tables(pairings: Sequence[Pairing]) -> set[frozenset[int]]:
    return {table.players for table in pairings}


def _owed_rounds(players: Sequence[int], legs: int, history: History, rested: Counter[int]) -> Iterator[list[Pairing]]:
    met = Counter(table.players for table in pairings_in(history))
    place = {player: place for place, player in enumerate(players)}
    owed: Owed = {a: {b: n for b in players if b != a and (n := legs - met[frozenset((a, b))]) > 0} for a in players}
    backlog = {player: sum(times.values()) for player, times in owed.items()}
    while pairs := sum(map(len, owed.values())) // 2:
        tables = []
        for a, b in (_best_seating if pairs <= FEW_PAIRS else _quick_seating)(owed, backlog, rested):
            if place[a] > place[b]:
                a, b = b, a
            tables.append(Pairing(a, b) if (legs - owed[a][b]) % 2 == 0 else Pairing(b, a))
            for player, opponent in ((a, b), (b, a)):
                backlog[player] -= 1
                owed[player][opponent] -= 1
                if not owed[player][opponent]:
                    del owed[player][opponent]
        yield sorted(tables, key=lambda table: place[table.first])


def _best_seating(owed: Owed, backlog: Mapping[int, int], rested: Counter[int]) -> Iterable[tuple[int, int]]:
    """Find the best round by matching. Those with most matches left go first, as they set how many rounds remain."""
    import networkx as nx  # It is slow to import, and few processes come here.

    graph, scale = nx.Graph(), rested.total() + 1
    for a, opponents in owed.items():
        for b, times in opponents.items():
            urgency = (backlog[a] + backlog[b]) * len(owed) + times
            graph.add_edge(a, b, weight=urgency * scale + rested[a] + rested[b])
    return list(nx.max_weight_matching(graph))


def _quick_seating(owed: Owed, backlog: Mapping[int, int], rested: Counter[int]) -> Iterable[tuple[int, int]]:
    """Find a good round greedily, those with most matches left first. Two left over split a table if they can."""
    waiting = sorted(owed, key=lambda player: (-backlog[player], -rested.get(player, 0)))
    seated: dict[int, int] = {}
    left: list[int] = []
    while waiting:
        player = waiting.pop(0)
        if (opponent := next(filter(owed[player].__contains__, waiting), None)) is None:
            left.append(player)
        else:
            waiting.remove(opponent)
            seated[player], seated[opponent] = opponent, player
    for first, second in combinations(left, 2):
        if first not in seated and second not in seated:
            one = next((other for other in owed[first] if seated.get(other) in owed[second]), None)
            if one is not None:
                two = seated[one]
                seated |= {first: one, one: first, second: two, two: second}
    return [(a, b) for a, b in seated.items() if a < b]


def _level_byes(rounds: list[list[Pairing]], players: Sequence[int], history: History) -> list[list[Pairing]]:
    """Add byes to a changed schedule, but only to even out those already given, as they may earn points."""
    byes = Counter(table.first for table in pairings_in(history) if table.is_bye)
    if not (most := max((byes[player] for player in players), default=0)):
        return rounds
    for pairings in rounds:
        seated = {player for table in pairings for player in table.players}
        resting = [player for player in players if player not in seated and byes[player] < most]
        pairings.extend(Pairing(player) for player in resting)
        byes.update(resting)
    return rounds
