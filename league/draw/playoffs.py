"""A knockout seeded from the standings of an event or a season."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from league import events
from league.draw import entries
from league.models import Event, Player, Season
from league.standings import tables
from league.standings.tables import Standing


@dataclass(frozen=True)
class Cut:
    """Where so many seats end in a table."""

    seats: int
    through: list[Standing]
    #: Level after every tiebreak, with fewer seats left than there are of them. Never settled by chance.
    tied: list[Standing]
    out: list[Standing]

    @property
    def seats_left(self) -> int:
        return self.seats - len(self.through)

    @property
    def rows(self) -> list[Standing]:
        return [*self.through, *self.tied, *self.out]


def cut(source: Event | Season, seats: int) -> Cut:
    """Players who have left the league or withdrawn from the event, or are unranked, are passed over."""
    if isinstance(source, Event):
        table = tables.event_table(source)
        gone = set(source.entries.filter(withdrawn=True).values_list("player", flat=True))
    else:
        table, gone = tables.season_table(source), set()
    rows = [row for row in table if row.rank and row.player.active and row.player.pk not in gone]
    if seats < 2:
        raise ValidationError("A play-off has at least two seats.")
    if seats > len(rows):
        raise ValidationError(f"{source} has {len(rows)} ranked players, too few for {seats} seats.")
    last = rows[seats - 1].rank
    if len(rows) == seats or rows[seats].rank != last:
        return Cut(seats, rows[:seats], [], rows[seats:])
    tied = [row for row in rows if row.rank == last]
    above = rows.index(tied[0])
    return Cut(seats, rows[:above], tied, rows[above + len(tied) :])


@transaction.atomic
def create_playoff(
    source: Event | Season,
    seats: int,
    name: str,
    *,
    players: Collection[Player] | None = None,
    **settings: Any,
) -> Event:
    """Seed the top of a table into a new knockout, which does not count for the season unless told to.

    `players` names everyone who takes a seat. It settles a tie, or replaces someone who cannot come.
    """
    source.league.lock()
    line = cut(source, seats)
    if players is None:
        if line.tied:
            names = ", ".join(row.player.name for row in line.tied)
            raise ValidationError(
                f"{names} are level after every tiebreak, with room for {line.seats_left} of them. Choose who plays.",
                code="tied_for_last_seat",
            )
        players = [row.player for row in line.through]
    seeds = [row.player for row in line.rows if row.player in players]
    if len(seeds) != seats:
        raise ValidationError(f"Choose {seats} players from the table, not {len(seeds)}.")
    season = source if isinstance(source, Season) else source.season
    settings = {"counts_for_season": False, **settings, "format": Event.Format.KNOCKOUT}
    event = events.create_event(source.league, name, season=season, **settings)
    entries.seed(event, seeds)
    return event
