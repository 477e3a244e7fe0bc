"""Compare results, disputes, tables and play-offs before and after a write, and put the difference into sentences."""

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from itertools import chain
from math import inf
from typing import NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.template.defaultfilters import pluralize
from django.utils.text import capfirst, get_text_list

from core.text import plain
from league.draw.fixtures import BEGUN
from league.models import Event, Fixture, Player, Season
from league.ranking import Place
from league.results.scopes import Scope
from league.standings import cuts, tables

_IDS_A_QUERY = 5000


class Effect(NamedTuple):
    words: str
    #: The organiser must see it before it is saved.
    weighty: bool = False


class Result(NamedTuple):
    """What is on record of one fixture."""

    home: int
    away: int | None
    round: int | None
    event: int
    over: bool | None
    ending: str | None
    double_forfeit: bool
    winner: int | None
    points_0: int
    points_1: int
    hands: int
    games: int
    disputed_by: int | None
    dispute: str
    also_disputed: bool
    other_dispute: str

    @property
    def void(self) -> bool:
        return self.ending == "void"

    @property
    def scored(self) -> bool:
        return bool(self.hands or self.games)

    @property
    def outcome(self) -> object:
        return self.over, self.void, self.double_forfeit, self.winner, self.points_0, self.points_1

    @property
    def disputes(self) -> dict[int, str]:
        if not (self.disputed_by and self.away):
            return {}
        other = self.away if self.disputed_by == self.home else self.home
        return {self.disputed_by: self.dispute} | ({other: self.other_dispute} if self.also_disputed else {})


_COLUMNS = (
    *("home", "away", "round__number", "event", "match__over", "match__ending", "double_forfeit", "match__winner"),
    *("match__points_0", "match__points_1", "match__hand_count", "match__game_count"),
    *("disputed_by", "dispute", "also_disputed", "other_dispute"),
)


class Watch:
    """Reads all that is in a scope, so as to say later what has changed. The caller holds the lock throughout.

    `subject` is the id of the fixture that is being corrected, if one is. The caller describes its new result, and
    its event's table is compared even if the event is not finished.
    """

    def __init__(self, scope: Scope, subject: int | None = None) -> None:
        self.subject = subject
        self.names = dict(Player.objects.filter(league__in=scope.leagues).order_by().values_list("pk", "name"))
        self.events = Event.objects.select_related("season__league").in_bulk(scope.events)
        reachable = Q(round__isnull=False) | Q(match__over=False) | Q(disputed_by__isnull=False)
        self.results = _results(Fixture.objects.filter(reachable, event__in=scope.seated).released())
        self.results |= _results(_unscored(scope.reseated))
        self.results |= _results_by_id(scope.fixtures)
        watched = [e for e in self.events.values() if e.finished or (subject and e.format_spec.has_table)]
        holders: list[Event | Season] = [*watched, *_closed_seasons(scope)]
        self.tables = {holder: _places(holder) for holder in holders}
        self.playoffs = [cuts.Qualifying(playoff) for playoff in _playoffs(scope)]

    def effects(self) -> list[list[Effect]]:
        """List what has changed, in groups of one kind."""
        now = _results_by_id(self.results)
        pairs = [(pk, self.results[pk], now.get(pk)) for pk in sorted(self.results)]
        changed = [(pk, old, new) for pk, old, new in pairs if old != new]
        lost = [effect for _, old, new in changed for effect in self._lost_disputes(old, new)]
        results = [effect for pk, old, new in changed for effect in self._result(pk, old, new)]
        return [
            *([effect] for effect in lost),
            [effect for effect in results if effect.weighty],
            [effect for effect in results if not effect.weighty],
            *chain.from_iterable(self._table(holder, was) for holder, was in self.tables.items()),
            *([Effect(words, True) for words in playoff.changes(self._name)] for playoff in self.playoffs),
        ]

    def _name(self, player: int) -> str:
        return self.names.get(player) or Player.objects.get(pk=player).name

    def _fixture(self, result: Result) -> str:
        where = [f"round {result.round}"] * bool(result.round)
        where += [event.name] if len(self.events) > 1 and (event := self.events.get(result.event)) else []
        home = self._name(result.home)
        who = f"{home} v {self._name(result.away)}" if result.away else f"{home}'s bye"
        return f"{who} ({' of '.join(where)})" if where else who

    def _verdict(self, result: Result) -> str:
        score = f"{result.points_0}–{result.points_1}"
        if result.void:
            return "forfeited by both, a loss for each" if result.double_forfeit else "void"
        if not result.over:
            return f"in play at {score}" if result.scored else "without a score"
        if result.winner is None or result.away is None:
            return f"drawn {score}"
        return f"won by {self._name((result.home, result.away)[result.winner])}, {score}"

    def _lost_disputes(self, old: Result, new: Result | None) -> Iterator[Effect]:
        for player, reason in old.disputes.items() if new is None or not new.disputes else ():
            said = f": “{reason}”" if reason else "."
            yield Effect(f"{self._name(player)}'s dispute of {self._fixture(old)} is removed{said}", True)

    def _result(self, pk: int, old: Result, new: Result | None) -> Iterator[Effect]:
        name = self._fixture(old)
        if new is None:
            if old.scored or old.double_forfeit:
                hands = f", with {old.hands} hand{pluralize(old.hands)}" if old.hands else ""
                yield Effect(f"{name} is deleted{hands}. It was {self._verdict(old)}.", True)
            else:
                yield Effect(f"The unplayed pairing {name} goes." if old.away else f"{name} goes.")
        elif old.outcome != new.outcome and pk != self.subject:
            takes_away = old.over or new.void or new.points_0 < old.points_0 or new.points_1 < old.points_1
            if old.over or old.scored:
                yield Effect(f"{name} was {self._verdict(old)}. It is now {self._verdict(new)}.", takes_away)
            else:
                yield Effect(f"{name}, which had no score, is now {self._verdict(new)}.", takes_away)

    def _table(self, holder: Event | Season, was: Mapping[int, Place]) -> list[list[Effect]]:
        fresh = type(holder).objects.filter(pk=holder.pk).first()
        if fresh is None:
            return [[Effect(f"The table of {_title(holder)} goes.", True)]] if was else []
        if (now := _places(fresh)) == was:
            return []
        settled = isinstance(holder, Season) or holder.finished
        players = [player for player in {*was, *now} if was.get(player) != now.get(player)]
        players.sort(key=lambda p: ((now[p].rank if p in now else None) or inf, plain(self._name(p)), p))
        moves = [words for p in players if (words := _move(self._name(p), was.get(p), now.get(p), settled))]
        if not settled:
            return [[Effect(words) for words in moves]]
        title, state = _title(holder), "closed" if isinstance(holder, Season) else "finished"
        headline = [f"{capfirst(title)} is {state}, and its table changes.", *self._champions(title, was, now)]
        return [[Effect(words, True) for words in headline], [Effect(f"In {title}, {each}", True) for each in moves]]

    def _champions(self, title: str, was: Mapping[int, Place], now: Mapping[int, Place]) -> Iterator[str]:
        for part in sorted({place.part for place in (*was.values(), *now.values())}):
            old, new = (
                sorted(self._name(p) for p, at in table.items() if (at.rank, at.part) == (1, part))
                for table in (was, now)
            )
            if old != new:
                where = f"{title}, {part}," if part else title
                before, after = (get_text_list([*names], "and") or "nobody" for names in (old, new))
                yield f"The champion of {where} changes from {before} to {after}."


