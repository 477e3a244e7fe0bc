"""Create a play-off: a knockout seeded from the table of an event or a season."""

from collections.abc import Collection
from functools import partial
from itertools import zip_longest
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from league import events
from league.draw import entries, pairs, sections
from league.models import Event, Player, Season
from league.ranking import TableRow
from league.standings.cuts import candidates, cuts
from league.validators import lock_event, lock_season, save_checked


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

    `players` names everyone who takes a seat. It breaks a tie, or replaces someone who cannot come.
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
    """Create an event's planned play-off with no organiser to ask, so all who are tied for a last seat play."""
    source.league.lock()
    seats = min(source.qualifiers or 0, len(candidates(source)))
    return _seed(source, [[*line.through, *line.tied] for line in cuts(source, seats)], name, settings)


def _seed(source: Event | Season, chosen: list[list[TableRow]], name: str, settings: dict[str, Any]) -> Event:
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
    save_checked(event, {"fed_by": fed_by, "fed_by_season": not fed_by}, ["fed_by", "fed_by_season"])
    # The winners of the sections come first, then those who were second, and so on.
    strength = partial(_strength, byes_score=bool(fed_by and fed_by.bye_points and not fed_by.net_points))
    seeds = [row.player for tier in zip_longest(*chosen) for row in sorted(filter(None, tier), key=strength)]
    pairs.check_sides(event, seeds)
    entries.seed(event, seeds)
    sections.store(event, sections.by_player(fed_by) if fed_by else {})
    return event


def _strength(row: TableRow, byes_score: bool) -> tuple[float, float]:
    """A sort key that compares players by their results per match, because sections differ in size."""
    chances = row.record.played + (row.record.byes if byes_score else 0)
    return -float(row.points) / (chances or 1), -row.record.difference / (row.record.played or 1)
