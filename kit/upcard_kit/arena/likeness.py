"""Judge whether two bots play alike, decision by decision on the same positions.

Sensible bots agree on most moves, so only the unusual discards of one are counted, and how often the other makes them
too. Bots that make none are alike only if they play the same throughout.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from upcard_kit.arena import fingerprints
from upcard_kit.arena.fingerprints import Fingerprint, Recording, Turn
from upcard_kit.arena.limits import Limits
from upcard_kit.arena.players import Contestant
from upcard_kit.bot import choose_move, create
from upcard_kit.gin.rules import Rules
from upcard_kit.gin.seeds import Seed
from upcard_kit.house import house_bot

ALIKE = 0.75
"""The least share of unusual discards that a copy repeats."""
BY_CHANCE, STANDARD_ERRORS = 0.6, 3
"""Strong bots that were written apart share up to 60%. A few positions must be well clear of that."""
IDENTICAL, LEAST_TURNS = 0.99, 100
HOUSE_POSITIONS = 600
PLAIN_HOUSE, TRAINED_HOUSE = ("simple", "patient"), ("shark", "orca")

Pair = tuple[int, Turn, Turn]
"""A turn's number in its hand, and what each of two bots did."""


class Agreement(NamedTuple):
    same: int
    compared: int

    @property
    def share(self) -> float:
        return self.same / max(self.compared, 1)

    @property
    def evidence(self) -> float:
        """By how many standard errors the share is above `BY_CHANCE`."""
        return (self.share - BY_CHANCE) * math.sqrt(self.compared / (BY_CHANCE * (1 - BY_CHANCE)))

    @property
    def alike(self) -> bool:
        return self.share >= ALIKE and self.evidence >= STANDARD_ERRORS


def between(first: Fingerprint, second: Fingerprint) -> float | None:
    """The share of decisions on which two bots agree, if they are alike."""
    if share := _identical(first, second):
        return share
    found = agreement(first, second)
    return found.share if found.alike else None


def agreement(first: Fingerprint, second: Fingerprint) -> Agreement:
    """On the turns at which both held the same cards. Either may be the original."""
    pairs = [(number, one, other) for number, one, other in _pairs(first, second) if one.hand == other.hand]
    swapped = [(number, other, one) for number, one, other in pairs]
    return max(_repeated(pairs), _repeated(swapped), key=lambda each: each.evidence)


def with_house(recording: Recording, heartbeat: Callable[[], object] = lambda: None) -> dict[str, float]:
    """The house bots that a bot is like, each with the share of decisions on which they agree."""
    found = {
        name: _identical(recording.fingerprint, _of_house(name, recording.rules, recording.seed))
        for name in PLAIN_HOUSE
    }
    for name in () if recording.plain else TRAINED_HOUSE:
        if (shared := house_agreement(name, recording, heartbeat)).alike:
            found[name] = shared.share
    return {name: share for name, share in found.items() if share}


def house_agreement(name: str, recording: Recording, heartbeat: Callable[[], object] = lambda: None) -> Agreement:
    """A house bot decides from its view alone, so it is asked about the very positions that the bot met."""
    bot, pairs = create(house_bot(name)), []
    met = (each for hand in recording.hands for each in enumerate(zip(hand.views, hand.played, strict=True)))
    for number, (view, turn) in islice(met, HOUSE_POSITIONS):
        heartbeat()
        pairs.append((number, Turn.of(view, choose_move(bot, view)), turn))
    return _repeated(pairs)


def is_telling(fingerprint: Fingerprint) -> bool:
    """Whether a bot played enough turns to be judged by."""
    return sum(map(len, fingerprint.values())) >= LEAST_TURNS


@lru_cache(maxsize=16)
def _of_house(name: str, rules: Rules, seed: Seed) -> Fingerprint:
    return fingerprints.record(Contestant(name), rules, seed, Limits()).fingerprint


def _pairs(first: Fingerprint, second: Fingerprint) -> Iterator[Pair]:
    for deal in first.keys() & second.keys():
        for number, (one, other) in enumerate(zip(first[deal], second[deal], strict=False)):
            yield number, one, other


def _identical(first: Fingerprint, second: Fingerprint) -> float | None:
    same = [one == other for _, one, other in _pairs(first, second)]
    share = sum(same) / max(len(same), LEAST_TURNS)
    return share if share >= IDENTICAL else None


def _repeated(pairs: Iterable[Pair]) -> Agreement:
    """How many of the first bot's unusual discards the second makes too.

    The turn of the hand on which they differ most is left out, so that changing one turn hides nothing.
    """
    same, compared = Counter[int](), Counter[int]()
    for number, original, other in pairs:
        if original.unusual:
            compared[number] += 1
            same[number] += original.discard == other.discard
    choices: Sequence[Agreement] = [
        Agreement(same.total() - same[number], compared.total() - compared[number]) for number in [-1, *compared]
    ]
    return max(choices, key=lambda each: (each.compared > 0, each.evidence))
