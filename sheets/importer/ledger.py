"""What a league already holds, indexed by everything that a sheet's match can be known by."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from django.db.models import F

from games.models import Hand, Match
from league.models import Entry, Fixture, League
from sheets.importer.places import Places
from sheets.models import ImportedFixture
from sheets.reader.records import SheetMatch
from sheets.reader.values import folded
from upcard_kit.gin.scoring import HandFacts

_MOST_LOOKED_AT = 30  # Under one key. It keeps the work linear when two people have played thousands of games.


class Stored(NamedTuple):
    """What tells one of the league's fixtures from another."""

    id: int
    event: int
    round: int | None
    home: str
    away: str | None
    date: datetime.date | None
    points_0: int | None
    points_1: int | None
    winner: int | None
    over: bool | None
    ending: str | None

    @property
    def pair(self) -> Hashable:
        return pair_of([self.home, self.away or ""])

    @property
    def score(self) -> Hashable:
        return _score((self.home, self.away or ""), (self.points_0, self.points_1), self.winner)

    def __str__(self) -> str:
        day = f" of {self.date.day} {self.date:%b %Y}" if self.date else ""
        return f"{self.home} {self.points_0}–{self.points_1} {self.away}{day}"


def pair_of(names: Sequence[str]) -> Hashable:
    return tuple(sorted(folded(name) for name in names if name))


def score_of(match: SheetMatch) -> Hashable:
    points = [sum(game.totals[seat] for game in match.games) for seat in (0, 1)]
    lead = sum({0: 1, 1: -1, None: 0}[game.winner] for game in match.games)
    return _score(match.first.players, points, None if not lead else int(lead < 0))


def _score(names: Sequence[str], points: Sequence[int | None], winner: int | None) -> Hashable:
    """Who won says something more only where there are no points."""
    won = folded(names[winner]) if winner is not None and not any(points) else ""
    return won, *sorted((folded(name), scored or 0) for name, scored in zip(names, points, strict=False))


class Ledger:
    """Each fixture can be taken by one match of the sheet, so a score that the sheet repeats is kept."""

    def __init__(self, league: League) -> None:
        self.league = league
        self.places = Places(league)
        self.names = list(league.players.values_list("name", flat=True))
        self.import_names = dict(league.sheet_imports.values_list("pk", "name"))
        columns = ["pk", "event", "round__number", "home__name", "away__name"]
        columns += [f"match__{name}" for name in ("played_on", "points_0", "points_1", "winner", "over", "ending")]
        rows = Fixture.objects.filter(event__season__league=league).order_by("pk").values_list(*columns)
        self.free = {row[0]: Stored(*row) for row in rows.iterator()}
        self.seated = {
            (stored.event, stored.round, folded(name))
            for stored in self.free.values()
            for name in (stored.home, stored.away)
            if stored.round and name
        }
        entries = Entry.objects.filter(event__season__league=league).values_list("event", "player__name", "section")
        self.entered = {(event, folded(name)): section for event, name, section in entries.iterator()}
        """Each entry's section, if it has one."""
        self.import_of: dict[int, int] = {}
        self._by_key: defaultdict[Hashable, list[int]] = defaultdict(list)
        self._passed: dict[Hashable, int] = {}
        links = ImportedFixture.objects.filter(sheet_import__league=league).order_by("pk")
        for fixture, said, sheet_import in links.values_list("fixture", "fingerprint", "sheet_import").iterator():
            self.file(said, fixture)
            self.import_of.setdefault(fixture, sheet_import)
        self.sizes = Counter(self.import_of.get(stored.id) for stored in self.free.values() if stored.away)
        for stored in self.free.values():
            self.file((stored.date, stored.score), stored.id)
            if not stored.over or stored.ending == Match.Ending.VOID:
                self.file((stored.event, stored.round, stored.pair), stored.id)
        self.unfinished: defaultdict[int, list[HandFacts]] = defaultdict(list)
        hands = Hand.objects.filter(game__match__over=False, game__match__fixture__in=links.values("fixture"))
        hands = hands.filter(game__match__partnership=False)  # Two tables' hands are no one list to carry on.
        for hand in hands.annotate(fixture=F("game__match__fixture")).defer("moves").iterator():
            self.unfinished[hand.fixture].append(hand.facts)

    def file(self, key: Hashable, fixture: int) -> None:
        self._by_key[key].append(fixture)

    def find(self, key: Hashable, fits: Callable[[Stored], object] = bool) -> Stored | None:
        """The first fixture under this key that is free and fits."""
        ids = self._by_key.get(key)
        if not ids:
            return None
        start = self._passed.get(key, 0)
        while start < len(ids) and ids[start] not in self.free:
            self._passed[key] = start = start + 1
        found = (self.free[pk] for pk in ids[start : start + _MOST_LOOKED_AT] if pk in self.free)
        return next(filter(fits, found), None)

    def take(self, key: Hashable, fits: Callable[[Stored], object] = bool) -> Stored | None:
        stored = self.find(key, fits)
        return stored and self.free.pop(stored.id)

    def give_back(self, stored: Stored) -> None:
        self.free[stored.id] = stored
