"""Names that may be one person's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sheets.reader.values import keyword

_PLAIN = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"})
_MOST_ALIKE = 6  # More names than this under one key are a pattern, such as "Guest A" to "Guest Z".


def lookalikes(new: Sequence[str], known: Sequence[str], opponents: set[frozenset[str]]) -> list[tuple[str, str]]:
    """Pairs of a new name and an earlier one that differ by accents, order, an initial or one slip.

    Two names that have played each other are two people. Each name is filed under a few keys, so the work
    grows with the number of names and not with its square.
    """
    filed: defaultdict[str, list[str]] = defaultdict(list)
    pairs: dict[tuple[str, str], None] = {}
    for index, name in enumerate([*known, *new]):
        own, shortened = _keys(name)
        if index >= len(known):
            for key in [*own, *(f"short {key}" for key in own), *shortened]:
                if len(filed[key]) <= _MOST_ALIKE:
                    pairs |= {(name, other): None for other in filed[key]}
        for key in [*own, *(f"short {key}" for key in shortened)]:
            filed[key].append(name)
    return [pair for pair in pairs if frozenset(pair) not in opponents]


def _keys(name: str) -> tuple[set[str], set[str]]:
    """The name's own keys, and those of its short forms, which must meet a whole name to count."""
    words = [word for part in name.replace(",", " ").split() if (word := keyword(part).translate(_PLAIN))]
    if not words:
        return set(), set()
    own = {"".join(words), "".join(sorted(words)), *_slips("".join(words))}
    if len(words) == 1 or any(map(str.isdigit, name)):
        return own, set()
    return own, {words[0], words[0] + words[-1][0], words[0][0] + words[-1]}


def _slips(word: str) -> Iterator[str]:
    """Two words that are one slip apart become equal when each loses at most a letter."""
    if len(word) >= 4:
        yield from (word[:at] + word[at + 1 :] for at in range(1, len(word)) if not word[at].isdigit())
