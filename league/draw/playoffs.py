"""A knockout seeded from the standings of an event or a season."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, zip_longest
from operator import attrgetter
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from league import events
from league.draw import entries, pairs, sections
from league.models import Event, Player, Season
from league.standings import tables
from league.standings.tables import Standing
from league.validators import lock_event, lock_season, save_checked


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


def cuts(source: Event | Season, seats: int) -> list[Cut]:
    """One for each of an event's sections, with so many seats in each. A small section sends all that it has."""
    if not (isinstance(source, Event) and source.section_names):
        return [cut(source, seats)]
    if seats < 1:
        raise ValidationError("At least one player goes on from each section.")
    parts = [list(rows) for _, rows in groupby(_candidates(source), key=attrgetter("part"))]
    found = [_cut(rows, min(seats, len(rows))) for rows in parts]
    if sum(line.seats for line in found) < 2:
        raise ValidationError(f"{source} has too few ranked players for a play-off.")
    return found


def cut(source: Event | Season, seats: int) -> Cut:
    """From the top of the whole table, and so from a season's highest division first."""
    rows = _candidates(source)
    if seats < 2:
        raise ValidationError("A play-off has at least two seats.")
    if seats > len(rows):
        raise ValidationError(f"{source} has {len(rows)} ranked players, too few for {seats} seats.")
    return _cut(rows, seats)


def _candidates(source: Event | Season) -> list[Standing]:
    """Players who have left the league or withdrawn from the event, or are unranked, are passed over."""
    if isinstance(source, Event):
        table = tables.sides_table(source)
        gone = set(source.entries.filter(withdrawn=True).values_list("player", flat=True))
    else:
        table, gone = tables.season_table(source), set()
    return [row for row in table if row.rank and row.player.active and row.player.pk not in gone]


def _cut(rows: list[Standing], seats: int) -> Cut:
    last = rows[seats - 1]
    tied = [row for row in rows if (row.part, row.rank) == (last.part, last.rank)]
    above = rows.index(tied[0])
    if above + len(tied) == seats:
        return Cut(seats, rows[:seats], [], rows[seats:])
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
    """Seed the top of a table, or of each section, into a new knockout. It counts for the season only if told to.

    `players` names everyone who takes a seat. It settles a tie, or replaces someone who cannot come.
    """
    if isinstance(source, Event):
        lock_event(source)
    else:
        lock_season(source)
    lines = cuts(source, seats)
    if players is None:
        if line := next((line for line in lines if line.tied), None):
            names = ", ".join(row.player.name for row in line.tied)
            raise ValidationError(
                f"{names} are level after every tiebreak, with room for {line.seats_left} of them. Choose who plays.",
                code="tied_for_last_seat",
            )
        players = [row.player for line in lines for row in line.through]
    chosen = [[row for row in line.rows if row.player in players] for line in lines]
    for line, rows in zip(lines, chosen, strict=True):
        if len(rows) != line.seats:
            where = line.rows[0].part if len(lines) > 1 else "the table"
            raise ValidationError(f"Choose {line.seats} players from {where}, not {len(rows)}.")
    return _seed(source, chosen, name, settings)


@transaction.atomic
def create_planned(source: Event, name: str, **settings: Any) -> Event:
    """The play-off that an event plans, where nobody is at a desk: all who are level for a last seat play."""
    source.league.lock()
    seats = min(source.qualifiers or 0, len(_candidates(source)))
    return _seed(source, [[*line.through, *line.tied] for line in cuts(source, seats)], name, settings)


def _seed(source: Event | Season, chosen: list[list[Standing]], name: str, settings: dict[str, Any]) -> Event:
    fed_by, season = (source, source.season) if isinstance(source, Event) else (None, source)
    usual: dict[str, Any] = {
        "counts_for_season": False,
        "format": fed_by.playoff_format if fed_by else Event.Format.KNOCKOUT,
    }
    if fed_by:
        usual |= {setting: getattr(fed_by, setting) for setting in (*events.BRACKET, "hidden")}
    if any(row.player.is_pair for rows in chosen for row in rows):
        usual["partners"] = (fed_by and fed_by.partners) or Event.Partners.FIXED
    if (settings := usual | settings)["format"] not in dict(Event.PLAYOFF_FORMATS):
        raise ValidationError("A play-off is a knockout or a double knockout.")
    event = events.create_event(source.league, name, season=season, **settings)
    save_checked(event, {"fed_by": fed_by}, ["fed_by"])
    # The winners of the sections come first, then those who were second, and so on.
    seeds = [row.player for tier in zip_longest(*chosen) for row in sorted(filter(None, tier), key=_form)]
    pairs.check_sides(event, seeds)
    entries.seed(event, seeds)
    sections.store(event, sections.of(fed_by) if fed_by else {})
    return event


def _form(row: Standing) -> tuple[float, float]:
    """Sections differ in size, so their players are compared match for match."""
    return -float(row.points) / (row.record.played + row.record.byes or 1), -row.record.difference / (
        row.record.played or 1
    )


def left_out(source: Event) -> list[str]:
    """Whom the table, as it is, would seat in a play-off that was seeded without them."""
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
