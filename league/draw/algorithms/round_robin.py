"""Everyone plays everyone, once or twice."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import networkx as nx

from league.draw.algorithms.pairing import History, Pairing, pairings_in


def schedule(players: Sequence[int], legs: int = 1, history: History = ()) -> list[list[Pairing]]:
    """The rounds still to play so that every two players meet `legs` times.

    A history that left the plain schedule (a late entry, a withdrawal, a swap) is respected: the
    meetings still owed are packed into few rounds.
    """
    plain = [_swap_seats(pairings) if leg % 2 else pairings for leg in range(legs) for pairings in _circle(players)]
    if all(_tables(a) == _tables(b) for a, b in zip(history, plain, strict=False)):
        return plain[len(history) :]
    return _level_byes(list(_owed_rounds(players, legs, history)), players, history)


def _circle(players: Sequence[int]) -> Iterator[list[Pairing]]:
    """One seat stays still and the others move round it; an empty still seat is the bye."""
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


def _owed_rounds(players: Sequence[int], legs: int, history: History) -> Iterator[list[Pairing]]:
    met = Counter(table.players for table in pairings_in(history))
    owed = +Counter({pair: legs - met[frozenset(pair)] for pair in combinations(players, 2)})
    while owed:
        backlog = Counter(player for pair in owed.elements() for player in pair)
        # Whoever owes the most matches sets how many rounds remain, so seat them first.
        graph = nx.Graph()
        for (a, b), times in owed.items():
            graph.add_edge(a, b, weight=(backlog[a] + backlog[b]) * len(players) + times)
        matched = {frozenset(pair) for pair in nx.max_weight_matching(graph)}
        seated = [pair for pair in owed if frozenset(pair) in matched]
        yield [Pairing(a, b) if (legs - owed[a, b]) % 2 == 0 else Pairing(b, a) for a, b in seated]
        owed -= Counter(seated)


def _level_byes(rounds: list[list[Pairing]], players: Sequence[int], history: History) -> list[list[Pairing]]:
    """Byes earn points, so a changed schedule gives them only to level with those already given."""
    byes = Counter(table.first for table in pairings_in(history) if table.is_bye)
    most = max((byes[player] for player in players), default=0)
    for pairings in rounds:
        seated = {player for table in pairings for player in table.players}
        resting = [player for player in players if player not in seated and byes[player] < most]
        pairings.extend(Pairing(player) for player in resting)
        byes.update(resting)
    return rounds
