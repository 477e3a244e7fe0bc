"""Where the cut for a play-off falls in a table: who is through, who is tied for the last seats and who is out."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from django.core.exceptions import ValidationError

from league.models import Event, Season
from league.ranking import TableRow
from league.standings import tables


@dataclass(frozen=True)
class Cut:
    """A table divided at the last play-off seat."""

    seats: int
    through: list[TableRow]
    #: Level after every tiebreak, with fewer seats left than there are of them. The organiser chooses among them.
    tied: list[TableRow]
    out: list[TableRow]

    @property
    def seats_left(self) -> int:
        return self.seats - len(self.through)

    @property
    def rows(self) -> list[TableRow]:
        return [*self.through, *self.tied, *self.out]


def cuts(source: Event | Season, seats: int) -> list[Cut]:
    """Cut each of an event's sections after so many seats, or the whole table if it has none.

    A small section sends all.
    """
    if not (isinstance(source, Event) and source.section_names):
        return [cut(source, seats)]
    if seats < 1:
        raise ValidationError("At least one player goes on from each section.")
    parts = [list(rows) for _, rows in groupby(candidates(source), key=attrgetter("part"))]
    found = [_cut(rows, min(seats, len(rows))) for rows in parts]
    if sum(line.seats for line in found) < 2:
        raise ValidationError(f"{source} has too few ranked players for a play-off.")
    return found


def cut(source: Event | Season, seats: int) -> Cut:
    """Cut the whole table after so many seats. In a season, the highest division comes first."""
    rows = candidates(source)
    if seats < 2:
        raise ValidationError("A play-off has at least two seats.")
    if seats > len(rows):
        raise ValidationError(f"{source} has {len(rows)} ranked players, too few for {seats} seats.")
    return _cut(rows, seats)


def candidates(source: Event | Season) -> list[TableRow]:
    """List the rows that can qualify: ranked players who have not left the league or withdrawn from the event."""
    if isinstance(source, Event):
        table = tables.sides_table(source)
        gone = set(source.entries.filter(withdrawn=True).values_list("player", flat=True))
    else:
        table, gone = tables.season_table(source), set()
    return [row for row in table if row.rank and row.player.active and row.player.pk not in gone]


def _cut(rows: list[TableRow], seats: int) -> Cut:
    last = rows[seats - 1]
    tied = [row for row in rows if (row.part, row.rank) == (last.part, last.rank)]
    above = rows.index(tied[0])
    if above + len(tied) == seats:
        return Cut(seats, rows[:seats], [], rows[seats:])
    return Cut(seats, rows[:above], tied, rows[above + len(tied) :])


def left_out(source: Event) -> list[str]:
    """Return a warning for each player who is above the cut, but not in a play-off that is already seeded."""
    said = []
    for playoff in source.playoffs.all():
        came_from = dict(playoff.entries.values_list("player", "section"))
        with suppress(ValidationError):  # Too few are left to make a cut.
            lines = cuts(source, max(Counter(came_from.values()).values(), default=0))
            said += [
                f"{row.player} is above the cut for {playoff}, which keeps its players. Change them at its desk."
                for line in lines
                for row in line.through
                if row.player.pk not in came_from
            ]
    return said
