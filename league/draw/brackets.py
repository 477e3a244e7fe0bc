"""A knockout as it is stored. A fixture's table is its place in the bracket, counted from 1.

Each round is paired from the round before it and no other, so one table never sends on two players.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import F

from league.draw import seating
from league.draw.algorithms import knockout
from league.models import Event, Fixture, Player, Round
from league.standings.settling import settle


def depth(event: Event) -> int:
    """How many rounds the bracket has."""
    return knockout.round_count(event.entries.filter(seed__isnull=False).count())


class Bracket:
    """An event's bracket, read in two queries."""

    def __init__(self, event: Event) -> None:
        entries = event.entries.select_related("player").order_by(F("seed").asc(nulls_last=True), "pk")
        self.entries = {entry.player_id: entry for entry in entries}
        self.depth = knockout.round_count(sum(entry.seed is not None for entry in entries))
        self.fixtures = {
            (fixture.round.number, fixture.table): fixture
            for fixture in event.fixtures.for_display().order_by("round__number", "table")
            if fixture.round and fixture.table
        }

    def tables_in(self, round: int) -> range:
        return range(1, (1 << (self.depth - round)) + 1)

    def winner(self, round: int, table: int) -> Player | None:
        """Who comes out of a table, once that is known."""
        fixture = self.fixtures.get((round, table))
        if fixture is None or (fixture.match and not fixture.match.over):
            return None
        won = fixture.winner.pk if fixture.winner else None
        return self.entries[knockout.advances(seating.pairing(fixture), won, list(self.entries))].player

    @property
    def champion(self) -> Player | None:
        return self.winner(self.depth, 1)

    def misplacements(self) -> Iterator["Misplacement"]:
        for (round, table), source in self.fixtures.items():
            if onward := self.fixtures.get((round + 1, (table + 1) // 2)):
                winner = self.winner(round, table)
                for player in filter(None, (onward.home, onward.away)):
                    if player.pk in seating.pairing(source) and player != winner:
                        yield Misplacement(source, onward, player, winner)


@dataclass(frozen=True)
class Misplacement:
    """After a correction, a player sits in a round that their result no longer takes them to."""

    source: Fixture
    onward: Fixture
    seated: Player
    winner: Player | None

    @property
    def can_be_mended(self) -> bool:
        return self.winner is not None and not seating.has_result(self.onward)

    def __str__(self) -> str:
        where = str(self.onward.round).lower()
        if self.winner is None:
            return f"{self.source} is undecided again. {self.seated} stays in {where} until it is decided."
        if self.can_be_mended:
            return f"{self.winner} now wins {self.source} and takes {self.seated}'s place in {where}."
        return (
            f"{self.winner} now wins {self.source}, but {self.seated} has already played in {where}. "
            f"That match stands and {self.winner} does not go on, unless you void it and play it again."
        )


def advancing(round: Round) -> list[int | None]:
    """Who goes on from each table of a finished round. Someone who has withdrawn leaves an empty line."""
    bracket = Bracket(round.event)
    winners = (bracket.winner(round.number, table) for table in bracket.tables_in(round.number))
    return [winner.pk if winner and not bracket.entries[winner.pk].withdrawn else None for winner in winners]


def follow_correction(event: Event) -> list[str]:
    """Carry corrected results into the next round where that is unplayed, and say what it came to.

    Other formats keep their pairings, whatever is corrected. The caller holds the lock.
    """
    if event.format != Event.Format.KNOCKOUT:
        return []
    wrong = list(Bracket(event).misplacements())
    for place in wrong:
        if place.winner and place.can_be_mended:
            seating.reseat(place.onward, {place.seated.pk: place.winner.pk})
            settle(event)
            return [str(place), *follow_correction(event)]
    return [str(place) for place in wrong]
