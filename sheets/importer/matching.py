"""Pair a sheet's matches with a league's fixtures. Each way of being alike is a set of keys, so the work is linear."""

import datetime
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

from games.lengths import Length
from sheets.importer.destinations import Destinations
from sheets.importer.fingerprints import fingerprints
from sheets.importer.index import StoredFixture
from sheets.reader.assembly import swapped
from sheets.reader.records import SheetMatch
from sheets.reader.values import folded
from upcard_kit.gin.scoring import HandFacts

#: A date, an event's id and a round. A sheet's row leaves None where it does not say.
Setting = tuple[datetime.date | None, int | None, int | None]
#: Each player's name and points, by name.
Sides = tuple[tuple[str, int], ...]
_WON = -1  # Stands for the winner's points in a result that has none.


class Likeness(Enum):
    """From the closest to the loosest."""

    FINGERPRINT = auto()  # The earlier sheet said the same, though the fixture may have been corrected since.
    RESULT = auto()  # The fixture has this result as it stands.
    CARRIED_ON = auto()  # The fixture has the first of these hands, and no others.
    UNDECIDED = auto()  # Neither has a result, and they have one place in one event.
    OTHER_PLACE = auto()
    OTHER_DATE = auto()
    OTHER_NAME = auto()
    OTHER_SCORE = auto()  # One of the two scores differs, or they are the other way round.
    PLAYERS = auto()


SAME, NEAR = list(Likeness)[:4], list(Likeness)[4:]


class SheetRow:
    """A match, a bye or an entry of the sheet, however many lines it takes."""

    __slots__ = ("decided", "exported", "fingerprints", "match", "setting", "sides")

    def __init__(self, match: SheetMatch, destinations: Destinations, *, exported: bool) -> None:
        self.match, self.exported, line = match, exported, match.first
        self.fingerprints = fingerprints(match, line.date)
        points = [sum(game.totals[seat] for game in match.games) for seat in (0, 1)]
        lead = sum({0: 1, 1: -1, None: 0}[game.winner] for game in match.games)
        self.sides = _sides(line.players, points, int(lead < 0) if lead else None)
        ended = not line.play.kind or length_of(match).decided_after(dict(enumerate(match.games, start=1)))
        self.decided = bool(match.games and ended and not match.void)
        event = None
        if line.place.event and not line.place.night:
            event = found.pk if (found := destinations.event(line.place)) else 0
        self.setting: Setting = (line.date, event, line.place.round)

    @property
    def has_score(self) -> bool:
        """Whether it has points that were played for, which seldom repeat by chance."""
        return any(game.hands or (game.bare and not game.scoreless) for game in self.match.games)


class Pair(NamedTuple):
    row: SheetRow
    stored: StoredFixture
    likeness: Likeness

    @property
    def is_anchored(self) -> bool:
        """Whether the row says when it was played, by a date or by a round of the fixture's event."""
        date, event, round = self.row.setting
        return bool(date or (event == self.stored.values.event and (round or self.row.exported)))


def length_of(match: SheetMatch) -> Length:
    play = match.first.play
    return Length(play.kind, play.count, play.partners) if play.kind else Length(count=len(match.games) or 1)


def pair_off(
    rows: Sequence[SheetRow], fixtures: Sequence[StoredFixture], ways: Iterable[Likeness], *, each_sheet: bool = False
) -> list[Pair]:
    """Give each fixture in order the first free row that is like it, trying the closest likeness first.

    With `each_sheet`, every earlier sheet is paired with all the rows, as if it were the only one.
    """
    pairs: list[Pair] = []
    taken: set[tuple[int, SheetRow]] = set()
    for likeness in ways:
        rows = [row for row in rows if each_sheet or (0, row) not in taken]
        if not (rows and fixtures):
            break
        by_key = defaultdict(list)
        for row in rows:
            for key in _row_keys(row, likeness):
                by_key[key].append(row)
        stated = {tuple(part is not None for part in row.setting) for row in rows}
        queues: dict[Hashable, Iterator[SheetRow]] = {}
        left = []
        for stored in fixtures:
            scope = stored.sheet if each_sheet else 0
            keys = filter(by_key.__contains__, _stored_keys(stored, likeness, stated))
            alike = (row for key in keys for row in queues.setdefault((scope, key), iter(by_key[key])))
            if found := next((row for row in alike if (scope, row) not in taken), None):
                taken.add((scope, found))
                pairs.append(Pair(found, stored, likeness))
            else:
                left.append(stored)
        fixtures = left
    return pairs


