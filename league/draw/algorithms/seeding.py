"""Seed the qualifiers from each section as far apart as a bracket allows.

A section is spread when its best two are in opposite halves of the bracket, and its players are shared evenly between
the halves, those of each half between its quarters, and so on. The sections' winners are the first tier of seeds, the
runners-up the second, and so on. Seeds count from 0 here.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from random import Random

from league.draw.algorithms.knockout import lines

#: A search is made for up to so many players. It makes up to so many swaps, each the best of so many.
_MOST_SEARCHED, _SWAPS, _CHOICES = 256, 500, 32
#: The share of swaps that are made by lot, so that a search does not go round in a circle.
_BY_LOT = 0.1


def keep_apart(seeds: Sequence[int], sections: Mapping[int, int | None]) -> list[int]:
    """Reorder seeds so that every section is spread.

    It searches for an order that leaves the byes with the top seeds, everyone in their tier, and the winners as they
    are seeded, and gives these up from the last. If no search succeeds, halving spreads the sections in any case.
    """
    section: dict[int, Hashable] = {player: sections.get(player) or ("alone", player) for player in seeds}
    top_down, tiers = lines(len(seeds)), _tiers(section.values())
    has_bye = [seed < len(top_down) - len(seeds) for seed in range(len(seeds))]
    alike = list(zip(tiers, has_bye, strict=True))
    searches: list[tuple[int, Sequence[Hashable]]] = [(tiers.count(0), alike), (2, alike), (0, alike), (0, has_bye)]
    for fixed, kinds in searches if len(seeds) <= _MOST_SEARCHED else ():
        if found := _Search(section, dict(list(enumerate(kinds))[fixed:])).run():
            return found
    _halve(order := list(seeds), section, top_down)
    return order


def _tiers(sections: Iterable[Hashable]) -> list[int]:
    """Number each seed's tier from 0. A new tier starts where a section comes up again."""
    tiers: list[int] = []
    tier, seen = 0, set[Hashable]()
    for section in sections:
        if section in seen:
            tier, seen = tier + 1, set()
        seen.add(section)
        tiers.append(tier)
    return tiers


def _halve(order: list[int], section: Mapping[int, Hashable], part: Sequence[int]) -> None:
    """Spread the sections over a part of the bracket, by swapping only its seeds 1 and 2, 3 and 4, and so on.

    Those neighbours are in opposite halves, and so must a section's first and second be, its third and fourth, and so
    on. Each seed has at most one link of each kind, so the links form chains and even rings, which can always be split.
    """
    if len(part) <= 2:
        return
    halves = part[: len(part) // 2], part[len(part) // 2 :]
    seeds, first = sorted(seed for seed in part if seed < len(order)), set(halves[0])
    by_section, links = defaultdict(list), defaultdict(list)
    for seed in seeds:
        by_section[section[order[seed]]].append(seed)
    for group in (seeds, *by_section.values()):
        for one, other in zip(group[::2], group[1::2], strict=False):
            links[one].append(other)
            links[other].append(one)
    goes_first: dict[int, bool] = {}
    for start in [*seeds[len(seeds) // 2 * 2 :], *seeds]:  # An odd seed out has no neighbour to swap with.
        waiting = [(start, start in first)]
        while waiting:
            seed, side = waiting.pop()
            if seed not in goes_first:
                goes_first[seed] = side
                waiting += [(linked, not side) for linked in links[seed]]
    for one, other in zip(seeds[::2], seeds[1::2], strict=False):
        if goes_first[one] != (one in first):
            order[one], order[other] = order[other], order[one]
    for half in halves:
        _halve(order, section, half)


class _Search:
    """A local search that swaps two seeds only if `kinds` has both, and of the same kind."""

    def __init__(self, section: Mapping[int, Hashable], kinds: Mapping[int, Hashable]) -> None:
        self.given, self.order, self.kinds = list(section), list(section), kinds
        size = len(top_down := lines(len(section)))
        #: The parts that each seed is in, from its half down to its table. Part n has the halves 2n and 2n + 1.
        self.parts = {
            seed: [(size + line) >> up for up in range(size.bit_length() - 2, 0, -1)]
            for line, seed in enumerate(top_down)
        }
        #: The groups with which each player is to be spread.
        self.groups: dict[int, list[Hashable]] = {}
        ahead: Counter[Hashable] = Counter()
        for player, own in section.items():
            self.groups[player] = [own, (own, "best two")] if ahead[own] < 2 else [own]
            ahead[own] += 1
        self.counts: Counter[tuple[Hashable, int]] = Counter()
        for seed in range(len(section)):
            self._count(seed, 1)

    def run(self) -> list[int] | None:
        """Return an order in which every section is spread, or None if none was found."""
        dice = Random(0)
        for _ in range(min(_SWAPS, 2 * len(self.order) ** 2)):
            if not (crowded := list(filter(self._is_crowded, range(len(self.order))))):
                self._undo_needless_swaps()
                return self.order
            if others := self._alike(seed := dice.choice([each for each in crowded if each in self.kinds] or crowded)):
                others = dice.sample(others, 1 if dice.random() < _BY_LOT else min(len(others), _CHOICES))
                self._swap(seed, min((self._cost(seed, other), abs(other - seed), other) for other in others)[-1])
        return None

    def _undo_needless_swaps(self) -> None:
        for seed, player in enumerate(self.given):
            if (other := self.order.index(player)) != seed and not self._cost(seed, other):
                self._swap(seed, other)

    def _alike(self, seed: int) -> list[int]:
        return [other for other, kind in self.kinds.items() if other != seed and kind == self.kinds.get(seed)]

    def _is_crowded(self, seed: int) -> bool:
        groups, counts = self.groups[self.order[seed]], self.counts
        return any(counts[group, part] > counts[group, part ^ 1] + 1 for group in groups for part in self.parts[seed])

    def _cost(self, one: int, other: int) -> int:
        cost = self._swap(one, other)
        self._swap(one, other)
        return cost

    def _swap(self, one: int, other: int) -> int:
        """Swap two seeds, and return how many more times two of a group then share a part."""
        change = self._count(one, -1) + self._count(other, -1)
        self.order[one], self.order[other] = self.order[other], self.order[one]
        return change + self._count(one, 1) + self._count(other, 1)

    def _count(self, seed: int, step: int) -> int:
        change = 0
        for group in self.groups[self.order[seed]]:
            for part in self.parts[seed]:
                change += self.counts[group, part] if step > 0 else 1 - self.counts[group, part]
                self.counts[group, part] += step
        return change
