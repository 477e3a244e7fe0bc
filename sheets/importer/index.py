"""Read into memory all that an import needs to know of a league."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import F
from django.utils import timezone

from games.models import Hand, Match
from league.models import Entry, Fixture, League
from league.models.fixtures import FixtureQuerySet
from sheets.importer.destinations import Destinations
from sheets.models import ImportedFixture
from sheets.reader.exceptions import quoted
from sheets.reader.values import folded
from upcard_kit.gin.scoring import HandFacts


class FixtureValues(NamedTuple):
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

    @classmethod
    def read(cls, fixtures: FixtureQuerySet) -> list["FixtureValues"]:
        columns = ["pk", "event", "round__number", "home__name", "away__name"]
        columns += [f"match__{name}" for name in ("played_on", "points_0", "points_1", "winner", "over", "ending")]
        return [cls(*row) for row in fixtures.order_by("pk").values_list(*columns).iterator()]

    @property
    def players(self) -> Sequence[str]:
        return (self.home, self.away) if self.away else (self.home,)

    @property
    def decided(self) -> bool:
        return bool(self.over) and self.ending != Match.Ending.VOID

    def __str__(self) -> str:
        day = f" of {self.date.day} {self.date:%b %Y}" if self.date else ""
        if not self.away:
            return f"{self.home}’s bye{f' in round {self.round}' if self.round else ''}"
        if self.points_0 or self.points_1:
            return f"{self.home} {self.points_0}–{self.points_1} {self.away}{day}"
        won = "" if self.winner is None else f", won by {self.players[self.winner]}"
        return f"{self.home} v {self.away}{day}{won}"


@dataclass(slots=True, eq=False)
class StoredFixture:
    values: FixtureValues
    #: The last import whose sheet held it, or 0 if it did not come from a sheet.
    sheet: int = 0
    fingerprints: list[str] = field(default_factory=list)
    #: Only of an imported match that is unfinished.
    hands: list[HandFacts] = field(default_factory=list)


class LeagueIndex:
    def __init__(self, league: League) -> None:
        self.league = league
        self.destinations = Destinations(league)
        self.names = list(league.players.values_list("name", flat=True))
        self.imports = league.sheet_imports.defer("same", "created").in_bulk()
        entries = Entry.objects.filter(event__season__league=league).values_list("event", "player__name", "section")
        self.sections = {(event, folded(name)): section for event, name, section in entries.iterator()}
        """Every entry, by event and name, with its section if it has one."""
        fixtures = FixtureValues.read(Fixture.objects.filter(event__season__league=league))
        by_id = {values.id: StoredFixture(values) for values in fixtures}
        self.fixtures = list(by_id.values())
        links = ImportedFixture.objects.filter(sheet_import__league=league).order_by("pk")
        for pk, fingerprint, made_by, held_by in links.values_list("fixture", "fingerprint", "sheet_import", "held_by"):
            if made_by in self.imports and (stored := by_id.get(pk)):  # Another import may be at work.
                stored.sheet = held_by or made_by
                stored.fingerprints.append(fingerprint)
        hands = Hand.objects.filter(game__match__over=False, game__match__fixture__in=links.values("fixture"))
        hands = hands.filter(game__match__partnership=False)  # Two tables' hands are no one list to carry on.
        for hand in hands.annotate(fixture=F("game__match__fixture")).defer("moves").iterator():
            if stored := by_id.get(hand.fixture):
                stored.hands.append(hand.facts)

    def describe(self, sheet: int) -> str:
        record = self.imports[sheet]
        day = timezone.localdate(record.created_at, self.destinations.current.league.zone)
        return f"{quoted(record.name)} (import {record.pk}, {day.day} {day:%b %Y})"