def at_stake(scope: Scope) -> list[str]:
    """For a write that cannot be tried first, name what it might change that an organiser must be told of."""
    finished = Event.objects.finished().filter(pk__in=scope.events)
    said = [f"The table of {_title(holder)} may change." for holder in (*_closed_seasons(scope), *finished)]
    said += [f"Who is above the cut for {playoff} may change." for playoff in _playoffs(scope)]
    disputed = Fixture.objects.filter(event__in=scope.seated).exclude(disputed_by=None).for_display()
    return said + [f"{fixture} is disputed, and may be changed or deleted." for fixture in disputed.order_by("pk")]


def _results(fixtures: QuerySet[Fixture]) -> dict[int, Result]:
    return {pk: Result(*row) for pk, *row in fixtures.values_list("pk", *_COLUMNS)}


def _unscored(events: Collection[int]) -> QuerySet[Fixture]:
    # With a plain `exclude`, PostgreSQL reads every match of the site to join them to a large bracket.
    scored = Subquery(Fixture.objects.filter(BEGUN, pk=OuterRef("pk")).values("pk"))
    return Fixture.objects.filter(event__in=events).alias(scored=scored).filter(scored=None)


def _results_by_id(wanted: Collection[int]) -> dict[int, Result]:
    ids = list(wanted)
    found: dict[int, Result] = {}
    for start in range(0, len(ids), _IDS_A_QUERY):
        found |= _results(Fixture.objects.filter(pk__in=ids[start : start + _IDS_A_QUERY]))
    return found


def _closed_seasons(scope: Scope) -> QuerySet[Season]:
    return Season.objects.filter(pk__in=scope.seasons, closed=True)


def _playoffs(scope: Scope) -> QuerySet[Event]:
    seeded = Q(fed_by__in=scope.events) | Q(fed_by_season=True, season__in=scope.seasons)
    return Event.objects.filter(seeded).select_related("season__league", "fed_by").order_by("pk")


def _places(holder: Event | Season) -> dict[int, Place]:
    return (tables.event_table(holder) if isinstance(holder, Event) else tables.season_table(holder)).places()


def _title(holder: Event | Season) -> str:
    return f"season {holder}" if isinstance(holder, Season) else str(holder)


def _move(name: str, old: Place | None, new: Place | None, settled: bool) -> str:
    """Describe the change in one row. Of a table that is not settled, only the places are of interest."""
    if new is None:
        return f"{name} leaves the table."
    if old is None:
        return f"{name} joins the table{f' in place {new.rank}' if new.rank else ''}."
    if old.part != new.part:
        return f"{name} moves from {old.part or 'the table'} to {new.part or 'the table'}."
    if old.rank != new.rank:
        if old.rank and new.rank:
            return f"{name} moves from place {old.rank} to {new.rank}."
        return f"{name} has {f'place {new.rank}' if new.rank else 'no place'} now."
    if not settled:
        return ""
    if old.points != new.points:
        return f"{name} goes from {_number(old.points)} to {_number(new.points)} points."
    return f"{name}'s record changes, with the same points and place."


def _number(points: Decimal) -> str:
    return f"{Decimal(points).normalize():f}"
