"""Where the cut for a play-off falls in a table: who is through, who is tied for the last seats and who is out."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from django.core.exceptions import ValidationError
from django.db.models import Q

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


class Qualifying:
    """Who is above the cut of a play-off that has been seeded, kept so that it can be compared after a change."""

    def __init__(self, playoff: Event) -> None:
        self.playoff = playoff
        self.entrants = dict(playoff.entries.values_list("player", "section"))
        # Read once, so that going home after the seeding does not count as a change in who qualified.
        gone = Q(active=False) | Q(entries__event=playoff.fed_by_id or 0, entries__withdrawn=True)
        self.gone = set(playoff.league.players.filter(gone).values_list("pk", flat=True)) - self.entrants.keys()
        self.before = self._standing()

    def changes(self, name: Callable[[int], str]) -> list[str]:
        """Describe who has crossed the cut since, the fallen first."""
        if not Event.objects.filter(pk=self.playoff.pk).exists():
            return []
        now, playoff = self._standing(), self.playoff
        said = [
            f"{name(player)} is no longer above the cut for {playoff}." for player in sorted(self.before.keys() - now)
        ]
        for player, tied in sorted(now.items() - self.before.items()):
            words = f"{name(player)} is {'tied at' if tied else 'above'} the cut for {playoff}"
            seated = player in self.entrants
            said.append(f"{words}." if seated else f"{words}, which keeps its players. Change them at its desk.")
        return said

    def _standing(self) -> dict[int, bool]:
        """Map the id of each player who is not below the cut to whether they are tied for its last seats."""
        playoff = self.playoff
        source = Event.objects.filter(pk=playoff.fed_by_id or 0).first()
        if source:
            table = tables.sides_table(source, self.entrants)
        elif playoff.fed_by_season:
            earlier = (Q(date__lte=playoff.date) | Q(pk__lt=playoff.pk)) & Q(fed_by_season=False)
            table = tables.season_table(Season.objects.get(pk=playoff.season_id), earlier)
        else:
            return {}
        rows = [row for row in table if row.rank and row.player.pk not in self.gone]
        parts, seats = [rows], len(self.entrants)
        if source and source.section_names:
            parts = [list(part) for _, part in groupby(rows, key=attrgetter("part"))]
            seats = max(Counter(self.entrants.values()).values(), default=0)
        lines = [_cut(part, min(seats, len(part))) for part in parts if part and seats]
        return {row.player.pk: row in line.tied for line in lines for row in (*line.through, *line.tied)}
