"""Who won an event or a season. It follows from the table, so a correction changes it too."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import F, Max, QuerySet
from django.utils import dateformat

from league.models import Event, League, Player, Season
from league.ranking import RankedTable
from league.standings import prizes, tables

_NAMED = 6
_LINES_OF_TEXT = 100
"""Of each section."""


@dataclass(frozen=True)
class Finisher:
    player: Player
    place: int
    shared: bool
    #: Their section or division, if there are several.
    part: str
    #: None where points do not decide the order, as in a knockout.
    points: Decimal | None
    prize: str


@dataclass(frozen=True)
class Winners:
    """Those in first place of one table, or of one of its sections or divisions."""

    players: Sequence[Player]
    #: What they won, such as “Section A”.
    title: str

    @property
    def names(self) -> str:
        *others, last = [player.name for player in self.players]
        if len(self.players) > _NAMED:
            return f"{len(self.players):,} players"
        return f"{', '.join(others)} and {last}" if others else last

    @property
    def verb(self) -> str:
        return "share first place in" if len(self.players) > 1 else "win" if self.players[0].is_pair else "wins"

    def __str__(self) -> str:
        return f"{self.names} {self.verb} {self.title}."


@dataclass(frozen=True)
class EventResult:
    event: Event
    #: By section, and then from first place down.
    parts: dict[str, list[Finisher]]

    @property
    def finishers(self) -> list[Finisher]:
        return [finisher for part in self.parts.values() for finisher in part]

    @property
    def first(self) -> list[Player]:
        return _first(self.finishers)

    @property
    def winners(self) -> list[Winners]:
        return [Winners(_first(part), name or self.event.name) for name, part in self.parts.items()]

    @property
    def headline(self) -> str:
        return " ".join(map(str, self.winners))

    @property
    def prizewinners(self) -> list[Finisher]:
        return [finisher for finisher in self.finishers if finisher.prize]

    def as_text(self, lines: int = _LINES_OF_TEXT) -> str:
        """Plain text for a chat group or a mail. It needs no columns, which such places would not keep."""
        title = f"{self.event} · {self.event.league} · {dateformat.format(self.event.date, 'j F Y')}"
        blocks = [f"{title}\n{self.headline}"]
        for name, part in self.parts.items():
            rest = [f"and {len(part) - lines:,} more"] if len(part) > lines else []
            blocks.append("\n".join([*([name] if name else []), *map(self._line, part[:lines]), *rest]))
        return "\n\n".join(blocks)

    def _line(self, finisher: Finisher) -> str:
        words = [f"{finisher.place}{'=' if finisher.shared else '.'} {finisher.player}"]
        if (points := finisher.points) is not None:
            words.append(
                f"{points.normalize():{'+' if self.event.net_points else ''}f} point{'' if points == 1 else 's'}"
            )
        return ", ".join(words) + (f" ({finisher.prize})" if finisher.prize else "")


def of_event(event: Event) -> EventResult | None:
    """The result of a finished event. It has none while a match is still in play, or if none was played."""
    if event.state != Event.State.FINISHED or event.format_spec.pairs_itself or event.fixtures.in_play().exists():
        return None
    parts = _finishers(tables.event_table(event), event.prizes, event.fee)
    return EventResult(event, parts) if parts else None


def _finishers(table: RankedTable, prize_list: str = "", fee: str = "") -> dict[str, list[Finisher]]:
    places = {pk: place for pk, place in table.places().items() if place.rank}
    played = {place.part for place in places.values() if place.record.won or place.record.drawn}
    by_part = defaultdict(list)
    for player in Player.objects.filter(pk__in=places):
        by_part[places[player.pk].part].append((places[player.pk].rank or 0, player))
    parts = {}
    for name in filter(played.__contains__, table.arrangement.names or [""]):
        ranked = sorted(by_part[name], key=lambda each: each[0])
        sharing = Counter(rank for rank, _ in ranked)
        offered = prizes.by_place(prize_list, fee, sum(len(player.people_ids) for _, player in ranked))
        won = {rank: prizes.share_of(offered, rank, count) for rank, count in sharing.items()}
        points = table.points if table.arrangement.places is None else {}
        parts[name] = [
            Finisher(player, rank, sharing[rank] > 1, name, points.get(player.pk), won[rank]) for rank, player in ranked
        ]
    return parts


def _first(finishers: Sequence[Finisher]) -> list[Player]:
    return [finisher.player for finisher in finishers if finisher.place == 1]


@dataclass(frozen=True)
class SeasonResult:
    champions: Winners
    #: The event that decided the title, if the table did not.
    playoff: Event | None
    #: Those who topped the table or a division, where that did not make them the champions.
    others: list[Winners]
    promoted: list[Player]
    relegated: list[Player]

    @property
    def title(self) -> str:
        players = self.champions.players
        return (
            "share the title" if len(players) > 1 else "are the champions" if players[0].is_pair else "is the champion"
        )

    @property
    def headline(self) -> str:
        return f"{self.champions.names} {self.title} of season {self.champions.title}."


def of_season(season: Season, table: RankedTable | None = None) -> SeasonResult | None:
    """The result of a closed season. Its play-off decides the title if it had one, and otherwise its top table does."""
    if not season.closed or not (parts := _finishers(table or tables.season_table(season))):
        return None
    leaders = [Winners(_first(part), name or "the table") for name, part in parts.items()]
    top = {finisher.player for finisher in next(iter(parts.values()))}
    moves = _moves(season)
    for playoff in season.events.filter(fed_by_season=True, hidden=False).order_by("pk"):
        result = of_event(playoff)
        if result and len(result.first) == 1 and any(each.player in top for each in result.finishers):
            return SeasonResult(Winners(result.first, season.name), playoff, leaders, *moves)
    return SeasonResult(Winners(leaders[0].players, season.name), None, leaders[1:], *moves)


def newest_first(league: League) -> QuerySet[Season]:
    """A league's seasons by when they were played. An imported one may be older than those made before it."""
    return league.seasons.alias(last=Max("events__date")).order_by("closed", F("last").desc(nulls_last=True), "-pk")


def _moves(season: Season) -> tuple[list[Player], list[Player]]:
    """Who is in a higher division in the following season, and who in a lower."""
    if season.divisions == 1:
        return [], []
    order = list(newest_first(season.league))
    if not (index := order.index(season)) or (following := order[index - 1]).divisions == 1:
        return [], []
    was, up, down = season.placed(), [], []
    took_part = Player.objects.filter(entries__event__season=season)
    known = following.placements.filter(player__in=took_part) | following.placements.filter(player__in=was)
    for placement in known.select_related("player").order_by("division", "player"):
        old, new = was.get(placement.player_id, season.divisions), min(placement.division, following.divisions)
        if new < min(old, following.divisions):
            up.append(placement.player)
        elif new > old:
            down.append(placement.player)
    return up, down
