"""Who is in which division of a season, and who goes up or down when it ends."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from league.draw import entries
from league.models import Entry, Event, Placement, Player, Season
from league.standings import tables
from league.validators import check_open, lock_season


@dataclass(frozen=True)
class Move:
    player: Player
    division: int
    to: int
    #: Level with others for the last place that moves. Chance never decides, so they stay unless moved.
    tied: bool

    @property
    def proposed(self) -> int:
        return self.division if self.tied else self.to


def members(season: Season) -> dict[Player, int]:
    """Return the division of each active member, and of each fixed pair."""
    placed = season.placed()
    fixed = Entry.objects.filter(event__season=season, event__partners=Event.Partners.FIXED).values("player")
    players = season.league.players.filter(Q(partner_0=None) | Q(pk__in=fixed), active=True, guest=False)
    return {player: placed.get(player.pk, season.divisions) for player in players}


@transaction.atomic
def place(season: Season, wanted: Mapping[Player, int]) -> None:
    """Put players into these divisions. Their points go with them, and so do their sections in unpaired events."""
    lock_season(season)
    check_open(season)
    known = set(season.league.players.values_list("pk", flat=True))
    for player, division in wanted.items():
        if player.pk not in known:
            raise ValidationError(f"That player is not in {season.league}.", code="other_league")
        if not 1 <= division <= season.divisions:
            raise ValidationError(f"Season {season} has no division {division}. Choose how many in its settings.")
    _store(season, placed := {player.pk: division for player, division in wanted.items()})
    for event in season.events.unpaired().filter(by_division=True, sections__gt=1):
        if moved := event.entries.filter(player__in=placed, section__isnull=False).select_related("player"):
            entries.move(event, {entry.player: min(placed[entry.player_id], event.sections) for entry in moved})


def proposal(season: Season) -> list[Move]:
    """List the promotions and relegations that the table calls for. Unranked members are tied for last."""
    if season.divisions == 1:
        return []
    ranks = {row.player: row.rank for row in tables.season_table(season) if row.rank}
    everyone = members(season)
    moves: list[Move] = []
    for division in range(1, season.divisions + 1):
        own = [player for player, each in everyone.items() if each == division]
        ranked = sorted((player for player in own if player in ranks), key=ranks.__getitem__)
        levels = [list(level) for _, level in groupby(ranked, key=ranks.__getitem__)]
        up = list(_first(levels, season.promoted, division, division - 1)) if division > 1 else []
        moves += up
        if levels and division < season.divisions:
            rising = {move.player for move in up}
            levels = [*(level for level in levels if level[0] not in rising), [p for p in own if p not in ranks]]
            moves += _first(levels[::-1], season.promoted, division, division + 1)
    return moves


def _first(levels: Sequence[list[Player]], count: int, division: int, to: int) -> Iterator[Move]:
    for level in levels:
        if count > 0:
            yield from (Move(player, division, to, tied=len(level) > count) for player in level)
        count -= len(level)


@transaction.atomic
def carry_over(old: Season, new: Season, decided: Mapping[Player, int]) -> None:
    """Give a new season the old one's divisions, with the proposed moves, except as `decided`."""
    old.league.lock()
    moves = {move.player: move.proposed for move in proposal(old)} | dict(decided)
    known = set(old.league.players.values_list("pk", flat=True))
    _store(new, old.placed() | {player.pk: division for player, division in moves.items() if player.pk in known})


def adopt(season: Season, wanted: Mapping[int, int]) -> None:
    """Place those players, given by id, who are new to the season. The caller holds the lock."""
    known = {*season.placements.filter(player__in=wanted).values_list("player", flat=True)}
    known |= {*Entry.objects.filter(event__season=season, player__in=wanted).values_list("player", flat=True)}
    _store(season, {player: division for player, division in wanted.items() if player not in known})


def merge(keep: Player, duplicate: Player) -> None:
    """Merge two players' divisions: in each season, the one who has results there decides.

    The caller holds the lock.
    """
    ours, theirs = (
        set(player.entries.exclude(won=0, drawn=0, lost=0, byes=0).values_list("event__season", flat=True))
        for player in (keep, duplicate)
    )
    keep.placements.filter(season__in=theirs - ours).delete()
    decided = ours | set(keep.placements.values_list("season", flat=True))
    duplicate.placements.exclude(season__in=decided).update(player=keep)


def _store(season: Season, divisions: Mapping[int, int]) -> None:
    Placement.objects.bulk_create(
        [Placement(season=season, player_id=player, division=division) for player, division in divisions.items()],
        update_conflicts=True,
        unique_fields=["season", "player"],
        update_fields=["division"],
    )
