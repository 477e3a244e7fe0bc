"""Follow inheritance by name, across all of an upload's files."""

from collections import defaultdict
from collections.abc import Iterable


def descendants(roots: Iterable[str], classes: Iterable[tuple[str, Iterable[str]]]) -> set[str]:
    """The roots and all that inherit from them, given each class's name and its parents' names."""
    heirs = defaultdict(set)
    for name, parents in classes:
        for parent in parents:
            heirs[parent].add(name)
    known: set[str] = set()
    more = set(roots)
    while more:
        known |= more
        more = {heir for name in more for heir in heirs[name]} - known
    return known
