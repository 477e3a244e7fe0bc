"""Rank players by their tallies, with the reason for each place.

The caller says how the players are arranged. `league.standings.tables` asks the event's format for that.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain, combinations
from typing import Any, NamedTuple

from django.db.models import Q
from django.utils.functional import cached_property

from core.text import plain
from league import tallies
from league.models import Entry, Event, Fixture, Player
from league.models.events import TALLY_FIELDS
from league.models.fixtures import FixtureQuerySet
from league.tiebreaks import (
    BY_GAME_POINTS,
    BY_OPPONENTS,
    Arrangement,
    Meeting,
    RankedPlayer,
    Record,
    Tiebreak,
    Tiebreaker,
)

_SAMPLE = 4
"""The matches among so many of a tied group are read first, to see whether all of it can have met."""


class Night(NamedTuple):
    """A player's points from one event, in a season that counts only their best events."""

    event: Event
    points: Decimal
    dropped: bool


class Place(NamedTuple):
    """The figures of a player's row in a table."""

    rank: int | None
    part: str
    points: Decimal
    record: Record


@dataclass(frozen=True)
class TableRow:
    """One player's row in a table."""

    player: Player
    points: Decimal
    record: Record
    #: None for a player who is listed but not ranked; `note` says why.
    rank: int | None
    #: No tiebreak separates the player from a neighbour.
    shared: bool
    #: What broke a tie, or whatever else the row needs to make sense.
    note: str
    nights: Sequence[Night] = ()
    #: `points` are game points scored less those conceded.
    net: bool = False
    #: The section or division in which `rank` is, if the table has them.
    part: str = ""
    #: False where something else decides the order, as on a ladder.
    by_points: bool = True
    decided_by: Tiebreak | None = None

    @property
    def remarks(self) -> str:
        return self._remarks(self.note)

    @property
    def remarks_beside_difference(self) -> str:
        """For a table that has a column of point difference, which the note would only repeat."""
        return self._remarks("" if self.decided_by is Tiebreak.POINT_DIFFERENCE else self.note)

    def _remarks(self, note: str) -> str:
        byes = self.record.byes
        counted = "" if not byes else "1 bye" if byes == 1 else f"{byes} byes"
        return " · ".join(filter(None, [note, counted]))


class RankedTable:
    """A sequence of rows in order of rank. A slice breaks only its own ties, so one page of a long table is cheap."""

    def __init__(
        self,
        points: Mapping[int, Decimal],
        records: Mapping[int, Record],
        tiebreaks: Sequence[Tiebreak],
        fixtures: FixtureQuerySet,
        unranked: Mapping[int, str] | None = None,
        nights: Callable[[int], Sequence[Night]] | None = None,
        *,
        arrangement: Arrangement | None = None,
        net: bool = False,
    ) -> None:
        self.points, self.records, self.tiebreaks, self.fixtures = points, records, tiebreaks, fixtures
        self.unranked, self.nights, self.net = unranked or {}, nights, net
        self.arrangement = arrangement or Arrangement()
        self.unranked = {**self.unranked, **{p: why for p, why in self.arrangement.unranked.items() if p in points}}

    def __len__(self) -> int:
        return len(self.points)

    def __iter__(self) -> Iterator[TableRow]:
        return iter(self[:])

    def __getitem__(self, window: slice) -> list[TableRow]:
        start, stop, _ = window.indices(len(self))
        groups = [(above, group) for above, group in self._groups if start - len(group) < above < stop]
        if not groups:
            return []
        players = Player.objects.in_bulk([player for _, group in groups for player in group])
        by_name = [(above, sorted(group, key=lambda player: plain(players[player].name))) for above, group in groups]
        places = list(self._places(by_name))
        first = groups[0][0]
        return [self._standing(place, players[place.player]) for place in places[start - first : stop - first]]

    def places(self, level_with: int | None = None) -> dict[int, Place]:
        """Return places by id: everyone's, or only those of one player and of whoever is level with them on points.

        For a long table that is much quicker than reading its rows.
        """
        groups = [(above, group) for above, group in self._groups if level_with is None or level_with in group]
        return {
            (player := ranked.player): Place(
                None if player in self.unranked else ranked.rank,
                self.arrangement.name_of_part(player),
                self.points[player],
                self.records[player],
            )
            for ranked in self._places(groups)
        }

    def ranked_with(self, player: int) -> int:
        """Count those who are ranked in a player's section or division, or in the whole table if it has none."""
        part_of = self.arrangement.part_of
        own = (group for _, group in self._groups if part_of(group[0]) == part_of(player))
        return sum(len(group) for group in own if group[0] not in self.unranked)

    def _places(self, groups: list[tuple[int, list[int]]]) -> Iterator[RankedPlayer]:
        if not groups:
            return
        tiebreaker = Tiebreaker(self.tiebreaks, self.points, self.records, self._meetings(groups))
        for above, group in groups:
            yield from tiebreaker.places(group, above - self._tops[self.arrangement.part_of(group[0])] + 1)

    @cached_property
    def _groups(self) -> list[tuple[int, list[int]]]:
        """Players who are level on points, each group with the number of players above it."""
        ranked = {player: points for player, points in self.points.items() if player not in self.unranked}
        groups = self.arrangement.level_groups(ranked)
        groups += [[player] for player in sorted(self.unranked, key=lambda p: (-self.points[p], p))]
        if self.unranked and self.arrangement.names:
            groups.sort(key=lambda group: self.arrangement.part_of(group[0]))
        counted, above = [], 0
        for group in groups:
            counted.append((above, group))
            above += len(group)
        return counted

    @cached_property
    def _tops(self) -> dict[int, int]:
        """How many players are above each section or division."""
        return {self.arrangement.part_of(group[0]): above for above, group in reversed(self._groups)}

    def _meetings(self, groups: list[tuple[int, list[int]]]) -> list[Meeting]:
        ties = [group for _, group in groups if len(group) > 1]
        if ties and BY_OPPONENTS.intersection(self.tiebreaks):
            tied = list(chain(*ties))
            return self._read(Q(home__in=tied) | Q(away__in=tied))
        return self._among(ties) if ties and Tiebreak.HEAD_TO_HEAD in self.tiebreaks else []

    def _among(self, ties: list[list[int]]) -> list[Meeting]:
        """Read the matches that head to head needs.

        It applies only if all of a group have met. A large group seldom has, and a few of its players are enough to
        tell.
        """
        groups = [group for tie in ties for group in self._may_all_have_met(tie)]
        sample = {player for group in groups for player in group[:_SAMPLE]}
        meetings = self._read(Q(home__in=sample, away__in=sample))
        met = {frozenset(meeting[:2]) for meeting in meetings}
        close = [group for group in groups if met.issuperset(map(frozenset, combinations(group[:_SAMPLE], 2)))]
        if (players := set(chain(*close))) <= sample:
            return meetings
        return self._read(Q(home__in=players, away__in=players))

    def _may_all_have_met(self, group: list[int]) -> Iterator[list[int]]:
        """Yield the tied group, and each that game points may leave tied, unless a player has too few matches."""
        if len(group) - 1 <= min(self.records[player].played for player in group):
            yield group
        for tiebreak in filter(BY_GAME_POINTS.__contains__, self.tiebreaks):
            alike = defaultdict(list)
            for player in group:
                alike[BY_GAME_POINTS[tiebreak](self.records[player])].append(player)
            if len(alike) > 1:
                for level in alike.values():
                    yield from self._may_all_have_met(level) if len(level) > 1 else ()
                break

    def _read(self, wanted: Q) -> list[Meeting]:
        rows = self.fixtures.decided().filter(wanted).values_list("home", "away", "match__winner")
        return [Meeting(*row) for row in rows]

    def _standing(self, place: RankedPlayer, player: Player) -> TableRow:
        points, record = self.points[player.pk], self.records[player.pk]
        nights = self.nights(player.pk) if self.nights else ()
        shown: dict[str, Any] = {"part": self.arrangement.name_of_part(player.pk)}
        shown["by_points"] = self.arrangement.places is None
        if player.pk in self.unranked:
            return TableRow(player, points, record, None, False, self.unranked[player.pk], nights, self.net, **shown)
        shown["decided_by"] = place.decided_by
        reason = place.reason if record.played else ""
        return TableRow(player, points, record, place.rank, place.shared, reason, nights, self.net, **shown)