def _row_keys(row: SheetRow, likeness: Likeness) -> Iterable[Hashable]:
    (date, event, round), games = row.setting, row.match.games
    match likeness:
        case Likeness.FINGERPRINT:
            return row.fingerprints
        case Likeness.CARRIED_ON:
            hands = games[0].hands if len(games) == 1 and not games[0].ending else []
            return [(date, key) for key in _openings(row.match.first.players, hands[:-1])]
        case Likeness.UNDECIDED:
            placed = event and (round or row.exported or len(row.sides) == 2)  # Open play has many byes of one name.
            return [(event, round, _names(row.sides))] if placed and not row.decided else []
        case Likeness.RESULT if row.match.void:
            return []
        case Likeness.RESULT:
            return [(row.setting, row.sides), *([("anywhere", date, row.sides)] if games else [])]
    return _near_keys(row.setting, row.sides, likeness)


def _stored_keys(stored: StoredFixture, likeness: Likeness, stated: Iterable[Sequence[bool]]) -> Iterable[Hashable]:
    """A fixture is compared only in those parts of its setting that a row states."""
    values = stored.values
    if likeness is Likeness.FINGERPRINT:
        return stored.fingerprints
    if likeness is Likeness.CARRIED_ON:
        return [(date, key) for key in _openings(values.players, stored.hands)[-1:] for date in (values.date, None)]
    sides = _sides(values.players, (values.points_0 or 0, values.points_1 or 0), values.winner)
    if likeness is Likeness.UNDECIDED:
        return [] if values.decided else [(values.event, values.round, _names(sides))]
    settings = [
        (values.date if date else None, values.event if event else None, values.round if round else None)
        for date, event, round in stated
    ]
    if likeness is not Likeness.RESULT:
        return [key for setting in settings for key in _near_keys(setting, sides, likeness)]
    anywhere = [] if stored.sheet else [("anywhere", date, sides) for date in (values.date, None)]
    return [*((setting, sides) for setting in settings), *anywhere]


def _near_keys(setting: Setting, sides: Sides, likeness: Likeness) -> list[Hashable]:
    if likeness is Likeness.OTHER_DATE:
        return [sides]
    if len(sides) == 1:  # A stored bye has no date, so only its round can show that it has changed hands.
        return [setting[1:]] if likeness is Likeness.OTHER_NAME and setting[2] else []
    (first, second), names = sides, _names(sides)
    match likeness:
        case Likeness.OTHER_PLACE:
            return [(setting[0], sides)]
        case Likeness.OTHER_NAME:
            return [(setting, first, second[1]), (setting, second, first[1])]
        case Likeness.OTHER_SCORE:
            scores = [side for side in sides if side[1]]  # Many games end with nothing for the loser.
            return [(setting, names, score) for score in (*scores, frozenset((first[1], second[1])))]
    return [(setting, names)]


def _sides(names: Sequence[str], points: Sequence[int], winner: int | None) -> Sides:
    if winner is not None and not any(points):
        points = (0, _WON) if winner else (_WON, 0)
    return tuple(sorted(zip(map(folded, names), points, strict=False)))


def _names(sides: Sides) -> tuple[str, ...]:
    return tuple(name for name, _ in sides)


def _openings(players: Sequence[str], hands: Sequence[HandFacts]) -> list[int]:
    """Hash the players with their first hand, with their first two, and so on."""
    names = list(map(folded, players)) if hands else []
    ordered = hands if names == sorted(names) else map(swapped, hands)
    return list(accumulate(ordered, lambda before, hand: hash((before, hand)), initial=hash(frozenset(names))))[1:]
