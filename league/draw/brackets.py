"""Read a bracket from its fixtures, each of which is fed by the winners or losers of earlier ones.

A fixture's round and table are its spot in the plan. Nobody advances from a table that is void or empty.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet
from django.utils.functional import cached_property

from games.models import Match
from league.draw import lineup
from league.draw.algorithms import knockout
from league.draw.algorithms.knockout import Feed, Plan, Spot
from league.draw.fixtures import BEGUN
from league.models import Event, Fixture, Player


class Tie(NamedTuple):
    """One fixture of a bracket. Model instances would take too long to build for the 2,047 of the largest."""

    fixture: int
    match: int | None
    players: tuple[int, ...]
    in_play: bool
    has_result: bool
    #: Who goes on as its winner, and who as its loser.
    out: tuple[int | None, int | None]


class Bracket:
    """An event's bracket, read in three queries. Players are given by id, except where they are to be shown."""

    def __init__(self, event: Event, plan: Callable[[int], Plan]) -> None:
        by_seed = lineup.sides(event).order_by(F("seed").asc(nulls_last=True), "pk")
        entries = list(by_seed.values_list("player", "seed", "withdrawn"))
        self.event = event
        #: Each player's seed, the highest first.
        self.seeds = {player: seed for player, seed, _ in entries}
        self._gone = {player for player, _, withdrawn in entries if withdrawn}
        self.plan = plan(sum(seed is not None for seed in self.seeds.values()))
        #: The table that each winner and loser goes on to.
        self.onward = {feed: spot for spot, table in self.plan.items() for feed in table.feeds}
        self.rounds = {round.number: round for round in event.rounds.all()}
        self.ties: dict[Spot, Tie] = {}
        self._void: set[int] = set()
        self._players: dict[int, Player] = {}
        self._open_tables: defaultdict[int, set[Spot]] = defaultdict(set)
        self.read(event.fixtures.all())
        #: Who has the seat that each feed leads to. After a correction, that may not be whom it sends.
        self.holders: dict[Feed, int] = {}
        for spot, tie in self.ties.items():
            if (table := self.plan.get(spot)) and table.feeds:
                feeds = table.feeds if tie.match else [self._came_by(table.feeds, *tie.players)]
                self.holders.update(zip(feeds, tie.players, strict=True))

    def read(self, fixtures: QuerySet[Fixture]) -> None:
        """Load these fixtures into their spots."""
        numbers = {round.pk: number for number, round in self.rounds.items()}
        rows = fixtures.filter(round__in=numbers, table__isnull=False).values_list(
            *("pk", "round", "table", "home", "away", "match", "match__over", "match__ending", "match__winner"),
            ExpressionWrapper(BEGUN | Q(double_forfeit=True), BooleanField()),
        )
        void = Match.Ending.VOID.value
        for pk, round, table, home, away, match, over, ending, winner, has_result in rows:
            players, out = (home, away) if match else (home,), (None if match else home, None)
            if ending == void:
                self._void.add(pk)
            elif over:
                if winner is None:  # The higher seed goes on from a draw.
                    winner = players.index(min(players, key=list(self.seeds).index))
                out = (away, home) if winner else (home, away)
            spot = Spot(numbers[round], table)
            self.ties[spot] = Tie(pk, match, players, over is False, bool(has_result), out)
            for player in players if over is False else ():
                self._open_tables[player].add(spot)

    @property
    def depth(self) -> int:
        return max((spot.round for spot in self.plan), default=0)

    @property
    def paired(self) -> int:
        return next(reversed(self.rounds), 0)

    @property
    def last(self) -> Spot | None:
        """The table that decides the bracket: the final, or its replay once that is needed."""
        if not self.plan:
            return None
        spot = next(reversed(self.plan))
        table = self.plan[spot]
        return table.feeds[0].spot if table.replay and spot not in self.ties and not self._is_due(spot) else spot

    @cached_property
    def champion(self) -> Player | None:
        winner = self.last and self.out_of(Feed(self.last))
        return Player.objects.filter(pk=winner).first() if winner else None

    @cached_property
    def cut_short(self) -> set[int]:
        """In a finished event, the ids of the fixtures that were voided in mid-play. They keep their hands."""
        begun = Q(match__hand_count__gt=0) | Q(match__game_count__gt=0)
        void = Fixture.objects.filter(begun, pk__in=self._void, event__state=Event.State.FINISHED)
        return {
            fixture.pk
            for fixture in void.select_related("match")
            if (match := fixture.match) and not match.length.decided_after({g.number: g for g in match.games.all()})
        }

    @property
    def seeded(self) -> list[Player]:
        self._fetch(self.seeds)
        return [self._players[player] for player, seed in self.seeds.items() if seed]

    def player(self, pk: int | None) -> Player | None:
        self._fetch([pk])
        return self._players[pk] if pk else None

    def fetch_players(self, spots: Collection[Spot]) -> None:
        """Load, in one query, the players at these tables and in the seats that they feed."""
        feeds = (Feed(spot, loser) for spot in spots for loser in (False, True))
        self._fetch([*(player for spot in spots for player in self.seated(spot)), *map(self.holders.get, feeds)])

    def seated(self, spot: Spot) -> tuple[int, ...]:
        return tie.players if (tie := self.ties.get(spot)) else ()

    def present(self, player: int | None) -> int | None:
        return None if player in self._gone else player

    def is_decided(self, spot: Spot) -> bool:
        if tie := self.ties.get(spot):
            return not tie.in_play
        return spot.round <= self.paired and not self.waits_for(spot)

    def waits_for(self, spot: Spot) -> Spot | None:
        """Return an undecided table that feeds this one, or an earlier one at which one of its players is playing."""
        for feed in self.plan[spot].feeds if spot in self.plan else ():
            if not self.is_decided(feed.spot):
                return feed.spot
            player = self.holders.get(feed) if spot in self.ties else self.coming(feed)
            for other in sorted(self._open_tables.get(player or 0, ())):
                if other.round < spot.round and player in self.seated(other) and self.ties[other].in_play:
                    return other
        return None

    def out_of(self, feed: Feed) -> int | None:
        """A table's winner or loser, if that is known and it has one."""
        return tie.out[feed.loser] if (tie := self.ties.get(feed.spot)) else None

    def due(self, feed: Feed) -> int | None:
        """Return the player whom the results send to the seat that a feed leads to."""
        return self.out_of(feed) if self._is_due(self.onward[feed]) else None

    def bound_for(self, feed: Feed) -> int | None:
        """Return the player whose seat a feed leads to, even if they have left.

        If a correction came too late to move one player of a table, the other player takes the remaining seat.
        """
        player = self.due(feed)
        if player and player == self.holders.get(Feed(feed.spot, not feed.loser)):
            player = next((other for other in self.seated(feed.spot) if other != player), None)
        return player

    def coming(self, feed: Feed) -> int | None:
        """Return the player who will take a seat when it is paired. Someone who has withdrawn leaves it empty."""
        return self.present(self.bound_for(feed))

    def pairings(self, round: int) -> list[knockout.Slot]:
        """Pair a round after the first."""
        spots = sorted(spot for spot in self.plan if spot.round == round)
        return knockout.next_round([self.coming(feed) for spot in spots for feed in self.plan[spot].feeds])

    def is_deserted(self) -> bool:
        """Whether every match so far is over and nobody is left for a later round."""
        waiting = [feed for feed, to in self.onward.items() if feed.spot.round <= self.paired < to.round]
        return all(self.is_decided(feed.spot) and not self.coming(feed) for feed in waiting)

    def doubtful(self) -> set[Spot]:
        """Return the tables that may have advanced the wrong player. The rest need no closer look."""
        return {
            feed.spot
            for feed, to in self.onward.items()
            if to.round in self.rounds and (self.holders.get(feed, 0) != self.out_of(feed) or self.plan[to].replay)
        }

    def _fetch(self, players: Iterable[int | None]) -> None:
        if missing := {pk for pk in players if pk and pk not in self._players}:
            self._players |= Player.objects.order_by().in_bulk(missing)

    def _is_due(self, spot: Spot) -> bool:
        table = self.plan[spot]
        return not table.replay or self.out_of(table.feeds[0]) in self.seated(table.feeds[0].spot)[:1]

    def _came_by(self, feeds: tuple[Feed, ...], alone: int) -> Feed:
        """Find the feed by which a player without an opponent arrived: that of the latest table at which they sat."""
        return max(feeds, key=lambda feed: (alone in self.seated(feed.spot), feed.spot, self.out_of(feed) == alone))