def rank_entries(event: Event, arrangement: Arrangement, after_round: int | None = None) -> RankedTable:
    """Rank an event's entries on all their results, or on those up to a round."""
    fixtures = Fixture.objects.filter(event=event)
    entries = Entry.objects.filter(event=event).values_list("player", "withdrawn", *TALLY_FIELDS)
    if event.partners:
        entries = entries.filter(player__partner_0__isnull=event.shares_results)
    if event.shares_results and (arrangement.names or arrangement.places is not None):
        pairs = Player.objects.pairs().filter(entries__event=event).order_by("-entries__withdrawn", "entries")
        partners = pairs.values_list("pk", "partner_0", "partner_1")
        arrangement = arrangement.shared_out({person: pair for pair, *two in partners for person in two})
    # Whoever withdrew without playing was never really there, unless they were drawn into a bracket.
    placed = () if event.ranked_by_last_seat else arrangement.places or ()
    records = {row[0]: Record._make(row[2:]) for row in entries if not row[1] or any(row[2:]) or row[0] in placed}
    if after_round is not None:
        fixtures = fixtures.filter(round__number__lte=after_round)
        # Late entries would only pad an early table with zeros.
        records = dict(tallies.shared_out(tallies.count(fixtures)) if event.shares_results else tallies.count(fixtures))
    worth = event.points
    points = worth.earned_by(records)
    if after_round is not None:
        arrangement = replace(arrangement, places=None)
    if event.shares_results:  # It is pairs that meet, and people who are ranked.
        fixtures = fixtures.none()
    return RankedTable(points, records, event.tiebreak_order, fixtures, arrangement=arrangement, net=worth.net)


def rank_sides(event: Event, arrangement: Arrangement) -> RankedTable:
    """Rank the sides that are paired against each other. With drawn partners those are the pairs."""
    if not event.shares_results:
        return rank_entries(event, arrangement)
    fixtures, worth = Fixture.objects.filter(event=event), event.points
    present = event.entries.filter(withdrawn=False, player__partner_0__isnull=False).values_list("player", flat=True)
    records = dict.fromkeys(present, Record()) | tallies.count(fixtures)
    points = worth.earned_by(records)
    return RankedTable(points, records, event.tiebreak_order, fixtures, arrangement=arrangement, net=worth.net)
