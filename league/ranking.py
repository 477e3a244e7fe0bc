"""Rank players by their tallies, with the reason for each place.

The caller says how the players are arranged. `league.standings.tables` asks the event's format for that.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import Q

from core.text import plain
from league import tallies
from league.models import Entry, Event, Fixture, Player
from league.models.events import TALLY_FIELDS
from league.models.fixtures import FixtureQuerySet
from league.tiebreaks import BY_OPPONENTS, Arrangement, Meeting, RankedPlayer, Record, Tiebreak, Tiebreaker

_SURELY_READ = 4
"""The matches among so many tied players are read without first asking whether they have all met."""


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

    def places(self) -> dict[int, Place]:
        """Return each player's place by id. For a long table that is much quicker than reading its rows."""
        return {
            (player := ranked.player): Place(
                None if player in self.unranked else ranked.rank,
                self.arrangement.name_of_part(player),
                self.points[player],
                self.records[player],
            )
            for ranked in self._places(self._groups)
        }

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

        It applies only if all of a group have met. A large group seldom has, and one member's matches are enough to
        tell.
        """
        large = [group for group in ties if len(group) > _SURELY_READ]
        close = [player for group in ties for player in (self._alike(group) if group in large else group)]
        firsts, others = [group[0] for group in large], list(chain(*large))
        wanted = Q(home__in=close, away__in=close)
        meetings = self._read(wanted | Q(home__in=firsts, away__in=others) | Q(home__in=others, away__in=firsts))
        met = {frozenset(meeting[:2]) for meeting in meetings}
        if any(all(frozenset((first, other)) in met for other in rest) for first, *rest in large):
            tied = list(chain(*ties))
            return self._read(Q(home__in=tied, away__in=tied))
        return meetings

    def _alike(self, group: list[int]) -> set[int]:
        """Find the players whom game points may leave tied, for whom head to head is then tried again."""
        alike = defaultdict(list)
        for player in group:
            alike["difference", self.records[player].difference].append(player)
            alike["for", self.records[player].points_for].append(player)
        return {player for players in alike.values() if len(players) > 1 for player in players}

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
